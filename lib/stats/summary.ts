import { sum } from "../core/numbers.ts";

/** How a list of values is reduced to one. */
export type Measure = "median" | "mean";

export function sorted(values: ArrayLike<number>): Float64Array {
  return new Float64Array(values).sort();
}

function medianOfSorted(values: ArrayLike<number>): number {
  return (values[(values.length - 1) >> 1]! + values[values.length >> 1]!) / 2;
}

/**
 * The middle value, or the mean of the two middle ones.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * assert.equal(median([4, 1, 3, 2]), 2.5);
 * ```
 */
export function median(values: readonly number[]): number {
  return medianOfSorted(sorted(values));
}

/** The arithmetic mean. */
export function mean(values: readonly number[]): number {
  return sum(values) / values.length;
}

/** The geometric mean; 1 for no values. */
export function geometricMean(values: readonly number[]): number {
  return values.length === 0 ? 1 : Math.exp(mean(values.map(Math.log)));
}

/** The sample variance; 0 for a single value. */
export function variance(values: readonly number[]): number {
  // Shifting by a member makes the variance of constant values exactly 0.
  const shifted = values.map((value) => value - values[0]!);
  const centre = mean(shifted);
  return sum(shifted.map((value) => (value - centre) ** 2)) / Math.max(1, values.length - 1);
}

export function centreOf(values: readonly number[], measure: Measure): number {
  return measure === "mean" ? mean(values) : median(values);
}
