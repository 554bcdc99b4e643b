// The rule of a bisection's step: which of two ends a commit resembles. It may look after every round.
import type { CaseResult } from "../../core/result_set.ts";
import type { StoppingRule } from "../../core/stopping_rule.ts";
import { sequentialInterval, Tally } from "../../stats/sequential.ts";
import { trimmedMeanOfSorted } from "../../stats/shift.ts";
import { TRIM } from "../limits.ts";
import { seriesOf } from "../stopping.ts";

/** Fewer rounds that agree say little about a program that settles at one of two speeds. */
const FEWEST_ROUNDS = 5;

/** One case on the good end, on a commit between the ends, and on the bad end. */
export type Trio = readonly [good: CaseResult, commit: CaseResult, bad: CaseResult];

export type Likeness =
  | { verdict: "undecided"; rounds: number }
  | {
    verdict: "good" | "bad";
    rounds: number;
    /** Where the commit lies on the way from the good end, 0, to the bad end, 1. */
    position: number;
    /** Whether the bad end's figure was the higher one. */
    rises: boolean;
  };

/** A case without the figures of processes that went on to fail. */
export function withoutFailedRounds(result: CaseResult): CaseResult {
  const failed = new Set(result.failures.map(({ round }) => round));
  return { ...result, observations: result.observations.filter(({ round }) => !failed.has(round)) };
}

function logsByRound(result: CaseResult, rule: StoppingRule): Map<number | undefined, number> {
  const { positions, values } = seriesOf(withoutFailedRounds(result), rule);
  return new Map(values.map((value, i) => [positions[i]?.round, Math.log(value)]));
}

/** 1 or -1 once the values plainly lie to one side of 0. Until then, 0. */
function settledSign(tally: Tally, { significance }: StoppingRule): number {
  const { low, high } = sequentialInterval(tally, significance);
  return low > 0 ? 1 : high < 0 ? -1 : 0;
}

/**
 * Walks the rounds that all three have, up to the first verdict. The ends must differ in these very rounds, and the
 * commit must lie plainly to one side of their middle, or plainly between them. Then it goes with the nearer.
 */
export function likenessOf([good, commit, bad]: Trio, rule: StoppingRule): Likeness {
  const ofGood = logsByRound(good, rule);
  const ofBad = logsByRound(bad, rule);
  const gap = new Tally();
  const fromMiddle = new Tally();
  const fromGood = new Tally();
  const toBad = new Tally();
  for (const [round, own] of logsByRound(commit, rule)) {
    const start = ofGood.get(round);
    const end = ofBad.get(round);
    if (start === undefined || end === undefined) continue;
    gap.add(end - start);
    fromMiddle.add(own - (start + end) / 2);
    fromGood.add(own - start);
    toBad.add(end - own);

    const rounds = gap.values.length;
    const sign = settledSign(gap, rule);
    if (rounds < FEWEST_ROUNDS || sign === 0) continue;
    const side = sign * settledSign(fromMiddle, rule);
    const isBetween = settledSign(fromGood, rule) === sign && settledSign(toBad, rule) === sign;
    if (side === 0 && !isBetween) continue;
    const position = 0.5 + trimmedMeanOfSorted(fromMiddle.values, TRIM) / trimmedMeanOfSorted(gap.values, TRIM);
    const isBad = side === 0 ? position >= 0.5 : side > 0;
    return { verdict: isBad ? "bad" : "good", rounds, position, rises: sign > 0 };
  }
  return { verdict: "undecided", rounds: gap.values.length };
}
