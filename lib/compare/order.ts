// The one order of "worst first", for cases and for whole comparisons.
import { distinct } from "../core/collections.ts";
import type { ResultSet } from "../core/result_set.ts";
import type { CaseComparison, Comparison, Verdict } from "./types.ts";

/** Every verdict, worst first. */
export const VERDICTS: readonly Verdict[] = [
  "failed",
  "slower",
  "inconclusive",
  "faster",
  "same",
  "skipped",
  "unmatched",
];

/** Every overall verdict, worst first. `slower` leads, because it also stands for "slower, and now fails". */
const OVERALL_VERDICTS: readonly Comparison["overall"][] = [
  "slower",
  "failed",
  "empty",
  "no-answer",
  "inconclusive",
  "faster",
  "same",
];

/** Whether a case got one of the four verdicts on a change. */
export function isJudged({ verdict }: CaseComparison): boolean {
  return verdict !== "failed" && verdict !== "skipped" && verdict !== "unmatched";
}

function rankOf({ verdict, nowFails }: CaseComparison): number {
  // A failure that is not the change's doing comes after the judged cases.
  if (verdict === "failed" && !nowFails) return VERDICTS.indexOf("skipped") - 0.5;
  return VERDICTS.indexOf(verdict);
}

/** For sorting cases: by verdict, then those that hold up the answer, then the largest loss or gain first. */
function byWorstFirst(a: CaseComparison, b: CaseComparison): number {
  const byHoldup = Number(b.holdup !== undefined) - Number(a.holdup !== undefined);
  const bySpeedup = (a.speedup ?? 1) - (b.speedup ?? 1);
  return rankOf(a) - rankOf(b) || byHoldup || (a.verdict === "faster" ? -bySpeedup : bySpeedup);
}

/** The sets of some comparisons, each once. */
export function setsOf(comparisons: readonly Comparison[]): ResultSet[] {
  return distinct(comparisons.flatMap(({ reference, candidate }) => [reference, candidate]));
}

/** Orders cases for a reader. */
export function worstFirst(cases: readonly CaseComparison[]): CaseComparison[] {
  return [...cases].sort(byWorstFirst);
}

/** The comparison that a reader must hear of first. */
export function worstOf(comparisons: readonly Comparison[]): Comparison | undefined {
  const rank = ({ overall }: Comparison): number => OVERALL_VERDICTS.indexOf(overall);
  return [...comparisons].sort((a, b) => rank(a) - rank(b))[0];
}
