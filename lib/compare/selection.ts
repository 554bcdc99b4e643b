// The first stage of a race: which sides are plainly behind the leader. This only saves time, and is no verdict.
import { trimmedMean } from "../stats/shift.ts";
import { median, sorted } from "../stats/summary.ts";
import { BEYOND_NOISE, LEAST_NOISE, TRIM } from "./limits.ts";

/** Any one process can be disturbed, so no side is behind on fewer than this many. */
export const FEWEST_PROCESSES = 2;

/** A side is plainly behind by this many standard errors. */
const BEHIND_ERRORS = 2.5;

/** With fewer steps from round to round, noise of two levels can stay unseen, and that of real GPUs stands in. */
const ENOUGH_STEPS = 8;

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

/** A side's costs so far. Of two middle ones, `best` is the better and `worst` the other. */
interface Score {
  side: number;
  count: number;
  best: number;
  worst: number;
}

/** How far the sides moved between rounds. What they all moved by is drift, and is left out. */
function stepsOf(entries: readonly SideCosts[], rounds: number): number[] {
  const sizes: number[] = [];
  for (let round = 1; round < rounds; round++) {
    const steps = entries
      .map(({ costs }) => (costs.get(round) ?? NaN) - (costs.get(round - 1) ?? NaN))
      .filter((step) => !Number.isNaN(step));
    // A few sides cannot tell drift from their own noise.
    const drift = steps.length >= 5 ? median(steps) : 0;
    for (const step of steps) sizes.push(Math.abs(step - drift));
  }
  return sizes;
}

function scoreOf({ side, costs }: SideCosts, rounds: number): Score[] {
  const own = sorted([...costs].filter(([round]) => round < rounds).map(([, cost]) => cost));
  const best = own[(own.length - 1) >> 1];
  const worst = own[own.length >> 1];
  return best === undefined || worst === undefined ? [] : [{ side, count: own.length, best, worst }];
}

/**
 * Ranks the sides by their first `rounds` rounds. A side that was left behind comes back if the noise turns out to be
 * larger than it seemed. One within `threshold` of the leader is never behind. The best leads, unless `leader` does.
 */
export function fieldAfter(
  entries: readonly SideCosts[],
  rounds: number,
  { threshold, leader }: { threshold: number; leader?: number },
): Field {
  const scores = entries.flatMap((entry) => scoreOf(entry, rounds));
  scores.sort((a, b) => a.best + a.worst - (b.best + b.worst));
  const first = scores.find(({ side }) => side === leader) ?? scores[0];
  if (!first) return { order: [], contenders: [] };

  const steps = stepsOf(entries, rounds);
  const noise = Math.max(LEAST_NOISE, DEVIATION_PER_STEP * (trimmedMean(steps, TRIM) || 0));
  const leastDoubt = steps.length < ENOUGH_STEPS ? Math.log(BEYOND_NOISE.factor) : 0;
  const contenders = scores.filter(({ count, best }) => {
    if (Math.min(count, first.count) < FEWEST_PROCESSES) return true;
    const doubt = Math.max(leastDoubt, BEHIND_ERRORS * noise * Math.sqrt(1 / count + 1 / first.count));
    // Neither one bad process of this side nor one lucky process of the leader puts it out.
    return best - first.worst <= doubt + Math.log1p(threshold);
  });
  return { order: scores.map(({ side }) => side), contenders: contenders.map(({ side }) => side) };
}
