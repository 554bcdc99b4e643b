import { compareSets } from "../../compare/compare.ts";
import type { CompareOptions } from "../../compare/types.ts";
import type { ResultSet } from "../../core/result_set.ts";
import { joinLines } from "../../core/text.ts";
import { formatTerminal } from "../../report/terminal.ts";
import { printText, stdoutHasColour } from "../../system/terminal.ts";
import { warnOfDoubts } from "../judging.ts";
import { reportsToStdout, writeReports } from "../reporting.ts";
import type { BatchFlags } from "./command.ts";
import type { Figures } from "./figures.ts";
import type { BatchCase } from "./jobs.ts";
import { formatRanking } from "./ranking.ts";
import { formatVersus } from "./versus.ts";

export interface Finished {
  cases: readonly BatchCase[];
  figures: readonly Figures[];
  sets: readonly ResultSet[];
  compareOptions: CompareOptions;
}

/** Prints the rankings and any verdicts, and writes the reports. Says whether a verdict is `slower`. */
export async function summarise(
  { cases, figures, sets, compareOptions }: Finished,
  flags: BatchFlags,
): Promise<boolean> {
  const { top, measure } = flags;
  const versus = flags.ck !== undefined;
  const comparisons = sets.slice(1).map((set) => compareSets(sets[0]!, set, compareOptions));
  const rankings = figures.filter(({ side }) => !side.converts).map((side) =>
    joinLines(formatRanking(cases, side, top))
  );
  const verdicts = comparisons.map((comparison) =>
    versus
      ? joinLines(formatVersus(cases, [figures[0]!, figures[1]!], { comparison, top }))
      : formatTerminal(comparison, { colour: stdoutHasColour() })
  );
  if (!reportsToStdout(flags)) printText([...rankings, ...verdicts].join("\n"));
  if (!versus) warnOfDoubts(comparisons);
  await writeReports(comparisons, flags, { sets: comparisons.length > 0 ? [] : sets, measure });
  // That CK loses somewhere is an answer, not a regression.
  return !versus && comparisons.some(({ overall }) => overall === "slower");
}
