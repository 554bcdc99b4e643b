// The edits that no rule of the table gives: lines to add, and expressions to keep.
import type { Edit } from "./bytes.ts";
import { floorOf } from "./expressions.ts";
import { type Kernel, lacksScratch, scratchSwitchIn } from "./kernels.ts";
import { type Listing, valueAt } from "./listing.ts";
import { type Processor, scratchSwitchOf } from "./processors.ts";
import type { Allocation } from "./rules.ts";
import type { Site } from "./sites.ts";

/** Has the assembler take the larger of an expression that only it can evaluate, and the allocation. */
function raiseExpression(listing: Listing, { requests }: Kernel, allocation: Allocation, site: Site): Edit {
  const { line, start, end, rule } = site;
  const isVgprs = rule.value === "vgprs";
  const least = isVgprs ? allocation.vgprs : allocation.numberedSgprs;
  // Any AGPRs that the expression counts move up with the offset.
  const shift = isVgprs && requests.accumOffset !== undefined ? allocation.accumOffset - requests.accumOffset : 0;
  const old = valueAt(listing.source, site);
  if (shift === 0 && floorOf(old) >= least) return { line, start, end: start, text: "" };
  const shifted = shift === 0 ? old : `(${old})+${shift}`;
  return { line, start, end, text: ` max(${shifted}, ${least})` };
}

/** The assembler's defaults are no scratch, and scratch turned off. */
function scratchEdits(listing: Listing, processor: Processor, kernel: Kernel, scratchBytes: number): Edit[] {
  const { sites } = listing;
  const { descriptor, own, compiled } = kernel;
  const edits: Edit[] = [];
  const added: string[] = [];
  if (!sites.has(descriptor, ".amdhsa_private_segment_fixed_size")) {
    added.push(`.amdhsa_private_segment_fixed_size ${scratchBytes}`);
  }
  if (lacksScratch(listing, kernel)) {
    const site = scratchSwitchIn(listing, descriptor);
    if (site) edits.push({ line: site.line, start: site.start, end: site.end, text: " 1" });
    else added.push(`${scratchSwitchOf(processor)} 1`);
  }
  // This keeps a second patch from adding the callees' stack again.
  if (!compiled && descriptor.scratchComment !== own.frameBytes && scratchBytes > own.frameBytes) {
    added.push(`; ScratchSize: ${own.frameBytes}`);
  }
  if (added.length === 0) return edits;
  const { line, start } = descriptor.closing;
  return [...edits, { line, start, end: start, text: added.map((text) => `  ${text}\n`).join("") }];
}

/** Each takes the place of whatever a rule would do to its line. An empty one only keeps the line as it is. */
export function amendmentsOf(listing: Listing, processor: Processor, kernel: Kernel, allocation: Allocation): Edit[] {
  const { scratchBytes } = allocation;
  const edits = scratchBytes > 0 ? scratchEdits(listing, processor, kernel, scratchBytes) : [];
  for (const site of kernel.requests.unknown) edits.push(raiseExpression(listing, kernel, allocation, site));
  return edits;
}
