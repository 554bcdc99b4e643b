// The steps of `conclude` that need no report. They stand apart so that a script that writes none starts sooner.
import { compareAll } from "../compare/compare.ts";
import type { StricterGate } from "../compare/gate.ts";
import type { CompareOptions, Comparison } from "../compare/types.ts";
import type { ResultSet } from "../core/result_set.ts";
import { printable } from "../core/text.ts";
import { note, warn } from "../system/terminal.ts";
import { baselineStatusOf, describeCaught, exitStatusOf } from "./exit_status.ts";
import type { ReportPaths } from "./report_files.ts";
import { filterSets, labelSets } from "./selection.ts";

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
  /** The text for stdout, in place of `formatFindings`. It is not printed when a report goes there. */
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

/** Says each reason for doubt once, on stderr. */
export function warnOfDoubts(doubted: readonly (Comparison | ResultSet)[]): void {
  for (const warning of new Set(doubted.flatMap(({ warnings = [] }) => warnings))) warn(printable(warning));
}

/** 1 if a case is slower or now fails, or without comparisons if a process failed. Throws if nothing could be judged. */
export function statusOf({ sets, comparisons }: Findings, { failOn = [] }: ConcludeOptions = {}): number {
  if (comparisons.length === 0) return baselineStatusOf(sets);
  const status = exitStatusOf(comparisons, failOn);
  for (const line of describeCaught(comparisons, failOn)) note(line);
  return status;
}
