// A ranking is a sweep over variants, in which each also gets its verdict against the baseline.
import { alignCases } from "../compare/tuning.ts";
import { distinct } from "../core/collections.ts";
import type { ResultSet } from "../core/result_set.ts";
import type { SweepSide } from "../core/sweep/sweep.ts";
import { type Gate, judgePairs } from "../experiment/judge_pairs.ts";
import type { SweepFindings } from "../experiment/judge_sweep.ts";
import type { Findings } from "../report/findings.ts";
import { AUTO_ROUNDS_ADVICE } from "../report/pairs/advice.ts";
import { formatRanking } from "./ranking_table.ts";

/** A set for every side. One that was never timed has failed at each case of the others. */
function setsOfSides(sides: readonly SweepSide[], timed: readonly ResultSet[]): ResultSet[] {
  const [model = { source: "", kind: "other", unit: "ms", cases: [] } as const] = timed;
  const models = alignCases(timed.map(({ cases }) => cases)).flatMap((results) => results.slice(0, 1));
  const cases = models.length > 0 ? models : [{ name: "", observations: [], failures: [] }];
  return sides.map(({ name, failure }) => {
    const set = timed.find(({ label }) => label === name);
    const failures = failure ? [{ status: "failed" as const, ...failure }] : [];
    return set ?? { ...model, label: name, cases: cases.map((item) => ({ ...item, observations: [], failures })) };
  });
}

function hasSoundCase({ cases }: ResultSet): boolean {
  return cases.some(({ observations, failures }) => observations.length > 0 && failures.length === 0);
}

export interface RankingOptions {
  /** Of the variants that were timed. */
  sets: readonly ResultSet[];
  gate: Gate;
  /** The title of the figures' column. */
  figure: string;
}

/**
 * The sweep says who wins, and gives the status. The reports compare the variants with the baseline, or if that failed,
 * with the first variant that did not.
 */
export function asRanking(
  { tuning, status, unfinished }: SweepFindings,
  { sets, gate, figure }: RankingOptions,
): Findings {
  const all = setsOfSides(tuning.sides, sets);
  const compare = { ...gate.compare, moreRounds: AUTO_ROUNDS_ADVICE };
  const { results, warnings, content } = judgePairs(distinct([all.find(hasSoundCase), ...all]), { compare });
  const text = (): string => formatRanking(tuning, results.comparisons, figure);
  return { status, unfinished, warnings, text, keepsText: true, content };
}
