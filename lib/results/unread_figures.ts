// Output that no reader knows, but that looks like measurements. Wall time would be a guess for such a program.
import { parseNumber } from "../core/numbers.ts";
import { literal, splitLines } from "../core/text.ts";
import { looksLikeRate, unitInHeading, unitOf } from "../core/unit_table.ts";
import { joinWords } from "../core/words.ts";
import { defineMetric, readMetric } from "./metric.ts";
import { plainText } from "./program_output.ts";

/** A line with a figure, and the flags that would read it, ready for a shell. */
export interface UnreadFigure {
  line: string;
  flags: string;
}

interface Suggestion {
  line: string;
  /** The first that reads the output is taken. */
  patterns: readonly string[];
  /** Absent where it stands after the number, and empty where the output shows none. */
  unit?: string;
}

/** So many lines are looked at from each end of a stream, and so much of each. */
const MOST_LINES = 2000;
const MOST_COLUMNS = 400;

const VALUE = String.raw`(?<value>\d[\d.,]*)`;
const NUMBER_AND_WORD =
  /(?<![\w.,/-])(\d[\d,]*(?:\.\d+)?(?:e[+-]?\d+)?(?:m\d[\d.]*)?) ?([\p{L}][\p{L}_/]*)(?![\w=])/giu;
const LABEL_AND_NUMBER =
  /([\p{L}][\p{L}\w/]*(?: ?[([][^()[\]]+[)\]])?)"?(?: ?[:=]\s*| +)(?=\d[\d.,e+-]*(?![\w:/-])|\d+:\d\d\.\d|0+:\d\d:\d\d)/giu;
const MEASURED = /(?<![a-z])(time|runtime|elapsed|took|duration|latency|throughput|bandwidth|cycles|speedup)(?![a-z])/i;
const BARE_ROW = /^\s*(?:\d[\d.e+-]*[\s,;]+)*\d+\.\d+(?:e[+-]?\d+)?\s*$/i;
/** How the cells of a table are kept apart: the pattern of the gap, and of a cell. */
const LAYOUTS = [
  { gap: String.raw`\s*\|\s*`, cell: "[^|]*?" },
  { gap: String.raw`\s*,\s*`, cell: "[^,]*?" },
  { gap: String.raw`\s*;\s*`, cell: "[^;]*?" },
  { gap: String.raw`\t`, cell: String.raw`[^\t]*` },
  { gap: String.raw`\s{2,}`, cell: String.raw`\S+(?: \S+)*` },
  { gap: String.raw`\s+`, cell: String.raw`\S+` },
] as const;

function escaped(text: string): string {
  return literal(text).replace(/\s{2,}/g, "\\s+").replace(/\d+/g, "\\d+");
}

function isTiming(unit: string | undefined): unit is string {
  const kind = unitOf(unit ?? "")?.kind;
  // A clock's frequency describes the machine, and "3 ops" counts something.
  return (kind === "time" || kind === "rate") && !/^(h|ops?|.?hz)$/i.test(unit ?? "");
}

function namesFigure(heading: string): boolean {
  return isTiming(unitInHeading(heading)) || MEASURED.test(heading);
}

/** A number with a unit after it, as in `lookup ... 104 ns/iter`. */
function withUnit(line: string, lines: readonly string[]): Suggestion | undefined {
  const timingIn = (text: string): RegExpExecArray | undefined =>
    [...text.matchAll(NUMBER_AND_WORD)].find(([, , word]) => isTiming(word));
  const match = timingIn(line);
  if (!match) return undefined;
  const word = match[2] ?? "";
  const unit = unitOf(word)?.kind === "time" ? "[nuµm]?s" : escaped(word);
  const named = String.raw`^\s*(?<case>\S.*?)[\s:=.|]+${VALUE} ?${unit}`;
  const label = escaped(line.slice(0, match.index).trim().replace(/^.*[\d,;|]\s+(?=\D+$)/, ""));
  const isAlone = lines.every((other) => !timingIn(other) || new RegExp(label).test(other));
  const plain = label === "" ? [] : [label];
  return { line, patterns: [...isAlone ? plain : [], named, ...plain, `${VALUE} ?${escaped(word)}`] };
}

