import { inputError, type UserError } from "../core/errors.ts";
import { quoted } from "../core/text.ts";
import { isDigit, skipBlanks, type Span, textOf } from "./bytes.ts";
import type { Processor } from "./processors.ts";
import { type Rule, type RuleName, RULES } from "./rules.ts";

/** Lines that belong to one function: its `.set` symbols, its descriptor, or its metadata item. */
export interface FunctionLines {
  /** The function's name. Empty for a metadata item without a `.symbol`. */
  name: string;
  line: number;
  /** The index of its latest site, or -1. */
  last: number;
}

/** A line that a rule knows. The span runs from the end of the name and its `,` or `:` to the end of the line. */
export interface Site extends Span {
  rule: Rule;
  line: number;
  group: FunctionLines;
}

const START = 0;
const END = 1;
const LINE = 2;
const RULE = 3;
const GROUP = 4;
const PREVIOUS = 5;
const WIDTH = 6;

/** The sites of a file, in its order. They are kept as numbers: as objects they would weigh as much as the file. */
export class Sites {
  #length = 0;
  #cells = new Int32Array(256 * WIDTH);
  readonly #groups: FunctionLines[] = [];

  get length(): number {
    return this.#length;
  }

  /** `rule` is an index into `RULES`. */
  add(group: FunctionLines, rule: number, line: number, start: number, end: number): void {
    const row = this.#length * WIDTH;
    if (row === this.#cells.length) {
      const larger = new Int32Array(4 * row);
      larger.set(this.#cells);
      this.#cells = larger;
    }
    const cells = this.#cells;
    cells[row + START] = start;
    cells[row + END] = end;
    cells[row + LINE] = line;
    cells[row + RULE] = rule;
    cells[row + GROUP] = group.last < 0 ? this.#groups.push(group) - 1 : cells[group.last * WIDTH + GROUP]!;
    cells[row + PREVIOUS] = group.last;
    group.last = this.#length++;
  }

  at(index: number): Site {
    const cells = this.#cells;
    const row = index * WIDTH;
    return {
      start: cells[row + START]!,
      end: cells[row + END]!,
      line: cells[row + LINE]!,
      rule: RULES[cells[row + RULE]!]!,
      group: this.#groups[cells[row + GROUP]!]!,
    };
  }

  /** A group's lines, from the last to the first. */
  of(group: FunctionLines): Site[] {
    const sites: Site[] = [];
    for (let index = group.last; index >= 0; index = this.#cells[index * WIDTH + PREVIOUS]!) sites.push(this.at(index));
    return sites;
  }

  has(group: FunctionLines | undefined, name: RuleName): boolean {
    return this.#indexOf(group, name) >= 0;
  }

  /** A group's last line for a rule. */
  find(group: FunctionLines | undefined, name: RuleName): Site | undefined {
    const index = this.#indexOf(group, name);
    return index < 0 ? undefined : this.at(index);
  }

  #indexOf(group: FunctionLines | undefined, name: RuleName): number {
    const cells = this.#cells;
    for (let index = group?.last ?? -1; index >= 0; index = cells[index * WIDTH + PREVIOUS]!) {
      if (RULES[cells[index * WIDTH + RULE]!]!.name === name) return index;
    }
    return -1;
  }
}

export interface Descriptor extends FunctionLines {
  /** From the previous descriptor up to this one. The compiler puts the kernel's code at the end of it. */
  before: Span;
  /** Where its `.end_amdhsa_kernel` line starts. */
  closing: { line: number; start: number };
  /** The number in the `; ScratchSize:` comment, which the compiler or an earlier patch wrote. */
  scratchComment: number | undefined;
  /** What the compiler's `; NumVgprs:` comment holds. */
  vgprComment: "number" | "expression" | undefined;
}

/** What a scan finds in an assembly file. Lists are in the file's order. */
export interface Listing {
  file: string;
  source: Uint8Array;
  targets: { text: string; line: number }[];
  codeObjectVersion: number | undefined;
  sites: Sites;
  descriptors: Descriptor[];
  items: FunctionLines[];
  /** The `.set` lines of each function. */
  functions: Map<string, FunctionLines>;
  /** Whether the file has an `.ident` line, with which a compiler signs its output. */
  signed: boolean;
  /** The ` md5 0x…` of `.file` lines. `usual` marks an indented line with a folder and a name. */
  checksums: (Span & { line: number; usual: boolean })[];
}

/** The text of a span, without blanks and a comment after it. */
export function valueAt(source: Uint8Array, span: Span): string {
  const text = textOf(source, span).trim();
  const close = text[0] === '"' || text[0] === "'" ? text.lastIndexOf(text[0]) : 0;
  const comment = text.slice(close).search(/;|\/[/*]|\s#/);
  return comment < 0 ? text : text.slice(0, close + comment).trimEnd();
}

/** A decimal or hexadecimal whole number. */
export function literalOf(text: string): number | undefined {
  return /^(\d{1,15}|0x[\da-f]{1,12})$/i.test(text) ? Number(text) : undefined;
}

/** The whole number in a span, if it holds nothing else but a comment. */
export function literalAt(source: Uint8Array, span: Span): number | undefined {
  // Bare digits are by far the most common, and need no decoding.
  const start = skipBlanks(source, span.start, span.end);
  let at = start;
  let value = 0;
  while (at < span.end && isDigit(source[at]!)) value = 10 * value + source[at++]! - 48;
  if (at === start) return undefined;
  return at === span.end && at - start < 10 ? value : literalOf(valueAt(source, span));
}

/** A name without the quotes of the assembler or of YAML. */
export function unquoted(text: string): string {
  if (text.length < 2 || text[0] !== text.at(-1)) return text;
  if (text[0] === "'") return text.slice(1, -1).replaceAll("''", "'");
  return text[0] === '"' ? text.slice(1, -1).replace(/\\(["\\])/g, "$1") : text;
}

/** The error for assembly that no compiler would write. */
export function damageAt({ file }: Listing, line: number, cause: string): UserError {
  return inputError({ file, line }, cause, "The file may be cut short or edited: mend it, or compile it again");
}

/** A count from a metadata item, if it has the key. */
export function countOf(listing: Listing, item: FunctionLines, name: RuleName): number | undefined {
  const site = listing.sites.find(item, name);
  if (!site) return undefined;
  const count = literalAt(listing.source, site);
  if (count !== undefined) return count;
  throw damageAt(listing, site.line, `${name} is ${quoted(valueAt(listing.source, site))}, not a whole number`);
}

/** Refuses a file that was compiled for another processor. Suffixes are not compared. */
export function checkTarget({ file, targets }: Listing, processor: Processor): void {
  for (const { text, line } of targets) {
    const name = /gfx[^:+"]*/.exec(text)?.[0] ?? text;
    if (name === processor.name) continue;
    const cause = `the file is compiled for ${quoted(name)}, but the target is ${processor.name}`;
    throw inputError({ file, line }, cause, "Give the file's target, or compile it for this one");
  }
}
