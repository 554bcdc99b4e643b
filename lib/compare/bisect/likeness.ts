// The rule of a bisection's step: which of two ends a commit resembles. It may look after every round.
import type { CaseResult } from "../../core/result_set.ts";
import type { StoppingRule } from "../../core/stopping_rule.ts";
import { sequentialInterval, Tally } from "../../stats/sequential.ts";
import { trimmedMeanOfSorted } from "../../stats/shift.ts";
import { TRIM } from "../limits.ts";
import { blurOf } from "../precision.ts";
import { seriesOf } from "../stopping.ts";

/** Fewer rounds that agree say little about a program that settles at one of two speeds. */
const FEWEST_ROUNDS = 5;

/** One case on the good end, on a commit between the ends, and on the bad end. */
export type Trio = readonly [good: CaseResult, commit: CaseResult, bad: CaseResult];

export type Likeness =
  | {
    verdict: "undecided";
    rounds: number;
    /** The figures have too few digits to tell, in any number of rounds. */
    isCoarse?: boolean;
  }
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

/** A difference of logarithms, round by round, and how much of it the rounding of the printed figures could explain. */
interface Difference {
  tally: Tally;
  blur: number;
}

/** 1 or -1 once the values plainly lie to one side of 0, whatever the rounding. Until then, 0. */
function settledSign({ tally, blur }: Difference, { significance }: StoppingRule): number {
  const { low, high } = sequentialInterval(tally, significance);
  return low > blur ? 1 : high < -blur ? -1 : 0;
}

/** Whether the values plainly lie within the rounding, so that no further round will give them a sign. */
function isLost({ tally, blur }: Difference, { significance }: StoppingRule): boolean {
  if (blur === 0) return false;
  const { low, high } = sequentialInterval(tally, significance);
  return Math.max(-low, high) <= blur;
}

/**
 * Walks the rounds that all three have, up to the first verdict. The ends must differ in these very rounds, and the
 * commit must lie plainly to one side of their middle, or plainly between them. Then it goes with the nearer, if
 * the ends differ from each other, and the commit from the farther, by more than the rounding of printed figures.
 */
export function likenessOf([good, commit, bad]: Trio, rule: StoppingRule): Likeness {
  const ofGood = logsByRound(good, rule);
  const ofBad = logsByRound(bad, rule);
  const gap = { tally: new Tally(), blur: blurOf(good, bad) };
  const fromMiddle = { tally: new Tally(), blur: 0 };
  const fromGood = { tally: new Tally(), blur: blurOf(good, commit) };
  const toBad = { tally: new Tally(), blur: blurOf(commit, bad) };
  for (const [round, own] of logsByRound(commit, rule)) {
    const start = ofGood.get(round);
    const end = ofBad.get(round);
    if (start === undefined || end === undefined) continue;
    gap.tally.add(end - start);
    fromMiddle.tally.add(own - (start + end) / 2);
    fromGood.tally.add(own - start);
    toBad.tally.add(end - own);

    const rounds = gap.tally.values.length;
    const sign = settledSign(gap, rule);
    if (rounds < FEWEST_ROUNDS || sign === 0) continue;
    const side = sign * settledSign(fromMiddle, rule);
    const isBetween = settledSign(fromGood, rule) === sign && settledSign(toBad, rule) === sign;
    if (side === 0 && !isBetween) continue;
    const toFarEnd = side > 0 ? fromGood : toBad;
    if (toFarEnd.blur > 0 && settledSign(toFarEnd, rule) !== sign) continue;
    const position = 0.5 +
      trimmedMeanOfSorted(fromMiddle.tally.values, TRIM) / trimmedMeanOfSorted(gap.tally.values, TRIM);
    const isBad = side === 0 ? position >= 0.5 : side > 0;
    return { verdict: isBad ? "bad" : "good", rounds, position, rises: sign > 0 };
  }
  const rounds = gap.tally.values.length;
  const toFarEnd = fromMiddle.tally.mean * gap.tally.mean > 0 ? fromGood : toBad;
  const isCoarse = rounds >= FEWEST_ROUNDS && (isLost(gap, rule) || isLost(toFarEnd, rule));
  return isCoarse ? { verdict: "undecided", rounds, isCoarse } : { verdict: "undecided", rounds };
}
