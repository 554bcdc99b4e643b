// The report commands, which write figs.html, figs.pdf or figs.docx into a folder.
import { joinLines } from "../../../core/text.ts";
import { withoutGate } from "../../../experiment/judge_pairs.ts";
import { publish } from "../../../experiment/publish.ts";
import { checkReports, type ReportPaths } from "../../../experiment/report_files.ts";
import type { Results } from "../../../report/pairs/types.ts";
import { makeFolder } from "../../../system/files.ts";
import { filesOfRun, readRunDirectory } from "../run_directory.ts";
import { formatCountsForFigs } from "./counts.ts";
import { checkLabels, judgeRuns, noteUnjudgedCases, type RunsOptions } from "./judging.ts";

export type FigsFormat = "html" | "pdf" | "docx";

export interface FigsOptions extends RunsOptions {
  format: FigsFormat;
  /** The folder for the report. */
  output: string;
  /** What else to write. */
  reports?: ReportPaths;
}

/** Makes `folder`, and gives the paths of the reports in it. */
export function prepareFigs(folder: string, formats: readonly FigsFormat[]): ReportPaths {
  makeFolder(folder);
  const stem = `${folder.replace(/\/+$/, "")}/figs`;
  return Object.fromEntries(formats.map((format) => [format, `${stem}.${format}`]));
}

/** The directories' names, or their whole paths where the names would not tell them apart. */
function defaultLabels(runs: readonly string[]): readonly string[] {
  const names = runs.map((run) => run.split("/").findLast((part) => /[^.]/.test(part)) ?? run);
  return new Set(names).size === names.length ? names : runs;
}

function formatAll({ comparisons }: Results): string {
  if (comparisons.length === 0) return "ncompare: 0\n";
  return comparisons.map((comparison) => joinLines(formatCountsForFigs(comparison, comparisons.length > 1))).join("\n");
}

/** Prints the counts of each comparison, and writes the report. */
export async function reportRuns(options: FigsOptions): Promise<void> {
  const { runs, labels = [] } = options;
  checkLabels(options);
  const names = defaultLabels(runs);
  const sets = runs.map((run, index) => readRunDirectory(run, labels[index] ?? names[index]));
  const findings = judgeRuns(sets, options);
  noteUnjudgedCases(findings.results.comparisons);
  const reports = { ...options.reports, ...prepareFigs(options.output, [options.format]) };
  await checkReports(reports, runs.flatMap(filesOfRun));
  await publish({ ...withoutGate(findings), text: () => formatAll(findings.results) }, reports);
}
