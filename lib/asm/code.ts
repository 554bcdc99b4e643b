// What a kernel's instructions show, where the compiler's figures are missing or may have been overwritten.
import { textOf } from "./bytes.ts";
import type { Descriptor, Listing } from "./listing.ts";

/** The text from a kernel's label to its descriptor, or `undefined` if the file is not laid out so. */
export function codeOf({ source }: Listing, { name, before }: Descriptor): string | undefined {
  const text = "\n" + textOf(source, before);
  const label = Math.max(text.lastIndexOf(`\n${name}:`), text.lastIndexOf(`\n"${name}":`));
  return label < 0 ? undefined : text.slice(text.indexOf(":", label + name.length) + 1);
}

function* statementsOf(code: string): Generator<string> {
  for (const [, text] of code.matchAll(/^([^;\n]*).*/gm)) {
    const statement = text!.trim();
    if (statement) yield statement;
  }
}

const LABEL = /^[\w.$]+:$/;
const BRANCH = /^s_(?:branch|cbranch_\w+)\s+(.*)/;
const JUMP = /^s_(swap_?pc|set_?pc|add_?pc|call|rfe|cbranch_(._fork|join)|subvector)/i;
const INSTRUCTION = /^((s|v|ds|lds|flat|global|scratch|t?buffer|image|tensor|cluster)_\w+|exp|export)(\s|$)/;
const NO_CODE = /^\.(p2align|loc|file|cfi_\w+|section\s+\.rodata)\b/;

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

const REGISTER = /(?<![\w.$@])([vas])(?:(\d{1,4})|\[\d{1,4}:(\d{1,4})\])(?![\w.$@])/g;

/** One past the highest VGPR, AGPR and SGPR that the instructions name. */
export function registersNamed(code: string): Record<"v" | "a" | "s", number> {
  const counts = { v: 0, a: 0, s: 0 };
  for (const statement of statementsOf(code)) {
    if (!INSTRUCTION.test(statement) || BRANCH.test(statement)) continue;
    // On an image instruction, a16 is a modifier.
    const operands = statement.startsWith("image_") ? statement.replace(/ a16\b/g, "") : statement;
    for (const [, kind, single, last] of operands.matchAll(REGISTER)) {
      const key = kind as keyof typeof counts;
      counts[key] = Math.max(counts[key], Number(single ?? last) + 1);
    }
  }
  return counts;
}
