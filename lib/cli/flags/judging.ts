import { STRICTER_GATES, type StricterGate } from "../../compare/gate.ts";
import type { CompareOptions } from "../../compare/types.ts";
import { distinct } from "../../core/collections.ts";
import { messageOf, UserError } from "../../core/errors.ts";
import { parseNumber } from "../../core/numbers.ts";
import { quoted } from "../../core/text.ts";
import { formatPercent } from "../../core/units.ts";
import type { Gate } from "../../experiment/judge_pairs.ts";
import { note } from "../../system/terminal.ts";
import { type Argument, inGroup, type Values } from "../command.ts";
import { REPORT_ARGUMENTS } from "./reporting.ts";

/** The flags of every command that gives verdicts. */
export const JUDGE_ARGUMENTS = inGroup("the verdict", {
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
    metavar: "ALPHA",
    help: "the chance of calling any change where there is none [0.05]",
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
});

/** The flags of every command whose verdict is its exit status. */
export const PASS_ARGUMENTS = inGroup("the verdict", {
  ruleOut: {
    flags: ["--rule-out"],
    type: "text",
    metavar: "PERCENT",
    help: "exit 3 if an inconclusive case may be this much slower, or a larger --threshold [25%]",
  },
  allowMissing: {
    flags: ["--allow-missing"],
    type: "switch",
    help: "do not exit 3 for a case that the new side lacks or skipped",
  },
  allowBias: {
    flags: ["--allow-bias"],
    type: "switch",
    help: "do not exit 3 because the sides ran on different hardware, or on a disturbed GPU",
  },
});

export const LABELS_ARGUMENT = {
  flags: ["-l", "--label"],
  type: "text",
  many: "repeat",
  metavar: "LABEL",
  help: "a name for each set of results, in order",
  group: "reports",
} as const satisfies Argument;

/** The flags of a command that ends as `compare` does: which cases, how to judge them, the gate and the reports. */
export const VERDICT_ARGUMENTS = inGroup("the verdict", {
  labels: LABELS_ARGUMENT,
  filter: {
    flags: ["--filter"],
    type: "text",
    many: "repeat",
    metavar: "REGEX",
    help: "keep only the cases whose name or tag matches; may be repeated",
  },
  ...JUDGE_ARGUMENTS,
  ...PASS_ARGUMENTS,
  failOn: {
    flags: ["--fail-on"],
    type: "text",
    many: "repeat",
    metavar: "WHAT",
    help: "exit 1 if a case is missing from the new side, or inconclusive: missing,inconclusive",
  },
  ...REPORT_ARGUMENTS,
});

export type JudgeFlags =
  & Values<typeof JUDGE_ARGUMENTS>
  & Values<typeof PASS_ARGUMENTS>
  & Pick<CompareOptions, "caseRules">;

export function parseThreshold(text: string, flag: string = "--threshold"): number {
  const value = parseNumber(text.replace(/\s*%$/, ""));
  if (value === undefined || value < 0) {
    throw new UserError(`${flag}: cannot read ${quoted(text)}. Give a percentage, such as 3%.`);
  }
  if (text.endsWith("%") || value === 0) return value / 100;
  const fraction = value < 1 ? value : value / 100;
  note(`${flag} ${text} is read as ${formatPercent(fraction)}. End it with % to leave no doubt.`);
  return fraction;
}

export function compareOptionsOf(
  flags: Partial<JudgeFlags>,
): CompareOptions {
  const { method, measure, significance, multitest, threshold, ruleOut, allowMissing, allowBias, caseRules } = flags;
  return {
    caseRules,
    method,
    measure,
    significance,
    correction: multitest,
    threshold: threshold === undefined ? undefined : parseThreshold(threshold),
    ruleOut: ruleOut === undefined ? undefined : parseThreshold(ruleOut, "--rule-out"),
    allowMissing,
    allowBias,
  };
}

export function parseFilter(pattern: string, flag: string = "--filter"): RegExp {
  try {
    return new RegExp(pattern);
  } catch (error) {
    const cause = messageOf(error).replace(/^.*: /s, "").toLowerCase();
    throw new UserError(
      `${flag} ${quoted(pattern)} is no regular expression (${cause}). Put \\ before a literal ( [ * or +.`,
    );
  }
}

/** Matches what any of the patterns does. */
export function filterOf(patterns: readonly string[] = []): RegExp | undefined {
  const sources = patterns.map((pattern) => parseFilter(pattern).source);
  return sources.length === 0 ? undefined : parseFilter(sources.join("|"));
}

function parseGate(word: string): StricterGate {
  const gate = STRICTER_GATES.find((name) => name === word.trim());
  if (gate) return gate;
  throw new UserError(`--fail-on: cannot read ${quoted(word)}. Give missing, inconclusive, or both with a comma.`);
}

/** Reads whichever of these flags a command has. */
export function gateOf(flags: Partial<Values<typeof VERDICT_ARGUMENTS>>): Gate {
  const { filter, failOn = [] } = flags;
  return {
    filter: filterOf(filter),
    compare: compareOptionsOf(flags),
    failOn: distinct(failOn.flatMap((list) => list.split(",")).map(parseGate)),
  };
}
