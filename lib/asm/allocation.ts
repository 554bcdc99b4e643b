import { MAX_ACCUM_OFFSET, MAX_AGPRS, type Processor, roundUp } from "./processors.ts";
import type { Resources } from "./resources.ts";
import type { Allocation } from "./rules.ts";

/** What a kernel needs for itself. */
export interface Needs {
  /** With the AGPRs. */
  vgprs: number;
  plainVgprs: number;
  agprs: number;
  /** The registers above the descriptor's `accum_offset`. The code may use any of them as AGPRs. */
  agprRoom: number;
  /** With the reserved SGPRs. */
  sgprs: number;
  frameBytes: number;
  /** The scratch size that the descriptor has already, and keeps. */
  keptScratchBytes: number;
}

export const NO_NEEDS: Needs = {
  vgprs: 0,
  plainVgprs: 0,
  agprs: 0,
  agprRoom: 0,
  sgprs: 0,
  frameBytes: 0,
  keptScratchBytes: 0,
};

/** Enough for a kernel and for any of its callees. */
export function allocate(own: Needs, callees: Required<Resources>, processor: Processor): Allocation {
  const unified = processor.agprs === "unified";
  const agprs = Math.max(callees.agpr_count, own.agprs);
  const sgprs = Math.max(callees.sgpr_count, own.sgprs);
  const accumOffset = roundUp(Math.max(4, callees.accum_offset, own.plainVgprs), 4);
  const aboveOffset = Math.max(agprs, own.agprRoom);
  const endOfAgprs = aboveOffset > 0 ? accumOffset + aboveOffset : 0;
  const withAgprs = unified ? Math.max(callees.next_free_vgpr, endOfAgprs) : agprs;
  return {
    vgprs: Math.max(callees.vgpr_count, own.vgprs, withAgprs),
    agprs,
    accumOffset,
    sgprs,
    numberedSgprs: Math.min(sgprs, processor.maxSgprs),
    // A callee's stack starts above the kernel's frame.
    scratchBytes: Math.max(callees.private_segment_fixed_size + own.frameBytes, own.keptScratchBytes),
  };
}

/** What makes an allocation impossible on a processor, worded to follow "needs". */
export function excessOf({ vgprs, agprs, accumOffset, scratchBytes }: Allocation, of: Processor): string | undefined {
  if (agprs > 0 && of.agprs === "none") return `${agprs} AGPRs, but ${of.name} has none`;
  if (agprs > MAX_AGPRS) return `${agprs} AGPRs, but ${of.name} has ${MAX_AGPRS}`;
  if (vgprs > of.maxVgprs) return `${vgprs} VGPRs, but ${of.name} has ${of.maxVgprs}`;
  if (scratchBytes >= 2 ** 32) return `${scratchBytes} bytes of scratch, but a descriptor holds less than 4 GiB`;
  if (of.agprs === "unified" && accumOffset > MAX_ACCUM_OFFSET) {
    return `an accum_offset of ${accumOffset}, but the most is ${MAX_ACCUM_OFFSET}`;
  }
  return undefined;
}
