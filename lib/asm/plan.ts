import { inputError } from "../core/errors.ts";
import { listSome, printable, quoted } from "../core/text.ts";
import { allocate, excessOf, NO_NEEDS } from "./allocation.ts";
import { textOf } from "./bytes.ts";
import { isLeaf, type Kernel, kernelsOf, mayUnderstate, withNamedRegisters } from "./kernels.ts";
import { checkTarget, type Listing } from "./listing.ts";
import { hasArchitectedScratch, mostLdsOf, type Processor, roundUp } from "./processors.ts";
import type { Resources } from "./resources.ts";
import type { Allocation } from "./rules.ts";
import { scanAssembly } from "./scan.ts";

export interface PlannedKernel extends Kernel {
  /** Absent for a kernel that is left as it is. */
  allocation: Allocation | undefined;
}

/** What each kernel of a file is to be given. The edits, the check and the report all follow from it. */
export interface Plan {
  listing: Listing;
  processor: Processor;
  callees: Required<Resources>;
  /** For lines that belong to no kernel. */
  shared: Allocation;
  kernels: PlannedKernel[];
}

export interface PlanOptions {
  processor: Processor;
  /** The names of the inputs, for messages. */
  file: string;
  calleesFile: string;
  skipLeaves: boolean;
}

const SCRATCH_ADDRESS = /^\s*\.amdhsa_user_sgpr_(?:private_segment_buffer|flat_scratch_init)\s+(?!0\b)\S/m;

/** Whether a kernel that may call lacks the SGPRs that point to scratch. Adding them would renumber others. */
function lacksScratchAddress(listing: Listing, processor: Processor, kernel: Kernel): boolean {
  if (hasArchitectedScratch(processor)) return false;
  const { before, closing } = kernel.descriptor;
  const directives = textOf(listing.source, { start: before.end, end: closing.start });
  return !SCRATCH_ADDRESS.test(directives) && !isLeaf(listing, kernel);
}

/** Refuses figures that no merging of real functions can give. */
function checkCallees(callees: Required<Resources>, processor: Processor, file: string): void {
  const { vgpr_count, agpr_count, accum_offset, group_segment_fixed_size: lds } = callees;
  if (processor.agprs === "unified" && vgpr_count - agpr_count > roundUp(accum_offset, 4)) {
    const cause = `accum_offset ${accum_offset} is less than vgpr_count minus agpr_count, so VGPRs would overlap AGPRs`;
    throw inputError({ file }, cause, "Merge the callees' records again");
  }
  if (lds > mostLdsOf(processor)) {
    const cause = `the callees need ${lds} bytes of LDS, but ${processor.name} has ${mostLdsOf(processor)}`;
    throw inputError({ file }, cause, "Check that the figures are for this target");
  }
}

/** Refuses a kernel that no patch can give what its callees need. */
function checkKernel(listing: Listing, kernel: Kernel, callees: Required<Resources>, processor: Processor): void {
  const { name, descriptor } = kernel;
  const place = { file: listing.file, line: descriptor.line };
  if (processor.agprs === "unified" && !listing.sites.has(descriptor, ".amdhsa_accum_offset")) {
    const cause = `the descriptor of ${quoted(name)} has no .amdhsa_accum_offset, which ${processor.name} requires`;
    throw inputError(place, cause, "Add it, with the kernel's count of plain VGPRs");
  }
  if (callees.private_segment_fixed_size > 0 && !kernel.compiled && lacksScratchAddress(listing, processor, kernel)) {
    throw inputError(
      place,
      `nothing tells ${quoted(name)} where scratch lies, so its callees cannot reach their stack on ${processor.name}`,
      "Add .amdhsa_user_sgpr_private_segment_buffer 1, which moves the kernel's other user SGPRs up by four",
    );
  }
}

/** `source` must be clean: see `cleanAssembly`. */
export function planPatch(source: Uint8Array, callees: Required<Resources>, options: PlanOptions): Plan {
  const { processor, file, calleesFile, skipLeaves } = options;
  const listing = scanAssembly(source, file);
  checkTarget(listing, processor);
  const shared = allocate(NO_NEEDS, callees, processor);
  const excess = excessOf(shared, processor);
  if (excess) {
    throw inputError({ file: calleesFile }, `the callees need ${excess}`, "Check that the figures are for this target");
  }
  checkCallees(callees, processor, calleesFile);
  const kernels = kernelsOf(listing, processor).map((kernel): PlannedKernel => {
    const { name, descriptor, item, requests, compiled, own } = kernel;
    if (skipLeaves && isLeaf(listing, kernel)) return { ...kernel, allocation: undefined };
    checkKernel(listing, kernel, callees, processor);
    const needs = mayUnderstate(kernel) ? withNamedRegisters(listing, kernel.descriptor, own, processor) : own;
    const allocation = allocate(needs, callees, processor);
    const excess = excessOf(allocation, processor);
    if (excess) {
      const cause = `with its callees, the kernel ${quoted(name)} needs ${excess}`;
      throw inputError({ file, line: descriptor.line }, cause, "Lower what the kernel or its callees use");
    }
    const { accumOffset, vgprs } = allocation;
    if (processor.agprs === "unified" && accumOffset > roundUp(Math.max(vgprs, 1), 4)) {
      const cause = `accum_offset ${accumOffset} lies beyond the ${vgprs} VGPRs of the kernel ${quoted(name)}`;
      throw inputError({ file: calleesFile }, cause, "Mend it, or write the file again");
    }
    return { name, descriptor, item, requests, compiled, own, allocation };
  });
  return { listing, processor, callees, shared, kernels };
}

/** Where a kernel gets more than it needs. A patch that could leave too little is refused instead. */
export function warningsOf({ callees, kernels }: Plan): string[] {
  const stack = callees.private_segment_fixed_size;
  const mayBePatched = ({ allocation, descriptor, own, compiled }: PlannedKernel): boolean =>
    allocation !== undefined && compiled && descriptor.scratchComment === undefined && own.frameBytes >= stack;
  const names = stack > 0 ? kernels.filter(mayBePatched).map(({ name }) => printable(name)) : [];
  if (names.length === 0) return [];
  return [
    `no "; ScratchSize:" number follows ${listSome(names)}, so the present scratch size counts as the kernel's own ` +
    "frame and grows with every patch. Patch the compiler's output, or compile with -fverbose-asm.",
  ];
}
