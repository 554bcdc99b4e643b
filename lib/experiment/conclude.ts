import type { ResultSet } from "../core/result_set.ts";
import { formatAdvice, formatBaseline, formatTerminal } from "../report/terminal.ts";
import { printText, stdoutHasColour } from "../system/terminal.ts";
import { type ConcludeOptions, type Findings, judge, statusOf, warnOfDoubts } from "./findings.ts";
import { checkReportPaths, checkStdinIsKept, reportsToStdout, writeReportFiles } from "./report_files.ts";

// The last stage of every script that gives verdicts. `conclude` is all of it. A script with other exit statuses, or
// with work to do in between, calls its steps: `present` here, and `judge` and `statusOf` in findings.ts.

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

/** Prints the findings, warns of the doubts and writes the reports. */
export async function present(findings: Findings, options: ConcludeOptions = {}): Promise<void> {
  const { sets, comparisons } = findings;
  const { reports = {}, failOn, compare, format, hideWarnings = false } = options;
  if (!reportsToStdout(reports)) printText(format ? format(findings) : formatFindings(findings, options));
  if (!hideWarnings) warnOfDoubts([...comparisons, ...baselinesOf(findings)]);
  const { measure, moreRounds } = compare ?? {};
  await writeReportFiles({ sets, comparisons, failOn, measure, moreRounds }, reports);
}

/** Compares the sets with the first, prints the verdicts and writes the reports. Gives the exit status. */
export async function conclude(sets: readonly ResultSet[], options: ConcludeOptions = {}): Promise<number> {
  const findings = judge(sets, options);
  options.onJudged?.(findings);
  await present(findings, options);
  return statusOf(findings, options);
}
