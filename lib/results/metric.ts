import { groupBy } from "../core/collections.ts";
import { messageOf, UserError } from "../core/errors.ts";
import { failure, type Outcome } from "../core/process_record.ts";
import { parseNumber, provesDecimalComma } from "../core/numbers.ts";
import type { ProcessResult } from "../core/process_result.ts";
import { quoted, splitLines, withoutColour } from "../core/text.ts";
import { knownScale } from "./formats/scales.ts";

/** Where a program prints its figures. */
export interface Metric {
  /**
   * A regular expression. The number is its group `value`, or else its first other group; with neither, the first
   * number after the match. Its group `case` names the case.
   */
  pattern: string;
  /** Turns the printed number into the stored unit. */
  scale: number;
}

/** Samples of one process that lie this far apart are hardly of one problem. */
const PLAINLY_DIFFERENT = 2.5;
// Commas are taken in, so that 1,234.5 is never read as 1.
const NUMBER = /(?:(?<![\w.])[+-])?(?:\d+(?:[.,]\d+)*|(?<![\w.])\.\d+)(?:e[+-]?\d+)?|\b(?:nan|inf)\b/gi;

function compile(pattern: string): RegExp {
  try {
    return new RegExp(pattern, "gd");
  } catch (error) {
    const cause = messageOf(error).replace(/.*: /s, "");
    throw new UserError(`The metric ${quoted(pattern)} is no regular expression: ${cause}. Put \\ before ( [ + and *.`);
  }
}

/** Checks a metric, and says how its figures are stored: times are always in ms, and a known unit has its direction. */
export function defineMetric(
  pattern: string,
  unit: string,
): { metric: Metric; unit: string; higherIsBetter: boolean | undefined } {
  compile(pattern);
  const known = knownScale(unit);
  return {
    metric: { pattern, scale: known?.factor ?? 1 },
    unit: known?.unit ?? unit,
    higherIsBetter: known?.higherIsBetter,
  };
}

function toNumber(text: string): number | undefined {
  if (/^[+-]?\d{1,3}((,\d{3})+\.\d+|(,\d{3}){2,})$/.test(text)) return parseNumber(text.replaceAll(",", ""));
  return parseNumber(provesDecimalComma(text) ? text.replace(",", ".") : text);
}

/** Where the group that holds the number matched, if the pattern has one. */
function valueSpan({ indices }: RegExpExecArray): readonly [number, number] | undefined {
  const { value, case: name } = indices?.groups ?? {};
  // A group inside the name is part of the name.
  const isInName = ([start, end]: [number, number]): boolean =>
    name !== undefined && start >= name[0] && end <= name[1];
  return value ?? indices?.slice(1).find((span) => span !== undefined && !isInName(span));
}

/** The whole of the number that a match points at, even if its group took only part, as `[\d.]+` does of 1.5e-05. */
function numberAt(line: string, match: RegExpExecArray, from: number): string | undefined {
  const matchEnd = match.index + match[0].length;
  const span = valueSpan(match);
  const [start, end] = span ?? [matchEnd, line.length];
  const numbers = new RegExp(NUMBER);
  numbers.lastIndex = span ? from : start;
  for (let found = numbers.exec(line); found && found.index < end; found = numbers.exec(line)) {
    const stop = found.index + found[0].length;
    // After a label, the digits in a word such as fp32 are not the figure.
    const isInWord = !span && found.index > start && /\w/.test(line.charAt(found.index - 1));
    if (stop <= start || isInWord) continue;
    // A comma that the pattern itself spells out is a separator.
    const head = start > match.index && line[start - 1] === "," ? start : found.index;
    return line.slice(head, end < matchEnd && line[end] === "," ? end : stop);
  }
  return span && line.slice(start, end);
}

interface Found {
  name: string | undefined;
  number: string;
}

function findNumbers(pattern: RegExp, text: string): Found[] {
  return splitLines(withoutColour(text)).flatMap((line) => {
    let from = 0;
    return [...line.matchAll(pattern)].flatMap((match) => {
      const number = numberAt(line, match, from);
      const name = match.groups?.case?.trim() || undefined;
      from = match.index + match[0].length;
      // A named case with no figure has failed, which must not go unnoticed.
      return number === undefined && name === undefined ? [] : { name, number: number ?? "" };
    });
  });
}

function toOutcome(found: readonly Found[], scale: number): Outcome {
  const samples: number[] = [];
  for (const { number } of found) {
    const value = toNumber(number);
    if (value === undefined) {
      return failure("bad_metric", `${quoted(number)} is not a number that can be read in only one way`);
    }
    samples.push(value * scale);
  }
  return { status: "ok", samples };
}

/**
 * Each number that the metric finds in stdout, or else in stderr, as one outcome for each case. Without a group `case`
 * there is one, which has no name.
 */
export function readMetric({ stdout, stderr }: Pick<ProcessResult, "stdout" | "stderr">, metric: Metric): Outcome[] {
  const pattern = compile(metric.pattern);
  const inStdout = findNumbers(pattern, stdout);
  const found = inStdout.length > 0 ? inStdout : findNumbers(pattern, stderr);
  if (found.length === 0) return [failure("no_metric", `its output has no number for ${quoted(metric.pattern)}`)];
  return [...groupBy(found, ({ name }) => name)].map(([name, own]) => ({ ...toOutcome(own, metric.scale), name }));
}

/** Whether the samples of one process look like different problems, whose median would hide a change in most. */
export function arePlainlyDifferent(samples: readonly number[]): boolean {
  // A first sample is often cold, and a tenth at each end may be outliers.
  const sorted = samples.slice(samples.length > 3 ? 1 : 0).sort((a, b) => a - b);
  const outliers = Math.floor(sorted.length / 10);
  return (sorted.at(-1 - outliers) ?? 0) >= PLAINLY_DIFFERENT * (sorted[outliers] ?? Infinity);
}
