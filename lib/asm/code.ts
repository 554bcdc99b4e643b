// What a kernel's instructions show, where the compiler's figures are missing or may have been overwritten.
import { textOf } from "./bytes.ts";
import type { Descriptor, Listing } from "./listing.ts";

function labelIn(text: string, name: string): number {
  return Math.max(text.lastIndexOf(`\n${name}:`), text.lastIndexOf(`\n"${name}":`));
}

const BOUNDARY = /^[ \t]*(?:"?([\w.$]+)"?:|\.amdhsa_kernel\s|\.amdgpu_metadata\b)/gm;
const codeByListing = new WeakMap<Listing, Map<string, string>>();

/** Each kernel's text, from its label to the next kernel, descriptor or metadata. */
function findAllCode(listing: Listing): Map<string, string> {
  const text = textOf(listing.source, { start: 0, end: listing.source.length });
  const names = new Set(listing.descriptors.map(({ name }) => name));
  const code = new Map<string, string>();
  let open: { name: string; start: number } | undefined;
  for (const match of text.matchAll(BOUNDARY)) {
    const [boundary, name] = match;
    if (name !== undefined && !names.has(name)) continue;
    if (open) code.set(open.name, text.slice(open.start, match.index));
    open = name === undefined ? undefined : { name, start: match.index + boundary.length };
  }
  if (open) code.set(open.name, text.slice(open.start));
  return code;
}

/** A kernel's instructions, or `undefined` if its label is not found. */
export function codeOf(listing: Listing, { name, before, vgprComment }: Descriptor): string | undefined {
  // A compiler puts the code just before the descriptor. People put it anywhere.
  if (vgprComment !== undefined || listing.functions.has(name)) {
    const text = "\n" + textOf(listing.source, before);
    const label = labelIn(text, name);
    if (label >= 0) return text.slice(text.indexOf(":", label + name.length) + 1);
  }
  const code = codeByListing.get(listing) ?? findAllCode(listing);
  codeByListing.set(listing, code);
  return code.get(name);
}

const FUNCTION = /^\s*\.type\s+"?([^\s",]+)"?\s*,\s*@function/gm;
const ADDRESS = /"?([\w.$]+)"?@(?:rel|abs|gotpcrel)/g;

const functionsByListing = new WeakMap<Listing, Set<string | undefined>>();

/** Whether a kernel's code takes the address of a function of this file, as it does to call it. */
export function namesOwnFunction(listing: Listing, descriptor: Descriptor): boolean {
  const namesIn = (text: string, pattern: RegExp): (string | undefined)[] =>
    [...text.matchAll(pattern)].map(([, name]) => name);
  const functions = functionsByListing.get(listing) ??
    new Set(namesIn(textOf(listing.source, { start: 0, end: listing.source.length }), FUNCTION));
  functionsByListing.set(listing, functions);
  return namesIn(codeOf(listing, descriptor) ?? "", ADDRESS).some((name) => functions.has(name));
}

const COMMENT = /(?:;|\/\/).*|\/\*[^]*?(?:\*\/|$)/g;

function statementsOf(code: string): string[] {
  const lines = code.replace(COMMENT, " ").split("\n");
  return lines.map((line) => line.trim()).filter((statement) => statement !== "");
}

const LABEL = /^[\w.$]+:$/;
const BRANCH = /^s_(?:branch|cbranch_\w+)\s+(.*)/;
const JUMP = /^s_(swap_?pc|set_?pc|add_?pc|call|rfe|cbranch_(._fork|join)|subvector)/i;
const INSTRUCTION = /^((s|v|ds|lds|flat|global|scratch|t?buffer|image|tensor|cluster)_\w+|exp|export)(\s|$)/;
const NO_CODE = /^\.(p2align|loc|file|cfi_\w+|rodata|section\s+\.rodata)\b/;

/** Whether control provably stays in this code. Raw words, macros and anything unfamiliar count as calls. */
export function callsNothing(code: string | undefined): boolean {
  if (!code?.includes("s_endpgm")) return false;
  const labels = new Set<string>();
  const targets: string[] = [];
  for (const statement of statementsOf(code)) {
    if (JUMP.test(statement)) return false;
    const target = BRANCH.exec(statement)?.[1];
    if (target) targets.push(`${target}:`);
    else if (LABEL.test(statement)) labels.add(statement);
    else if (!INSTRUCTION.test(statement) && !NO_CODE.test(statement)) return false;
  }
  return targets.every((target) => labels.has(target));
}

const REGISTER = /(?<![\w.$@])(v|s|a|acc)(?:(\d{1,4})|\[(?:\d{1,4}:)?(\d{1,4})\])(?![\w.$@])/g;
const RAW_WORDS = /^\.(?:long|int|4byte)\s+(0x[\da-f]{8})(?:\s*,\s*(0x[\da-f]{1,8}))?/i;

// The upper halves of the first words of matrix instructions, on gfx908 to gfx950.
const ACCVGPR_READ = 0xd3d8;
const ACCVGPR_WRITE = 0xd3d9;
const FIRST_MFMA = 0xd3c0;
const LAST_MFMA = 0xd3ff;
const RESULT_IN_AGPRS = 0x8000;

/** The AGPRs that an instruction given as raw words needs at least. hipBLASLt ships whole kernels in this form. */
function agprsInWords(first: number, second: number): number {
  const opcode = first >>> 16;
  if (opcode === ACCVGPR_READ) return (second & 0xff) + 1;
  const isMfmaToAgprs = opcode >= FIRST_MFMA && opcode <= LAST_MFMA && (first & RESULT_IN_AGPRS) !== 0;
  return opcode === ACCVGPR_WRITE || isMfmaToAgprs ? (first & 0xff) + 1 : 0;
}

/** One past the highest VGPR, AGPR and SGPR that the instructions name by number. */
export function registersNamed(code: string): Record<"v" | "a" | "s", number> {
  const counts = { v: 0, a: 0, s: 0 };
  for (const statement of statementsOf(code)) {
    const words = RAW_WORDS.exec(statement);
    if (words) counts.a = Math.max(counts.a, agprsInWords(Number(words[1]), Number(words[2] ?? 0)));
    if (!INSTRUCTION.test(statement) || BRANCH.test(statement)) continue;
    // On an image instruction, a16 is a modifier.
    const operands = statement.startsWith("image_") ? statement.replace(/ a16\b/g, "") : statement;
    for (const [, prefix, single, last] of operands.matchAll(REGISTER)) {
      const kind = prefix === "v" || prefix === "s" ? prefix : "a";
      counts[kind] = Math.max(counts[kind], Number(single ?? last) + 1);
    }
  }
  return counts;
}
