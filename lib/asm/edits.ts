import { type Edit, isDigit, skipBlanks, spells } from "./bytes.ts";
import { type Evaluate, evaluatorOf, floorOf } from "./expressions.ts";
import { type Kernel, lacksScratch, scratchSwitchIn } from "./kernels.ts";
import { ldsEdits } from "./lds.ts";
import { type Listing, valueAt } from "./listing.ts";
import type { Plan } from "./plan.ts";
import { type Processor, scratchSwitchOf } from "./processors.ts";
import type { Allocation } from "./rules.ts";
import type { Site } from "./sites.ts";

function startsLiteral(source: Uint8Array, at: number): boolean {
  return isDigit(source[at]!) || spells(source, at, at + 4, "true") || spells(source, at, at + 5, "false");
}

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

/**
 * A kernel's lines to add, and its expressions to keep. Each edit takes the place of whatever a rule would do to its
 * line. An empty one only keeps the line as it is.
 */
function amendmentsOf(listing: Listing, processor: Processor, kernel: Kernel, allocation: Allocation): Edit[] {
  const { scratchBytes } = allocation;
  const edits = scratchBytes > 0 ? scratchEdits(listing, processor, kernel, scratchBytes) : [];
  for (const site of kernel.requests.unknown) edits.push(raiseExpression(listing, kernel, allocation, site));
  return edits;
}

/** The edits that follow from no rule, in the file's order. */
function otherEdits({ listing, processor, callees, kernels }: Plan, evaluate: Evaluate): Edit[] {
  // The assembler warns unless all `.file` lines have a checksum or none has.
  const checksums = listing.checksums.some(({ usual }) => usual) ? listing.checksums : [];
  const edits = checksums.map(({ line, start, end }) => ({ line, start, end, text: "" }));
  const lds = callees.group_segment_fixed_size;
  for (const kernel of kernels) {
    if (!kernel.allocation) continue;
    if (lds > 0) edits.push(...ldsEdits(listing, kernel, lds, evaluate));
    edits.push(...amendmentsOf(listing, processor, kernel, kernel.allocation));
  }
  return edits.sort((a, b) => a.start - b.start);
}

/** Applies the rules. Gives the edits in the file's order, and none for a line that is right already. */
export function* editsOf(plan: Plan): Generator<Edit> {
  const { listing, processor, shared, kernels } = plan;
  const { source, sites } = listing;
  const evaluate = evaluatorOf(listing, processor);
  const kernelsByName = new Map(kernels.map((kernel) => [kernel.name, kernel]));
  const others = otherEdits(plan, evaluate);
  const takenLines = new Set(others.map(({ line }) => line));
  const waiting = others.filter(({ start, end, text }) => !spells(source, start, end, text));
  let next = 0;
  for (let i = 0; i < sites.length; i++) {
    const site = sites.at(i);
    const { rule, line, end } = site;
    while (next < waiting.length && waiting[next]!.line < line) yield waiting[next++]!;
    if (rule.place === "descriptor" && takenLines.has(line)) continue;
    const kernel = rule.place === "maximum" ? undefined : kernelsByName.get(site.group.name);
    const allocation = kernel ? kernel.allocation : shared;
    if (!allocation || rule.value === undefined || (rule.onlyIf === "zero" && evaluate(site) !== 0)) continue;
    // A literal keeps its column. Any other value comes after one space.
    const inColumn = rule.onlyIf === "literal";
    const start = inColumn ? skipBlanks(source, site.start, end) : site.start;
    if (inColumn && !startsLiteral(source, start)) continue;
    const value = typeof rule.value === "string" ? allocation[rule.value] : rule.value;
    const text = `${inColumn ? "" : " "}${value}${end === source.length ? "\n" : ""}`;
    if (!spells(source, start, end, text)) yield { line, start, end, text };
  }
  yield* waiting.slice(next);
}

const PIECE_BYTES = 2 ** 18;
const encoder = new TextEncoder();

/** Encodes text into a buffer, and gives its end. For a few ASCII characters the encoder is the slower way. */
function put(text: string, buffer: Uint8Array, at: number): number {
  for (let i = 0; i < text.length; i++) {
    if (text.charCodeAt(i) > 127) return at + encoder.encodeInto(text, buffer.subarray(at)).written;
    buffer[at + i] = text.charCodeAt(i);
  }
  return at + text.length;
}

/** Yields the edited file in pieces large enough to write. Each piece is valid until the next is asked for. */
export function* editedPieces(source: Uint8Array, edits: Iterable<Edit>): Generator<Uint8Array> {
  const buffer = new Uint8Array(PIECE_BYTES);
  let size = 0;
  let from = 0;
  for (const { start, end, text } of edits) {
    const kept = source.subarray(from, start);
    const most = kept.length + 3 * text.length;
    from = end;
    if (size + most > buffer.length) {
      yield buffer.subarray(0, size);
      size = 0;
    }
    if (most > buffer.length) yield* [kept, encoder.encode(text)];
    else {
      buffer.set(kept, size);
      size += kept.length;
      size = put(text, buffer, size);
    }
  }
  yield* [buffer.subarray(0, size), source.subarray(from)];
}