/** A number after a label that calls it a time or a rate, as in `elapsed_ms=12`. */
function withLabel(line: string): Suggestion | undefined {
  const match = [...line.matchAll(LABEL_AND_NUMBER)].find(([, label = ""]) => namesFigure(label));
  return match && { line, patterns: [escaped(match[0].trim())], unit: unitInHeading(match[1] ?? "") ?? "" };
}

/** A row of numbers under a row of words. */
function inTable(line: string, above: string): Suggestion | undefined {
  const isNumber = (text: string): boolean => parseNumber(text.replace(/,(?=\d{3})|%$/g, "")) !== undefined;
  for (const { gap, cell } of LAYOUTS) {
    const split = (text: string): string[] => text.trim().replace(/^\|\s*|\s*\|$/g, "").split(new RegExp(gap));
    const header = split(above);
    const row = split(line);
    if (row.length < 2 || row.length !== header.length || header.some(isNumber) || !row.some(isNumber)) continue;
    const named = header.findIndex((heading, i) => namesFigure(heading) && isNumber(row[i] ?? ""));
    // Any two lines of prose have words with blanks between them.
    if (named < 0 && gap === String.raw`\s+`) continue;
    const value = named < 0 ? row.findLastIndex(isNumber) : named;
    const word = row.findIndex((text) => !isNumber(text));
    const name = word >= 0 ? word : value === 0 ? -1 : 0;
    const cells = row.map((_, i) => i === value ? VALUE : i === name ? `(?<case>${cell})` : cell);
    const pattern = String.raw`^[\s|]*${cells.join(gap)}[\s|]*$`;
    return { line, patterns: [pattern], unit: unitInHeading(header[value] ?? "") ?? "" };
  }
  return undefined;
}

/** Output that is numbers alone, with a fraction in each line, as `print(seconds)` or `print(size, seconds)` gives. */
function bareNumbers(lines: readonly string[]): Suggestion | undefined {
  const [line] = lines;
  if (line === undefined || !lines.every((text) => BARE_ROW.test(text))) return undefined;
  const patterns = [String.raw`^\s*(?<case>[^\s,;]+)[\s,;](?:.*[\s,;])?${VALUE}`, String.raw`^\s*${VALUE}`];
  return { line, patterns, unit: "" };
}

function flagsFor({ patterns, unit }: Suggestion, text: string): string {
  const reads = (pattern: string): boolean =>
    readMetric({ stdout: text, stderr: "" }, defineMetric(pattern, unit ?? "").metric)
      .every(({ status }) => status === "ok");
  const pattern = patterns.find(reads) ?? patterns[0] ?? "";
  const direction = !unit && looksLikeRate(pattern) && unit !== undefined ? ["--higher-is-better"] : [];
  const metric = pattern.startsWith("-") ? [`--metric=${pattern}`] : ["--metric", pattern];
  return joinWords([...metric, ...unit ? ["--unit", unit] : direction]);
}

/** The first line of an output that looks like a timing, or like a row of a table. */
export function findUnreadFigure(output: string): UnreadFigure | undefined {
  const all = splitLines(plainText(output)).filter((line) => /[\p{L}\d]/u.test(line));
  const ends = all.length > 2 * MOST_LINES ? [...all.slice(0, MOST_LINES), ...all.slice(-MOST_LINES)] : all;
  const lines = ends.map((line) => line.slice(0, MOST_COLUMNS));
  const finders = [
    (line: string) => withUnit(line, lines),
    (line: string, i: number) => inTable(line, lines[i - 1] ?? ""),
    withLabel,
  ];
  const found = finders.flatMap((find) => {
    const at = lines.findIndex(find);
    return at < 0 ? [] : find(lines[at] ?? "", at) ?? [];
  });
  // A table with a named figure is the program's result, where a lone timing may be of its set-up.
  const best = found.find(({ patterns, unit }) => unit && patterns[0]?.startsWith("^")) ?? found[0] ??
    bareNumbers(lines);
  return best && { line: best.line.trim(), flags: flagsFor(best, lines.join("\n")) };
}
