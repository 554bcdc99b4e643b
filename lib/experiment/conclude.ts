import { compareAll } from "../compare/compare.ts";
import type { StricterGate } from "../compare/gate.ts";
import type { CompareOptions, Comparison } from "../compare/types.ts";
import type { ResultSet } from "../core/result_set.ts";
import { printable } from "../core/text.ts";
import { formatAdvice, formatBaseline, formatTerminal } from "../report/terminal.ts";
import { note, printText, stdoutHasColour, warn } from "../system/terminal.ts";
import { baselineStatusOf, describeCaught, exitStatusOf } from "./exit_status.ts";
import {
  checkReportPaths,
  checkStdinIsKept,
  type ReportPaths,
  reportsToStdout,
  writeReportFiles,
} from "./report_files.ts";
import { filterSets, labelSets } from "./selection.ts";

// The last stage of every script that gives verdicts. `conclude` is all of it. A script with other exit statuses, or
// with work to do in between, calls its steps: `judge`, `present` and `statusOf`.

export interface ConcludeOptions {
  /** Names for the sets, in order. With a list, even an empty one, sets that share a name are told apart. */
  labels?: readonly string[];
  /** Keeps only the cases whose name or tag matches. */
  filter?: RegExp;
  compare?: CompareOptions;
  /** Cuts the sets into groups of this many, each led by its own reference. Default: one group. */
  groupSize?: number;
  /** What else makes the exit status 1. */
  failOn?: readonly StricterGate[];
  reports?: ReportPaths;
  /** Called with the verdicts before they are shown, for a script that has files of its own to write. */
  onJudged?(findings: Findings): void;
  /** The text for stdout, in place of {@link formatFindings}. It is not printed when a report goes there. */
  format?(findings: Findings): string;
  /** Leaves the reasons for doubt to the reports, and keeps them off stderr. */
  hideWarnings?: boolean;
}

/** The sets, and their verdicts. */
export interface Findings {
  /** Labelled and filtered. */
  sets: readonly ResultSet[];
  comparisons: readonly Comparison[];
}

/**
 * Fails now, before any GPU time is spent, if `conclude` would fail on its reports later. `inputs` are the files that
 * no report may replace, with `-` for stdin.
 */
export async function checkConclusion(
  { reports = {} }: ConcludeOptions,
  { inputs }: { inputs: readonly string[] },
): Promise<void> {
  checkReportPaths(reports, inputs);
  if (inputs.includes("-")) await checkStdinIsKept(reports);
}

/** Labels and filters the sets, and compares each with the first of its group. `groups` holds each group's share. */
export function judge(
  given: readonly ResultSet[],
  { labels, filter, compare, groupSize = given.length }: ConcludeOptions = {},
): Findings & { groups: Comparison[][] } {
  const filtered = filter ? filterSets(given, filter) : given;
  const sets = labels ? labelSets(filtered, labels) : filtered;
  const groups: Comparison[][] = [];
  for (let start = 0; start < sets.length; start += groupSize) {
    const [reference, ...candidates] = sets.slice(start, start + groupSize);
    if (reference) groups.push(compareAll(reference, candidates, compare));
  }
  return { sets, comparisons: groups.flat(), groups };
}

/** The sets that are in no comparison. */
function baselinesOf({ sets, comparisons }: Findings): ResultSet[] {
  const compared = new Set(comparisons.flatMap(({ reference, candidate }) => [reference, candidate]));
  return sets.filter((set) => !compared.has(set));
}

/** What the terminal shows by default: each comparison, each set that is compared with nothing, and how to go on. */
export function formatFindings(findings: Findings, { compare }: ConcludeOptions = {}): string {
  const colour = stdoutHasColour();
  return [
    ...findings.comparisons.map((comparison) => formatTerminal(comparison, { colour })),
    ...baselinesOf(findings).map((set) => formatBaseline(set, { colour, measure: compare?.measure })),
    formatAdvice(findings.comparisons, compare?.moreRounds),
  ].filter(Boolean).join("\n");
}

/** Says each reason for doubt once, on stderr. */
export function warnOfDoubts(doubted: readonly (Comparison | ResultSet)[]): void {
  for (const warning of new Set(doubted.flatMap(({ warnings = [] }) => warnings))) warn(printable(warning));
}

/** Prints the findings, warns of the doubts and writes the reports. */
export async function present(findings: Findings, options: ConcludeOptions = {}): Promise<void> {
  const { sets, comparisons } = findings;
  const { reports = {}, failOn, compare, format, hideWarnings = false } = options;
  if (!reportsToStdout(reports)) printText(format ? format(findings) : formatFindings(findings, options));
  if (!hideWarnings) warnOfDoubts([...comparisons, ...baselinesOf(findings)]);
  const { measure, moreRounds } = compare ?? {};
  await writeReportFiles({ sets, comparisons, failOn, measure, moreRounds }, reports);
}

/** 1 if a case is slower or now fails, or without comparisons if a process failed. Throws if nothing could be judged. */
export function statusOf({ sets, comparisons }: Findings, { failOn = [] }: ConcludeOptions = {}): number {
  if (comparisons.length === 0) return baselineStatusOf(sets);
  const status = exitStatusOf(comparisons, failOn);
  for (const line of describeCaught(comparisons, failOn)) note(line);
  return status;
}

/** Compares the sets with the first, prints the verdicts and writes the reports. Gives the exit status. */
export async function conclude(sets: readonly ResultSet[], options: ConcludeOptions = {}): Promise<number> {
  const findings = judge(sets, options);
  options.onJudged?.(findings);
  await present(findings, options);
  return statusOf(findings, options);
}
