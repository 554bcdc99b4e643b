import type { Argument, Arguments, Values } from "../cli/command.ts";
import { VERDICTS } from "../compare/compare.ts";
import type { CompareOptions, Comparison } from "../compare/types.ts";
import { UserError } from "../core/errors.ts";
import { parseNumber } from "../core/numbers.ts";
import { printable, quoted } from "../core/text.ts";
import { formatPercent } from "../core/units.ts";
import { note, warn } from "../system/terminal.ts";

/** The flags of every command that gives verdicts. */
export const JUDGE_ARGUMENTS = {
  method: {
    flags: ["--method"],
    type: "text",
    choices: ["moods", "ttest", "mwu"],
    help: "the test: Mood's, Student's or Mann-Whitney [with rounds, a trimmed t test on logarithms]",
  },
  measure: {
    flags: ["--measure"],
    type: "text",
    choices: ["median", "mean"],
    help: "the centre of a list of times [median]",
  },
  significance: {
    flags: ["--significance"],
    type: "number",
    min: 1e-12,
    max: 1,
    default: 0.05,
    metavar: "ALPHA",
    help: "the chance of calling any change where there is none",
  },
  multitest: {
    flags: ["--multitest"],
    type: "text",
    choices: ["bonferroni", "holm", "bh", "none"],
    help: "the correction for the number of cases [with rounds, bh within each direction]",
  },
  threshold: {
    flags: ["--threshold"],
    type: "text",
    metavar: "PERCENT",
    help: "call no change smaller than this, such as 3% [0]",
  },
} as const satisfies Arguments;

export const LABELS_ARGUMENT = {
  flags: ["-l", "--label"],
  type: "text",
  many: "repeat",
  metavar: "LABEL",
  help: "a name for each set of results, in order",
} as const satisfies Argument;

export type JudgeFlags = Values<typeof JUDGE_ARGUMENTS>;

function parseThreshold(text: string): number {
  const value = parseNumber(text.replace(/\s*%$/, ""));
  if (value === undefined || value < 0) {
    throw new UserError(`--threshold: cannot read ${quoted(text)}. Give a percentage, such as 3%.`);
  }
  if (text.endsWith("%") || value === 0) return value / 100;
  const fraction = value < 1 ? value : value / 100;
  note(`--threshold ${text} is read as ${formatPercent(fraction)}. End it with % to leave no doubt.`);
  return fraction;
}

export function compareOptionsOf(
  { method, measure, significance, multitest, threshold }: Partial<JudgeFlags>,
): CompareOptions {
  return {
    method,
    measure,
    significance,
    correction: multitest,
    threshold: threshold === undefined ? 0 : parseThreshold(threshold),
  };
}

export function warnOfDoubts(comparisons: readonly Comparison[]): void {
  for (const warning of new Set(comparisons.flatMap(({ warnings }) => warnings))) warn(printable(warning));
}

/** The error for a comparison in which no case could be judged. */
export function nothingToCompare({ reference, candidate, counts }: Comparison): UserError {
  const found = VERDICTS.filter((verdict) => counts[verdict] > 0).map((verdict) => `${counts[verdict]} ${verdict}`);
  return new UserError(
    `Nothing to compare: no case has a figure in both ${reference.source} and ${candidate.source} ` +
      `(${found.join(", ") || "no cases"}). ${
        counts.failed > 0 ? "Mend the failures" : "Run the same cases on both sides"
      }.`,
  );
}

/** 1 if a case is slower or now fails, else 0. Throws if a comparison is empty. */
export function exitStatusOf(comparisons: readonly Comparison[]): number {
  const empty = comparisons.find(({ overall }) => overall === "empty");
  if (empty) throw nothingToCompare(empty);
  return comparisons.some(({ overall }) => overall === "slower" || overall === "failed") ? 1 : 0;
}
