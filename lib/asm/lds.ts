// RCCL's LDS figure is the fixed size of a callee's wrapper kernel. It holds the variables that the dispatcher shares
// with every callee, at the same addresses, and the launch adds nothing. So a kernel needs the larger size, not the sum.
import type { Edit } from "./bytes.ts";
import { type Evaluate, floorOf } from "./expressions.ts";
import { isLeaf, type Kernel } from "./kernels.ts";
import { countOf, type Listing, valueAt } from "./listing.ts";

const DIRECTIVE = ".amdhsa_group_segment_fixed_size";
const KEY = ".group_segment_fixed_size";

/** The LDS that a kernel is sure to get: its descriptor and its metadata both state it. Null if it cannot be evaluated. */
export function ldsAsked(listing: Listing, { descriptor, item }: Kernel, evaluate: Evaluate): number | null {
  const site = listing.sites.find(descriptor, DIRECTIVE);
  const inDescriptor = site ? evaluate(site) : 0;
  if (inDescriptor === undefined) return null;
  return Math.min(inDescriptor, countOf(listing, item, KEY) ?? inDescriptor);
}

/** Raises the LDS of a kernel that may call to `needed` bytes, wherever it says less. */
export function ldsEdits(listing: Listing, kernel: Kernel, needed: number, evaluate: Evaluate): Edit[] {
  if ((ldsAsked(listing, kernel, evaluate) ?? 0) >= needed || isLeaf(listing, kernel)) return [];
  const { descriptor, item } = kernel;
  const edits: Edit[] = [];
  const directive = listing.sites.find(descriptor, DIRECTIVE);
  if (directive) {
    const { line, start, end } = directive;
    const old = valueAt(listing.source, directive);
    const asked = evaluate(directive);
    const raised = asked === undefined ? `max(${old}, ${needed})` : needed;
    if ((asked ?? floorOf(old)) < needed) edits.push({ line, start, end, text: ` ${raised}` });
  } else {
    const { line, start } = descriptor.closing;
    edits.push({ line, start, end: start, text: `  ${DIRECTIVE} ${needed}\n` });
  }
  const key = listing.sites.find(item, KEY);
  if (key && (countOf(listing, item, KEY) ?? 0) < needed) {
    edits.push({ line: key.line, start: key.start, end: key.end, text: ` ${needed}` });
  }
  return edits;
}
