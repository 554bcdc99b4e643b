// Intervals for the centre of a growing list, which hold however often they are looked at. Each test is a bet against
// a centre. By Ville's inequality, a fair bet ever multiplies its stake by 1 / alpha with a chance of at most alpha.
import { logGamma } from "./distributions.ts";
import type { Interval } from "./intervals.ts";

/** How alpha is shared between the t test, which is quick, and the sign test, which outliers cannot disturb. */
const SHARE = { t: 0.8, sign: 0.2 } as const;
/** The t test bets on effects of about 1 / sqrt(this) standard deviations. */
const PRECISION = 0.25;
const MAX_CACHED_LEVELS = 64;

/** The values so far, in the form that the tests need. */
export class Tally {
  /** In rising order. */
  readonly values: number[] = [];
  mean: number = 0;
  #squares: number = 0;

  add(value: number): void {
    const { values } = this;
    let place = values.length;
    for (; place > 0 && values[place - 1]! > value; place--) values[place] = values[place - 1]!;
    values[place] = value;
    const step = value - this.mean;
    this.mean += step / values.length;
    this.#squares += step * (value - this.mean);
  }

  /** The root mean square distance from the mean. */
  get deviation(): number {
    return Math.sqrt(this.#squares / this.values.length);
  }
}

/** The logarithm of what the scale-free mixture t test of Lai (1976) has won against a mean of 0. */
function tWinnings(count: number, mean: number, deviation: number): number {
  const weight = count + PRECISION;
  const growth = weight * (deviation ** 2 + mean ** 2) / (weight * deviation ** 2 + PRECISION * mean ** 2);
  return (count * Math.log(growth || 1) - Math.log(weight / PRECISION)) / 2;
}

/** How many deviations from the mean the t test rules a centre out. Infinite while there are too few values. */
export function tReach(count: number, alpha: number): number {
  const weight = count + PRECISION;
  const growth = (Math.sqrt(weight / PRECISION) / (alpha * SHARE.t)) ** (2 / count);
  const room = weight - growth * PRECISION;
  return room > 0 ? Math.sqrt((growth - 1) * weight / room) : Infinity;
}

/** The logarithm of what the sign test has won, with Jeffreys's prior, where only `few` values lie on one side. */
function signWinnings(count: number, few: number): number {
  const logBeta = logGamma(few + 0.5) + logGamma(count - few + 0.5) - logGamma(count + 1);
  return count * Math.LN2 + logBeta - Math.log(Math.PI);
}

/** How many values may lie beyond a centre that the sign test rules out. -1 while there are too few values. */
function signAllowance(count: number, alpha: number): number {
  const needed = -Math.log(alpha * SHARE.sign);
  let few = 0;
  while (2 * few < count && signWinnings(count, few) >= needed) few++;
  return few - 1;
}

interface Boundary {
  reach: number;
  allowance: number;
}

/** By alpha, then by count. A run asks for the same few again for every case after every round. */
const boundaries = new Map<number, Boundary[]>();

function boundaryOf(count: number, alpha: number): Boundary {
  let byCount = boundaries.get(alpha);
  if (!byCount) {
    if (boundaries.size >= MAX_CACHED_LEVELS) boundaries.clear();
    byCount = [];
    boundaries.set(alpha, byCount);
  }
  return byCount[count] ??= { reach: tReach(count, alpha), allowance: signAllowance(count, alpha) };
}

/** The fewest values with which an interval at this level has ends. */
export function fewestValues(alpha: number): number {
  let count = 2;
  while (tReach(count, alpha) === Infinity) count++;
  return count;
}

/**
 * The centres that neither test rules out. The chance that it ever misses the true centre, over all looks, is at most
 * `alpha` for independent normal values. Its ends are infinite while there are too few values.
 */
export function sequentialInterval(tally: Tally, alpha: number): Interval {
  const { values, mean, deviation } = tally;
  const { reach, allowance } = boundaryOf(values.length, alpha);
  const margin = reach === Infinity ? Infinity : reach * deviation;
  const signLow = values[allowance] ?? -Infinity;
  const signHigh = values[values.length - 1 - allowance] ?? Infinity;
  const low = Math.max(mean - margin, signLow);
  const high = Math.min(mean + margin, signHigh);
  if (low <= high) return { low, high };
  // The mean and the median plainly differ, so the interval takes in both.
  return { low: Math.min(mean - margin, signLow), high: Math.max(mean + margin, signHigh) };
}

/** The least alpha at which one of the tests rules out a centre of 0. */
export function sequentialP({ values, mean, deviation }: Tally): number {
  const count = values.length;
  const above = values.filter((value) => value > 0).length;
  const below = values.filter((value) => value < 0).length;
  const few = count - Math.max(above, below);
  const ofT = Math.exp(-tWinnings(count, mean, deviation)) / SHARE.t;
  const ofSigns = 2 * few < count ? Math.exp(-signWinnings(count, few)) / SHARE.sign : 1;
  return Math.min(1, ofT, ofSigns);
}
