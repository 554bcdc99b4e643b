import type { History } from "../compare/trend/history.ts";
import { followHistory } from "../compare/trend/trend.ts";
import type { Trend, TrendSettings } from "../compare/trend/types.ts";
import { UserError } from "../core/errors.ts";
import { printable } from "../core/text.ts";
import { joinWords } from "../core/words.ts";
import { checkConclusion } from "../experiment/conclude.ts";
import { type ReportPaths, reportsToStdout, writeReport, writeReportFiles } from "../experiment/report_files.ts";
import { filesOf, findSource } from "../experiment/result_files.ts";
import { inputName, statOf } from "../system/files.ts";
import { typable, wordsToStart } from "../system/invocation.ts";
import { printText, stdoutHasColour, warn } from "../system/terminal.ts";
import { type HistoryOptions, readHistory } from "./reading.ts";
import { formatTrendTerminal } from "./report/terminal.ts";

export interface TrendOptions extends HistoryOptions {
  settings: TrendSettings;
  reports: Pick<ReportPaths, "json" | "markdown" | "html" | "bencher" | "github-benchmark">;
}

function singleSetError(path: string): UserError {
  const cause = `${inputName(path)} is one set of results. Give a set for each night or commit`;
  if (path.includes("*")) return new UserError(`${cause}: leave the pattern unquoted.`);
  if (path === "-" || !statOf(path)?.isDirectory) return new UserError(`${cause}.`);
  const folder = joinWords([path.replace(/\/+$/, "")]);
  return new UserError(`${cause}. If this folder holds them, run \`${typable("trend")} ${folder}/*\`.`);
}

function refuseUnrelated({ series }: History): void {
  if (series.some(({ figures }) => figures.length > 1)) return;
  throw new UserError("Nothing to follow: no case has a figure in two sets. Run the same cases each time.");
}

async function writeTrendReports(trend: Trend, { json, markdown, html }: TrendOptions["reports"]): Promise<void> {
  if (json !== undefined) {
    const { formatTrendJson } = await import("./report/json.ts");
    writeReport(json, formatTrendJson(trend));
  }
  if (markdown !== undefined) {
    const { formatTrendMarkdown } = await import("./report/markdown.ts");
    writeReport(markdown, formatTrendMarkdown(trend));
  }
  if (html !== undefined) {
    const { formatTrendHtml } = await import("./report/page.ts");
    writeReport(html, formatTrendHtml(trend));
  }
}

/** Reads the sets, prints what changed and writes the reports. Gives the exit status. */
export async function followTrend(paths: readonly string[], options: TrendOptions): Promise<number> {
  const { settings, reports } = options;
  if (paths.length < 2) throw singleSetError(paths[0] ?? "");
  const sources = paths.map((path) => findSource(path));
  await checkConclusion({ reports }, { inputs: sources.flatMap(filesOf) });
  const { history, newest, warnings } = await readHistory(sources, options);
  refuseUnrelated(history);

  const found = followHistory(history, settings);
  const trend = { ...found, warnings: [...found.warnings, ...warnings], bisect: wordsToStart("bisect") };
  if (!reportsToStdout(reports)) printText(formatTrendTerminal(trend, { colour: stdoutHasColour() }));
  for (const warning of trend.warnings) warn(printable(warning));
  await writeTrendReports(trend, reports);
  // A dashboard keeps its own history, and wants only what is new.
  const dashboards = { bencher: reports.bencher, "github-benchmark": reports["github-benchmark"] };
  await writeReportFiles({ sets: [newest], comparisons: [] }, dashboards);
  return trend.overall === "slower" ? 1 : 0;
}
