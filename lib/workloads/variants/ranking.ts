import { compareSets } from "../../compare/compare.ts";
import type { CaseComparison, CompareOptions, Comparison } from "../../compare/types.ts";
import type { Failure, ResultSet } from "../../core/result_set.ts";

export interface Standing {
  /** Holds one case. */
  set: ResultSet;
  /** In the set's unit. */
  figure: number;
  /** Against the reference; absent for the reference itself. */
  judged?: CaseComparison;
}

export interface Ranking {
  /** The baseline, or if that failed, the first variant that did not. */
  reference?: ResultSet;
  /** Those that never failed, best first. */
  standings: readonly Standing[];
  /** Those that cannot win, with the first reason. */
  failed: readonly { set: ResultSet; failure: Failure }[];
  /** The best against each of the others, in their order. */
  leads: readonly Comparison[];
  /** Those of the leads that show no gain. */
  ties: readonly Comparison[];
  /** The reference against each of the others. */
  comparisons: readonly Comparison[];
}

/** Ranks sets of one case each, the baseline first. */
export function rank(sets: readonly ResultSet[], options: CompareOptions = {}): Ranking {
  const failureOf = (set: ResultSet): Failure | undefined => set.cases[0]!.failures[0];
  const sound = sets.filter((set) => !failureOf(set));
  const [reference] = sound;
  const failed = sets.filter(failureOf).map((set) => ({ set, failure: failureOf(set)! }));
  if (!reference) return { standings: [], failed, leads: [], ties: [], comparisons: [] };

  const shared = (tests: number): CompareOptions => ({
    ...options,
    significance: (options.significance ?? 0.05) / (options.correction === "none" ? 1 : Math.max(tests, 1)),
  });
  const comparisons = sets.filter((set) => set !== reference)
    .map((set) => compareSets(reference, set, shared(sound.length - 1)));
  const standings = sound.map((set): Standing => {
    const judged = comparisons.find(({ candidate }) => candidate === set)?.cases[0];
    return { set, judged, figure: (judged ?? compareSets(set, set, options).cases[0]!).candidate!.centre! };
  }).sort((a, b) => reference.higherIsBetter ? b.figure - a.figure : a.figure - b.figure);
  // The data picked the leader, so any pair could have been the one that is tested.
  const pairs = sound.length * (sound.length - 1) / 2;
  const leads = standings.slice(1).map(({ set }) => compareSets(set, standings[0]!.set, shared(pairs)));
  const ties = leads.filter(({ overall }) => overall !== "faster");
  return { reference, standings, failed, leads, ties, comparisons };
}
