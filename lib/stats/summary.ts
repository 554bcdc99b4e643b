import { sum } from "../core/numbers.ts";

/** How a list of values is reduced to one. */
export type Measure = "median" | "mean";

/** Up to this length, sorting by insertion is quicker than making a typed array. */
const SHORT_LIST = 32;

/** A copy in rising order. NaN sorts last. */
export function sorted(values: readonly number[]): number[] | Float64Array {
  if (values.length > SHORT_LIST) return new Float64Array(values).sort();
  const order = values.slice();
  for (let i = 1; i < order.length; i++) {
    const value = order[i]!;
    let place = i;
    for (; place > 0 && (order[place - 1]! > value || Number.isNaN(order[place - 1])); place--) {
      order[place] = order[place - 1]!;
    }
    order[place] = value;
  }
  return order;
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
  const order = values.length > 2 ? sorted(values) : values;
  return (order[(order.length - 1) >> 1]! + order[order.length >> 1]!) / 2;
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
  const origin = values[0] ?? 0;
  const centre = values.reduce((total, value) => total + (value - origin), 0) / values.length;
  const squares = values.reduce((total, value) => total + (value - origin - centre) ** 2, 0);
  return squares / Math.max(1, values.length - 1);
}

export function centreOf(values: readonly number[], measure: Measure): number {
  return measure === "mean" ? mean(values) : median(values);
}
