// Cuts a series into levels: stretches whose values differ only by noise.
import { sum } from "../core/numbers.ts";
import { studentTwoSided } from "./distributions.ts";
import { mean, sorted } from "./summary.ts";

/** The values from `start` up to, but without, `end`. */
export interface Level {
  start: number;
  end: number;
  mean: number;
  /** The sum of the squared distances from the mean. */
  squares: number;
}

/** The standard deviation within levels, and its degrees of freedom. */
export interface Noise {
  deviation: number;
  freedom: number;
}

// Figures that repeat exactly were rounded, so their noise is small but not zero.
const LEAST_DEVIATION = 1e-5;
// The median distance between two draws from a normal distribution, in standard deviations.
const MEDIAN_DISTANCE = 0.954;

export function lengthOf({ start, end }: Level): number {
  return end - start;
}

export function levelOf(values: readonly number[], start: number, end: number): Level {
  const own = values.slice(start, end);
  const centre = mean(own);
  return { start, end, mean: centre, squares: sum(own.map((value) => (value - centre) ** 2)) };
}

/** Each item with the one after it. */
export function neighbours<T>(items: readonly T[]): [T, T][] {
  return items.slice(1).map((item, index) => [items[index] as T, item]);
}

/** A first guess at the noise, from the distances between neighbours, which a few steps or outliers hardly move. */
export function roughDeviation(values: readonly number[]): number {
  const distances = sorted(neighbours(values).map(([first, second]) => Math.abs(second - first)));
  const lowerMedian = distances[(distances.length - 1) >> 1] ?? 0;
  return Math.max(LEAST_DEVIATION, lowerMedian / MEDIAN_DISTANCE);
}

/**
 * The levels with the least sum of squares plus `penalty` for each (optimal partitioning: Jackson and others, 2005).
 * Unlike a search for the one best split, it sees a step that is followed by a step back.
 */
export function bestLevels(values: readonly number[], penalty: number): Level[] {
  // For each `end`: the least cost of the values before it, and where their last level then starts.
  const costs = new Float64Array(values.length + 1);
  const starts = new Int32Array(values.length + 1);
  for (let end = 1; end <= values.length; end++) {
    const origin = values[end - 1] ?? 0;
    let total = 0;
    let totalOfSquares = 0;
    let best = Infinity;
    for (let start = end - 1; start >= 0; start--) {
      const value = (values[start] ?? 0) - origin;
      total += value;
      totalOfSquares += value * value;
      const cost = (costs[start] ?? 0) + totalOfSquares - total * total / (end - start);
      if (cost >= best) continue;
      best = cost;
      starts[end] = start;
    }
    costs[end] = best + penalty;
  }
  const levels: Level[] = [];
  for (let end = values.length; end > 0; end = starts[end] ?? 0) levels.push(levelOf(values, starts[end] ?? 0, end));
  return levels.reverse();
}

export function noiseOf(levels: readonly Level[]): Noise {
  const freedom = sum(levels.map(lengthOf)) - levels.length;
  const variance = sum(levels.map(({ squares }) => squares)) / Math.max(1, freedom);
  return { deviation: Math.max(LEAST_DEVIATION, Math.sqrt(variance)), freedom };
}

/** The distance between two means, in units that make distances of long and short levels comparable. */
export function contrast(first: Level, second: Level): number {
  return Math.abs(second.mean - first.mean) / Math.sqrt(1 / lengthOf(first) + 1 / lengthOf(second));
}

/** The two-sided p-value of Student's t test between two levels. */
export function pOfStep(first: Level, second: Level, { deviation, freedom }: Noise): number {
  return freedom < 1 ? 1 : studentTwoSided(contrast(first, second) / deviation, freedom);
}

function joined(first: Level, second: Level): Level {
  const start = first.start;
  const end = second.end;
  const centre = first.mean + (second.mean - first.mean) * lengthOf(second) / (end - start);
  return { start, end, mean: centre, squares: first.squares + second.squares + contrast(first, second) ** 2 };
}

/** Joins the two neighbours of least `distance`, again and again, until `staysApart` holds for them. */
export function joinLevels(
  levels: readonly Level[],
  distance: (first: Level, second: Level) => number,
  staysApart: (first: Level, second: Level, all: readonly Level[]) => boolean,
): Level[] {
  const left = [...levels];
  while (left.length > 1) {
    const [first, second] = neighbours(left).reduce((best, pair) =>
      distance(...pair) < distance(...best) ? pair : best
    );
    if (staysApart(first, second, left)) break;
    left.splice(left.indexOf(first), 2, joined(first, second));
  }
  return left;
}
