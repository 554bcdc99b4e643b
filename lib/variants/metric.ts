import { messageOf, UserError } from "../core/errors.ts";
import { failure, type Outcome } from "../core/measurement.ts";
import { parseNumber, provesDecimalComma } from "../core/numbers.ts";
import { processFailure, type ProcessResult } from "../core/process_result.ts";
import { quoted, splitLines } from "../core/text.ts";

/** Where a program prints its figure. */
export interface Metric {
  /** A regular expression. Its first group is the number; with no group, the first number after the match is. */
  pattern: string;
  /** Turns the printed number into the stored unit. */
  scale: number;
}

const IN_MS: Readonly<Record<string, number>> = { s: 1e3, ms: 1, us: 1e-3, µs: 1e-3, ns: 1e-6 };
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

/** Checks a metric, and gives the unit that its figures are stored in: times are always in ms. */
export function defineMetric(pattern: string, unit: string): { metric: Metric; unit: string } {
  compile(pattern);
  const scale = Object.hasOwn(IN_MS, unit) ? IN_MS[unit] : undefined;
  return { metric: { pattern, scale: scale ?? 1 }, unit: scale === undefined ? unit : "ms" };
}

function toNumber(text: string): number | undefined {
  if (/^[+-]?\d{1,3}((,\d{3})+\.\d+|(,\d{3}){2,})$/.test(text)) return parseNumber(text.replaceAll(",", ""));
  return parseNumber(provesDecimalComma(text) ? text.replace(",", ".") : text);
}

/** The whole of the number that a match points at, even if its group took only part, as `[\d.]+` does of 1.5e-05. */
function numberAt(line: string, match: RegExpExecArray, from: number): string | undefined {
  const matchEnd = match.index + match[0].length;
  const [start, end] = match.indices?.[1] ?? [matchEnd, line.length];
  const numbers = new RegExp(NUMBER);
  numbers.lastIndex = match.indices?.[1] ? from : start;
  for (let found; (found = numbers.exec(line)) && found.index < end;) {
    const stop = found.index + found[0].length;
    // After a label, the digits in a word such as fp32 are not the figure.
    if (stop <= start || (!match.indices?.[1] && found.index > start && /\w/.test(line[found.index - 1]!))) continue;
    // A comma that the pattern itself spells out is a separator.
    const head = start > match.index && line[start - 1] === "," ? start : found.index;
    return line.slice(head, end < matchEnd && line[end] === "," ? end : stop);
  }
  return match[1];
}

function findNumbers(pattern: RegExp, text: string): string[] {
  // deno-lint-ignore no-control-regex
  return splitLines(text.replace(/\x1b\[[\d;]*m/g, "")).flatMap((line) => {
    let from = 0;
    return [...line.matchAll(pattern)].flatMap((match) => {
      const number = numberAt(line, match, from);
      from = match.index + match[0].length;
      return number ?? [];
    });
  });
}

/**
 * A process's figure: each number that the metric finds in stdout, or else in stderr. With no metric, its wall time.
 */
export function readFigure(result: ProcessResult, metric: Metric | undefined): Outcome {
  const failed = processFailure(result);
  if (failed || !metric) return failed ?? { status: "ok", samples: [result.wallMs] };
  const pattern = compile(metric.pattern);
  const inStdout = findNumbers(pattern, result.stdout);
  const texts = inStdout.length > 0 ? inStdout : findNumbers(pattern, result.stderr);
  if (texts.length === 0) return failure("no_metric", `its output has no number for ${quoted(metric.pattern)}`);
  const unread = texts.find((text) => toNumber(text) === undefined);
  if (unread === undefined) return { status: "ok", samples: texts.map((text) => toNumber(text)! * metric.scale) };
  return failure("bad_metric", `${quoted(unread)} is not a number that can be read in only one way`);
}
