// The schedule's rules for runs that look for the best side, and not only for changes against the reference.
import { raceCase } from "../compare/racing.ts";
import { seriesOf, settleCase, type SettleContext } from "../compare/stopping.ts";
import { alignCases, casesSharing } from "../compare/tuning.ts";
import type { CaseResult } from "../core/result_set.ts";
import { median } from "../stats/summary.ts";

/** A case that needs another round, and the sides that must run in it, by their index. */
export interface OpenCase {
  id: string;
  sides: readonly number[];
}

/** In a race, a side stops for a case once it is plainly behind. `sides` holds each side's cases after `rounds` rounds. */
export function findRacing(
  sides: readonly (readonly CaseResult[])[],
  { rule, comparisons, higherIsBetter, rounds }: SettleContext & { rounds: number },
): OpenCase[] {
  const context = { rule, cases: casesSharing(comparisons, sides.length), rounds, higherIsBetter, baseline: 0 };
  return alignCases(sides).flatMap((results) => {
    const { running } = raceCase(results, context);
    return running.length > 0 ? { id: results[0]?.id ?? "", sides: running } : [];
  });
}

/** In a ranking, the leader of a case goes on until it has a verdict against every other side that has not failed. */
export function findUnranked(sides: readonly (readonly CaseResult[])[], context: SettleContext): OpenCase[] {
  return alignCases(sides).flatMap((results) => {
    const sound = results.map((result, side) => ({ result, side }))
      .filter(({ result }) => result.observations.length > 0 && result.failures.length === 0)
      .map((entry) => ({ ...entry, centre: median(seriesOf(entry.result, context.rule).values) }));
    const higherIsBetter = sound[0]?.result.higherIsBetter ?? context.higherIsBetter;
    const [leader, ...others] = sound.sort((a, b) => higherIsBetter ? b.centre - a.centre : a.centre - b.centre);
    if (!leader) return [];
    const open = others.filter(({ result }) => settleCase(result, leader.result, context).verdict === "inconclusive");
    return open.length > 0 ? { id: leader.result.id ?? "", sides: [leader, ...open].map(({ side }) => side) } : [];
  });
}
