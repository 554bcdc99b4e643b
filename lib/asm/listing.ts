import { inputError, type UserError } from "../core/errors.ts";
import { quoted } from "../core/text.ts";
import { isDigit, skipBlanks, type Span, textOf } from "./bytes.ts";
import type { Processor } from "./processors.ts";
import type { RuleName } from "./rules.ts";
import type { FunctionLines, Sites } from "./sites.ts";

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
