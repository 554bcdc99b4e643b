// The schedule's rules for runs that look for the best side, and not only for changes against the reference.
import { raceCase } from "../compare/racing.ts";
import type { SettleContext } from "../compare/stopping.ts";
import { alignCases, casesSharing } from "../compare/tuning.ts";
import type { CaseResult } from "../core/result_set.ts";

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
