// How `post`, `test`, the report commands and `autoperf` compare run directories.
import { isJudged } from "../../../compare/order.ts";
import type { CompareOptions, Comparison } from "../../../compare/types.ts";
import type { ResultSet } from "../../../core/result_set.ts";
import { printable } from "../../../core/text.ts";
import { judgePairs, type PairFindings } from "../../../experiment/judge_pairs.ts";
import { checkLabelCount } from "../../../experiment/selection.ts";
import { note } from "../../../system/terminal.ts";
import { fftBlocks } from "../../report/blocks.ts";

/** Ends the warnings that ask for more rounds. */
export const MORE_ROUNDS = "Run both sides together with --rounds 10.";

/** Which run directories to compare, and how. */
export interface RunsOptions {
  /** The reference comes first. */
  runs: readonly string[];
  labels?: readonly string[];
  /** Cuts the runs into groups of this many, each led by its own reference. */
  groupSize?: number;
  compare: CompareOptions;
}

export function checkLabels({ labels = [], runs }: RunsOptions): void {
  checkLabelCount(labels, runs.length, "run");
}

/** With one process a case, these options decide as the original does. */
export function forRunDirectories(compare: CompareOptions): CompareOptions {
  return { ...compare, by: "auto", withinGroups: true, moreRounds: MORE_ROUNDS };
}

/** Compares each group of runs with its first. */
export function judgeRuns(
  sets: readonly ResultSet[],
  { compare, groupSize }: Pick<RunsOptions, "compare" | "groupSize">,
): PairFindings {
  return judgePairs(sets, { compare: forRunDirectories(compare) }, { groupSize, subjects: [fftBlocks] });
}

/** Names the cases that were not judged in full on stderr, since the original's output has no place for them. */
export function noteUnjudgedCases(comparisons: readonly Comparison[]): void {
  for (const item of comparisons.flatMap(({ cases }) => cases)) {
    if (!isJudged(item) || item.note !== undefined) note(printable(`${item.verdict}: ${item.name}: ${item.note}`));
  }
}
