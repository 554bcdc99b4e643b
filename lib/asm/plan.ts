import { inputError } from "../core/errors.ts";
import { listSome, printable, quoted } from "../core/text.ts";
import { allocate, excessOf, NO_NEEDS } from "./allocation.ts";
import { textOf } from "./bytes.ts";
import { GUESSED_STACK, isLeaf, type Kernel, kernelsOf, mayLackGuess } from "./kernels.ts";
import { checkTarget, countOf, type Listing } from "./listing.ts";
import { hasArchitectedScratch, type Processor, roundUp } from "./processors.ts";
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
  const kernels = kernelsOf(listing, processor).map((kernel): PlannedKernel => {
    const { name, descriptor, item, requests, compiled, own } = kernel;
    if (skipLeaves && isLeaf(listing, kernel)) return { ...kernel, allocation: undefined };
    const allocation = allocate(own, callees, processor);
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

const SCRATCH_ADDRESS = /^\s*\.amdhsa_user_sgpr_(?:private_segment_buffer|flat_scratch_init)\s+(?!0\b)\S/m;

/** Whether a kernel that may call lacks the SGPRs that point to scratch. Adding them would renumber others. */
function lacksScratchAddress(listing: Listing, processor: Processor, kernel: Kernel): boolean {
  if (hasArchitectedScratch(processor)) return false;
  const { before, closing } = kernel.descriptor;
  const directives = textOf(listing.source, { start: before.end, end: closing.start });
  return !SCRATCH_ADDRESS.test(directives) && !isLeaf(listing, kernel);
}

/** What may still be wrong after the patch, one line for each kind. */
export function warningsOf({ listing, processor, callees, kernels }: Plan): string[] {
  const warnings: string[] = [];
  const unified = processor.agprs === "unified";
  const warnOf = (applies: (kernel: Kernel) => boolean, say: (names: string) => string): void => {
    const names = kernels.filter((kernel) => kernel.allocation && applies(kernel)).map(({ name }) => printable(name));
    if (names.length > 0) warnings.push(say(listSome(names)));
  };
  const { group_segment_fixed_size: lds, private_segment_fixed_size: stack, vgpr_count, agpr_count } = callees;
  warnOf(
    ({ item }) => lds > 0 && (countOf(listing, item, ".group_segment_fixed_size") ?? 0) < lds,
    (names) =>
      `the callees use ${lds} bytes of LDS (group_segment_fixed_size), more than is reserved by ${names}. ` +
      "LDS is not patched: reserve it in the kernel or at the launch.",
  );
  warnOf(
    ({ descriptor, own, compiled }) =>
      compiled && descriptor.scratchComment === undefined && stack > 0 && own.frameBytes >= stack,
    (names) =>
      `no "; ScratchSize:" number follows ${names}, so the present scratch size counts as the kernel's own frame ` +
      "and grows with every patch. Patch the compiler's output, or compile with -fverbose-asm.",
  );
  warnOf(
    (kernel) => mayLackGuess(listing, kernel),
    (names) =>
      `${GUESSED_STACK} bytes of the scratch of ${names} are taken for the compiler's guess at unknown callees. ` +
      "If one calls only functions of this file, it held no guess and now has too little. " +
      "Compile with -mcode-object-version=5 or later.",
  );
  warnOf(
    (kernel) => stack > 0 && !kernel.compiled && lacksScratchAddress(listing, processor, kernel),
    (names) =>
      `nothing tells ${names} where scratch lies, so the callees cannot reach their stack on ${processor.name}. ` +
      "Add .amdhsa_user_sgpr_private_segment_buffer 1, which moves the kernel's other user SGPRs up by four.",
  );
  warnOf(
    ({ descriptor }) => unified && !listing.sites.has(descriptor, ".amdhsa_accum_offset"),
    (names) => `.amdhsa_accum_offset is missing from ${names}, and the assembler requires it on ${processor.name}.`,
  );
  if (unified && vgpr_count - agpr_count > roundUp(callees.accum_offset, 4)) {
    warnings.push(
      `accum_offset ${callees.accum_offset} is less than vgpr_count minus agpr_count, ` +
        "so a callee's VGPRs may overlap the AGPRs. Merge the callees' records again.",
    );
  }
  return warnings;
}
