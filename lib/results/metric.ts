import { groupBy, zip } from "../core/collections.ts";
import { messageOf, UserError } from "../core/errors.ts";
import { stepOfAll } from "../core/figures.ts";
import { namesWithoutPrefix, withoutLogPrefixes } from "../core/log_prefixes.ts";
import { failure, type Outcome } from "../core/process_record.ts";
import type { ProcessResult } from "../core/process_result.ts";
import { arePlainlyDifferent } from "../core/samples.ts";
import { quoted, splitLines, withoutColour } from "../core/text.ts";
import { conversion } from "../core/unit_table.ts";
import { stepOfValues } from "./formats/cases.ts";
import { knownScale, type Scale } from "./formats/scales.ts";
import { readSpot, type Spot } from "./metric_number.ts";

/** Where a program prints its figures. */
export interface Metric {
  /**
   * A regular expression. The number is its group `value`, or else its first other group; with neither, the first
   * number after the match. Its group `case` names the case.
   */
  pattern: string;
  /** Turns the printed number into the stored unit. */
  scale: number;
  /** The stored unit, which one that is printed with the number overrides. */
  unit?: string;
  /** Where the user has said which way is better. */
  higherIsBetter?: boolean;
}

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
  higherIsBetter?: boolean,
): { metric: Metric; unit: string; higherIsBetter: boolean | undefined } {
  compile(pattern);
  const known = knownScale(unit);
  return {
    metric: { pattern, scale: known?.factor ?? 1, unit: known?.unit ?? unit, higherIsBetter },
    unit: known?.unit ?? unit,
    higherIsBetter: higherIsBetter ?? known?.higherIsBetter,
  };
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
function numberAt(line: string, match: RegExpExecArray, from: number): Spot | undefined {
  const matchEnd = match.index + match[0].length;
  const span = valueSpan(match);
  const [start, end] = span ?? [matchEnd, line.length];
  const spotOf = (head: number, tail: number): Spot => ({
    label: line.slice(0, head),
    // What the pattern spells out before its group is no part of the number.
    before: span && head > match.index ? " ".repeat(head) : line.slice(0, head),
    number: line.slice(head, tail),
    after: line.slice(tail),
    isClosed: span !== undefined && matchEnd > Math.max(tail, end),
  });
  const numbers = new RegExp(NUMBER);
  numbers.lastIndex = span ? from : start;
  for (let found = numbers.exec(line); found && found.index < end; found = numbers.exec(line)) {
    const stop = found.index + found[0].length;
    // After a label, the digits in a word such as fp32 are not the figure.
    const isInWord = !span && found.index > start && /\w/.test(line.charAt(found.index - 1));
    if (stop <= start || isInWord) continue;
    // A comma that the pattern itself spells out is a separator.
    const head = start > match.index && line[start - 1] === "," ? start : found.index;
    return spotOf(head, end < matchEnd && line[end] === "," ? end : stop);
  }
  return span && spotOf(start, end);
}

interface Found {
  name: string | undefined;
  spot: Spot;
}

const NO_NUMBER: Spot = { label: "", before: "", number: "", after: "", isClosed: false };

function findIn(pattern: RegExp, text: string): Found[] {
  return splitLines(text).flatMap((line) => {
    let from = 0;
    return [...line.matchAll(pattern)].flatMap((match) => {
      const spot = numberAt(line, match, from);
      const name = match.groups?.case?.trim() || undefined;
      from = match.index + match[0].length;
      // A named case with no figure has failed, which must not go unnoticed.
      return spot === undefined && name === undefined ? [] : { name, spot: spot ?? NO_NUMBER };
    });
  });
}

/** A pattern may be written for the lines with a log's prefix or without. Either way the prefix is no part of a name. */
function findNumbers(pattern: RegExp, output: string): Found[] {
  const text = withoutColour(output);
  const found = findIn(pattern, text);
  if (found.length === 0) return findIn(pattern, withoutLogPrefixes(text));
  const names = namesWithoutPrefix(found.map(({ name = "" }) => name));
  return zip(found, names).map(([{ spot }, name]) => ({ spot, name: name || undefined }));
}

/** The scale of a number: that of its printed unit, or else the metric's. */
function scaleOfPrinted(printed: string | undefined, metric: Metric): Scale | undefined {
  const { scale: factor, unit = "", higherIsBetter } = metric;
  const known = knownScale(printed ?? unit);
  const direction = higherIsBetter ?? known?.higherIsBetter ?? knownScale(unit)?.higherIsBetter;
  if (printed === undefined) return { unit, factor, higherIsBetter: direction ?? false };
  // The table lacks this unit, and it looks like a rate.
  if (!known) return higherIsBetter === undefined ? undefined : { unit, factor, higherIsBetter };
  const into = conversion(printed, unit);
  return { ...into === undefined ? known : { unit, factor: into }, higherIsBetter: direction ?? false };
}

function toOutcome(found: readonly Found[], metric: Metric): Outcome {
  const samples: number[] = [];
  const steps: { step?: number }[] = [];
  let first: (Scale & { printedUnit?: string }) | undefined;
  for (const { spot } of found) {
    const printed = readSpot(spot, metric.unit ?? "");
    if (typeof printed === "string") {
      return failure("bad_metric", `${quoted(printed)} is not a number that can be read in only one way`);
    }
    const scale = scaleOfPrinted(printed.unit, metric);
    if (!scale) {
      const advice = "add --higher-is-better or --no-higher-is-better";
      return failure("bad_metric", `with ${quoted(printed.unit ?? "")} it looks like a rate; ${advice}`);
    }
    first ??= { ...scale, printedUnit: metric.unit ? undefined : printed.unit };
    const into = conversion(scale.unit, first.unit);
    if (into === undefined) {
      return failure("bad_metric", `it finds figures in ${quoted(first.unit)} and in ${quoted(scale.unit)}`);
    }
    const factor = scale.factor * into;
    samples.push(Number(printed.number) * factor);
    const step = stepOfValues([printed.number], scale);
    steps.push({ step: step && step * into });
  }
  const { unit, higherIsBetter, printedUnit } = first ?? {};
  const mixed = arePlainlyDifferent(samples) || undefined;
  return { status: "ok", samples, unit, higherIsBetter, printedUnit, step: stepOfAll(steps), mixed };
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
  return [...groupBy(found, ({ name }) => name)].map(([name, own]) => ({ ...toOutcome(own, metric), name }));
}
