import { cleanAssembly, type Edit } from "./bytes.ts";
import { editedPieces, editsOf } from "./edits.ts";
import { planPatch, warningsOf } from "./plan.ts";
import { processorOf } from "./processors.ts";
import { checkResources, type Resources } from "./resources.ts";
import type { Allocation } from "./rules.ts";

/** Options of {@link patchAssembly}. */
export interface PatchOptions {
  /** The compile's `--offload-arch`, such as `gfx942` or `gfx90a:xnack-`. */
  target: string;
  /** Leave kernels that surely call nothing as they are. Default: false. */
  skipLeaves?: boolean;
  /** The assembly's name in messages. */
  file?: string;
}

/** A kernel and what it is given. */
export interface PatchedKernel {
  name: string;
  /** Undefined for a kernel that is left as it is. */
  allocation: Allocation | undefined;
}

/** The result of {@link patchAssembly}. */
export interface Patch {
  /** The input with LF line ends, no BOM, and UTF-16 turned into UTF-8. The edits' offsets count its bytes. */
  source: Uint8Array;
  /** In the file's order. Empty if the file is right already. */
  edits: Edit[];
  kernels: PatchedKernel[];
  /** Where a kernel may get more than it needs. */
  warnings: string[];
}

/**
 * Works out the edits that give each kernel enough registers and stack for itself and for its callees. It changes
 * nothing; {@link applyEdits} gives the new file. Input that cannot be patched throws an error that names the cause.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { applyEdits, patchAssembly } from "./mod.ts";
 *
 * const assembly = `
 *   .amdhsa_kernel run
 *     .amdhsa_private_segment_fixed_size 16
 *     .amdhsa_next_free_vgpr 32
 *     .amdhsa_next_free_sgpr 33
 *   .end_amdhsa_kernel
 *   ; ScratchSize: 16
 *   .amdgpu_metadata
 * amdhsa.kernels:
 *   - .symbol: run.kd
 *     .sgpr_count: 35
 *     .vgpr_count: 32
 *   .end_amdgpu_metadata
 * `;
 * const callees = { vgpr_count: 58, agpr_count: 0, sgpr_count: 20, private_segment_fixed_size: 400 };
 * const patch = patchAssembly(assembly, callees, { target: "gfx1100" });
 *
 * assert.equal(patch.kernels[0]?.allocation?.scratchBytes, 416);
 * assert.match(new TextDecoder().decode(applyEdits(patch)), /\.amdhsa_next_free_vgpr 58\n/);
 * ```
 */
export function patchAssembly(assembly: Uint8Array | string, callees: Resources, options: PatchOptions): Patch {
  const { target, skipLeaves = false, file = "assembly" } = options;
  const processor = processorOf(target);
  const calleesFile = "resources";
  const source = cleanAssembly(typeof assembly === "string" ? new TextEncoder().encode(assembly) : assembly);
  const checked = checkResources(callees, processor, calleesFile);
  const plan = planPatch(source, checked, { processor, file, calleesFile, skipLeaves });
  const kernels = plan.kernels.map(({ name, allocation }) => ({ name, allocation }));
  return { source, edits: [...editsOf(plan)], kernels, warnings: warningsOf(plan) };
}

/**
 * Gives the source with the edits made. They must be in order, and must not overlap.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { applyEdits } from "./mod.ts";
 *
 * const source = new TextEncoder().encode(".vgpr_count: 32\n");
 * const edited = applyEdits({ source, edits: [{ line: 1, start: 13, end: 15, text: "128" }] });
 * assert.equal(new TextDecoder().decode(edited), ".vgpr_count: 128\n");
 * ```
 */
export function applyEdits({ source, edits }: { source: Uint8Array; edits: readonly Edit[] }): Uint8Array {
  const encoder = new TextEncoder();
  const growth = edits.reduce((sum, { start, end, text }) => sum + encoder.encode(text).length - (end - start), 0);
  const edited = new Uint8Array(source.length + growth);
  let size = 0;
  for (const piece of editedPieces(source, edits)) {
    edited.set(piece, size);
    size += piece.length;
  }
  return edited;
}
