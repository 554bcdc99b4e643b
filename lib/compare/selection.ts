// The first stage of a race: which sides are plainly behind the leader. This only saves time, and is no verdict.
import { trimmedMean } from "../stats/shift.ts";
import { median, sorted } from "../stats/summary.ts";
import { LEAST_NOISE, TRIM } from "./limits.ts";

/** After one round the noise is unknown, and a side is plainly behind if it takes this many times as long. */
const BEHIND_AT_ONCE = 1.5;
/** Later it is plainly behind by this many standard errors. */
const BEHIND_ERRORS = 2.5;
/** For normal noise, the deviation of one value over the mean size of a difference of two, trimmed by a tenth. */
const DEVIATION_PER_STEP = 0.96;

/** One side's figures so far. */
export interface SideCosts {
  side: number;
  /** For each round that it ran: the logarithm of its figure, turned so that lower is better. */
  costs: ReadonlyMap<number, number>;
}

/** The sides after some rounds. */
export interface Field {
  /** Every side with a figure, best first. */
  order: readonly number[];
  /** Those that are not plainly behind, best first. */
  contenders: readonly number[];
}

/** The noise of one process, from how the sides moved between rounds. What they all moved by is drift, not noise. */
function noiseOf(entries: readonly SideCosts[], rounds: number): number | undefined {
  const sizes: number[] = [];
  for (let round = 1; round < rounds; round++) {
    const steps = entries
      .map(({ costs }) => (costs.get(round) ?? NaN) - (costs.get(round - 1) ?? NaN))
      .filter((step) => !Number.isNaN(step));
    // A few sides cannot tell drift from their own noise.
    const drift = steps.length >= 5 ? median(steps) : 0;
    for (const step of steps) sizes.push(Math.abs(step - drift));
  }
  return sizes.length > 0 ? Math.max(LEAST_NOISE, DEVIATION_PER_STEP * trimmedMean(sizes, TRIM)) : undefined;
}

/**
 * Ranks the sides by their first `rounds` rounds. A side that was left behind comes back if the noise turns out to be
 * larger than it seemed. One within `threshold` of the leader is never behind.
 */
export function fieldAfter(entries: readonly SideCosts[], rounds: number, threshold: number): Field {
  const scores = entries.flatMap(({ side, costs }) => {
    const own = [...costs].filter(([round]) => round < rounds).map(([, cost]) => cost);
    // Of two middle figures the better is taken, so that one disturbed process does not put a side out.
    const hopeful = sorted(own)[(own.length - 1) >> 1];
    return hopeful === undefined ? [] : [{ side, count: own.length, centre: median(own), hopeful }];
  }).sort((a, b) => a.centre - b.centre);
  const [leader] = scores;
  if (!leader) return { order: [], contenders: [] };
  const noise = noiseOf(entries, rounds);
  const contenders = scores.filter(({ count, hopeful }) => {
    const doubt = noise === undefined
      ? Math.log(BEHIND_AT_ONCE)
      : BEHIND_ERRORS * noise * Math.sqrt(1 / count + 1 / leader.count);
    return hopeful - leader.centre <= doubt + Math.log1p(threshold);
  });
  return { order: scores.map(({ side }) => side), contenders: contenders.map(({ side }) => side) };
}
