import type { History } from "../compare/trend/history.ts";
import { followAndCheckDates, followHistory } from "../compare/trend/trend.ts";
import type { TrendSettings } from "../compare/trend/types.ts";
import { UserError } from "../core/errors.ts";
import { printable } from "../core/text.ts";
import { joinWords } from "../core/words.ts";
import { publish } from "../experiment/publish.ts";
import { checkReports, type ReportPaths } from "../experiment/report_files.ts";
import { findSource, pathsMatching } from "../experiment/result_files.ts";
import type { Findings } from "../report/findings.ts";
import { statusOf } from "../report/no_answer.ts";
import { formatTerminal } from "../report/terminal.ts";
import { SUBJECTS } from "../subjects/readers.ts";
import { inputName, statOf } from "../system/files.ts";
import { typable, wordsToStart } from "../system/invocation.ts";
import { note } from "../system/terminal.ts";
import { inNumberOrder } from "./order.ts";
import { type HistoryOptions, type HistoryRead, readHistory } from "./reading.ts";
import { blocksOfTrend } from "./report/blocks.ts";
import { nextStepsOfTrend } from "./report/holdups.ts";

export interface TrendRequest {
  /** What names each set, oldest first. */
  paths: readonly string[];
  history: HistoryOptions;
  judging: TrendSettings;
  reports: ReportPaths;
}

function singleSetError(path: string): UserError {
  const cause = `${inputName(path)} is one set of results. Give a set for each night or commit`;
  if (path === "-" || !statOf(path)?.isDirectory) return new UserError(`${cause}.`);
  const folder = joinWords([path.replace(/\/+$/, "")]);
  return new UserError(`${cause}. If this folder holds them, run \`${typable("trend")} ${folder}/*\`.`);
}

function refuseUnrelated({ series }: History): void {
  if (series.some(({ figures }) => figures.length > 1)) return;
  throw new UserError("Nothing to follow: no case has a figure in two sets. Run the same cases each time.");
}

function judgeHistory({ history, newest, warnings }: HistoryRead, request: TrendRequest): Findings {
  refuseUnrelated(history);
  const follow = request.history.order === undefined ? followAndCheckDates : followHistory;
  const found = follow(history, request.judging);
  const trend = { ...found, warnings: [...found.warnings, ...warnings], launcher: wordsToStart("trend").slice(0, -1) };
  const { overall } = trend;
  return {
    status: statusOf({ fails: overall === "slower" || overall === "failed", isOpen: overall === "no-answer" }),
    holdups: nextStepsOfTrend(trend),
    warnings: trend.warnings,
    sets: [newest],
    text: (colour) => formatTerminal(blocksOfTrend(trend, "terminal"), colour),
    content: async () => (await import("./report/content.ts")).contentOfTrend(trend, newest),
  };
}

/** Reads the sets, prints what changed and writes the reports. Gives the exit status. */
export async function followTrend(request: TrendRequest): Promise<number> {
  const { paths: written, history, reports } = request;
  // In wavekit.yaml no shell expands a pattern. Beside others, it names the rounds of one set.
  const given = written.length === 1 && written[0]?.includes("*") ? pathsMatching(written[0]) : written;
  if (given.length < 2) throw singleSetError(given[0] ?? "");
  const paths = history.order === undefined ? inNumberOrder(given) : given;
  if (paths.some((path, index) => path !== given[index])) {
    note(printable(`Taking the sets in the order of their numbers, up to ${paths.at(-1)}. --order given keeps yours.`));
  }
  const sources = paths.map((path) => findSource(path, SUBJECTS));
  await checkReports(reports, sources.flatMap(({ files }) => files));
  return await publish(judgeHistory(await readHistory(sources, history), request), reports);
}
