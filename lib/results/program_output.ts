import { withKeys } from "../core/case_keys.ts";
import { distinct } from "../core/collections.ts";
import { inputError, UserError } from "../core/errors.ts";
import { checkLineLength, LIMITS } from "../core/limits.ts";
import { withoutLogPrefixes } from "../core/log_prefixes.ts";
import type { CaseResult } from "../core/result_set.ts";
import { quoted, splitLines, withoutColour } from "../core/text.ts";
import { FORMAT_NAMES } from "./format_names.ts";
import { FORMATS } from "./formats/known.ts";
import type { Extracted, Input, Reader, ReadOptions } from "./formats/reader.ts";

/** The results in one output of a benchmark program. */
export interface Reading {
  /** The format's name for `--format`. */
  format: string;
  /** The format's name for people. */
  title: string;
  /** Each has its own `unit` and `higherIsBetter`, and one observation for each process. */
  cases: readonly CaseResult[];
  /** `name: value` lines about the machine. */
  specs?: string;
  warnings: readonly string[];
  /** When it was measured, in ISO 8601, where the output shows that. */
  startedAt?: string;
  /** The commit that was measured, where the output shows that. */
  commit?: string;
}

/** Removes what a terminal, an editor, a web page or a log adds: colours, a byte order mark, no-break spaces, prefixes. */
export function plainText(text: string): string {
  return withoutLogPrefixes(withoutColour(text.replace(/^\ufeff/, "")).replaceAll("\u00a0", " "));
}

/** The key that tells apart the figures of a repeated `--value`. */
export const VALUE_KEY = "value";

type Request = Omit<Input, "options"> & { options: ReadOptions };

/** Asks a reader once for each value. */
function readValues(read: Reader, { options, ...input }: Request): Extracted | undefined {
  const values = distinct([options.value].flat());
  if (values.length < 2) return read({ ...input, options: { ...options, value: values[0] } });
  const parts = values.flatMap((value) => {
    const found = read({ ...input, options: { ...options, value }, values });
    return found ? { ...found, cases: found.cases.map((item) => withKeys(item, { [VALUE_KEY]: value })) } : [];
  });
  const warnings = parts.flatMap(({ warnings = [] }) => warnings);
  return parts[0] && { ...parts[0], cases: parts.flatMap(({ cases }) => cases), warnings };
}

/** JSON may well be one long line. */
function checkLines(text: string, file: string): void {
  if (text.length <= LIMITS.lineLength) return;
  splitLines(text).forEach((line, i) => {
    if (!/^\s*[[{]/.test(line)) checkLineLength(line.length, { file, line: i + 1 });
  });
}

/** Asks each format's reader in turn. The reading may have no case. */
export async function readKnownFormat(input: Request): Promise<Reading | undefined> {
  const forced = input.options.format;
  const formats = FORMATS.filter(({ name }) => forced === undefined || name === forced);
  if (formats.length === 0) {
    throw new UserError(
      `No format is called ${quoted(forced ?? "")}. Give --format one of ${FORMAT_NAMES.join(", ")}.`,
    );
  }
  if (input.origin === "file") checkLines(input.text, input.source);
  const text = plainText(input.text);
  for (const { name, title, marks, load } of formats) {
    if (forced === undefined && !marks.every((mark) => mark.test(text))) continue;
    const findings = readValues(await load(), { ...input, text });
    if (findings) return { ...findings, format: name, title, warnings: [...new Set(findings.warnings)] };
  }
  if (forced === undefined) return undefined;
  const cause = text.trim() === "" ? "it is empty" : `this is not ${formats.map(({ title }) => title).join(" or ")}`;
  throw inputError({ file: input.source }, cause, "Check what the program printed, or leave out --format");
}

/**
 * Reads what a benchmark program printed or wrote. Other text may stand before, among and after the results. If a crash
 * cut the text short, the results that are whole are given, with a warning.
 *
 * @param source Names the text in errors and warnings.
 * @returns Undefined where the text is in no known format.
 * @throws {UserError} Where it is in a known format, or `options.format` says so, and gives no case.
 */
export async function readProgramOutput(
  text: string,
  source: string,
  options: ReadOptions = {},
): Promise<Reading | undefined> {
  const reading = await readKnownFormat({ text, source, options, origin: "output" });
  if (reading?.cases.length !== 0) return reading;
  const [why = "Check what the program printed."] = reading.warnings;
  throw new UserError(`${source} is ${reading.title}, but holds no case. ${why}`);
}
