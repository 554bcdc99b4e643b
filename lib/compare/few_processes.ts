// What noise can make of a few processes. If they settle at two levels, or the timer is coarse, they can split just as
// a change would, however well those of each side agree.
import { BEYOND_NOISE } from "./limits.ts";
import type { Testable } from "./types.ts";

/** A split that is likelier than this is no evidence, even in many cases, since those of a process share its level. */
const LIKELY_SPLIT = 0.01;

/** A spread within this factor of a gap could have made it. */
const NEARLY = 1.1;

function leastOf(values: readonly number[]): number {
  return values.reduce((least, value) => Math.min(least, value));
}

function mostOf(values: readonly number[]): number {
  return values.reduce((most, value) => Math.max(most, value));
}

/** The highest chance that noise of two levels puts one side's processes on the lower, and the other's on the upper. */
function chanceOfSplit(first: number, second: number): number {
  const share = first / (first + second);
  return share ** first * (1 - share) ** second;
}

/** The least two-sided p that so many processes can give a change that noise could make. */
export function leastPWithinNoise(first: number, second: number): number {
  const chance = chanceOfSplit(first, second);
  return chance > LIKELY_SPLIT ? 1 : 2 * chance;
}

/** The factor by which real noise is taken to move a case, where its own processes are too few to tell. */
export function assumedNoise({ reference, candidate, unit }: Testable): number {
  const shortest = Math.min(leastOf(reference.values), leastOf(candidate.values));
  return unit === "ms" && shortest < BEYOND_NOISE.shortMs ? BEYOND_NOISE.shortFactor : BEYOND_NOISE.factor;
}

/** Every value of one list is at least this many times every value of the other. At most 1 where they overlap. */
function gapBetween(a: readonly number[], b: readonly number[]): number {
  return Math.max(leastOf(a) / mostOf(b), leastOf(b) / mostOf(a));
}

/**
 * The cases whose sides lie further apart than noise can put them: that of the GPUs that were measured, and that which
 * these cases show within their sides.
 */
export function findBeyondNoise<Item extends Testable>(items: readonly Item[], significance: number): Set<Item> {
  const sides = items.flatMap(({ reference, candidate }) => [reference.values, candidate.values]);
  const spreads = sides.map((values) => mostOf(values) / leastOf(values));
  const wide = spreads.filter((spread) => spread * NEARLY >= BEYOND_NOISE.factor);
  function isBeyond(item: Item): boolean {
    const { reference, candidate } = item;
    const gap = gapBetween(reference.values, candidate.values);
    if (gap < assumedNoise(item)) return false;
    // A side spreads if either of two processes strays, so one strays at most about half as often.
    const strays = wide.filter((spread) => spread * NEARLY >= gap).length / sides.length / 2;
    const fewest = Math.min(reference.values.length, candidate.values.length);
    return items.length * strays ** fewest <= significance / 2;
  }
  return new Set(items.filter(isBeyond));
}
