import { erfc, studentTwoSided } from "./distributions.ts";
import { mean, median, variance } from "./summary.ts";

/** The outcome of a two-sided test of samples `a` and `b`. */
export interface TestResult {
  /** NaN where the test is undefined, which is never significant. */
  p: number;
  /** 1 if the test finds `b` larger than `a`, -1 if smaller, else 0. */
  direction: number;
}

function countAbove(values: readonly number[], limit: number): number {
  let count = 0;
  for (let i = 0; i < values.length; i++) if (values[i]! > limit) count++;
  return count;
}

/** Mood's median test with Yates's correction, as scipy's `median_test`. With no value above the median, p is 1. */
export function moodsTest(a: readonly number[], b: readonly number[]): TestResult {
  const pooled = median(a.concat(b));
  const total = a.length + b.length;
  const aboveA = countAbove(a, pooled);
  const aboveB = countAbove(b, pooled);
  const above = aboveA + aboveB;
  if (above === 0) return { p: 1, direction: 0 };
  // In a 2x2 table every cell is equally far from its expected count.
  const excess = (aboveB * a.length - aboveA * b.length) / total;
  const inverseExpected = total ** 3 / (a.length * b.length * above * (total - above));
  const chiSquared = Math.max(Math.abs(excess) - 0.5, 0) ** 2 * inverseExpected;
  return { p: erfc(Math.sqrt(chiSquared / 2)), direction: Math.sign(excess) };
}

/** Student's t test with pooled variance, as scipy's `ttest_ind`. */
export function studentTest(a: readonly number[], b: readonly number[]): TestResult {
  const df = a.length + b.length - 2;
  const pooled = ((a.length - 1) * variance(a) + (b.length - 1) * variance(b)) / df;
  const difference = pooled === 0 ? b[0]! - a[0]! : mean(b) - mean(a);
  const t = difference / Math.sqrt(pooled * (1 / a.length + 1 / b.length));
  return { p: studentTwoSided(t, df), direction: Math.sign(difference) };
}

/** P(U <= u) without ties. The counts are the coefficients of the Gaussian binomial [m + n, m]. */
function exactRankTail(u: number, m: number, n: number): number {
  const ways = new Float64Array(u + 1);
  ways[0] = 1;
  let arrangements = 1;
  for (let i = 1; i <= m; i++) {
    for (let k = u; k >= n + i; k--) ways[k]! -= ways[k - n - i]!;
    for (let k = i; k <= u; k++) ways[k]! += ways[k - i]!;
    arrangements = arrangements * (n + i) / i;
  }
  return ways.reduce((total, count) => total + count) / arrangements;
}

/**
 * The Mann-Whitney U test, as scipy's `mannwhitneyu`: exact for a small sample without ties, else by the normal curve.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * assert.deepEqual(mannWhitneyTest([1, 2, 3], [4, 5, 6]), { p: 0.1, direction: 1 });
 * ```
 */
export function mannWhitneyTest(a: readonly number[], b: readonly number[]): TestResult {
  const left = new Float64Array(a).sort();
  const right = new Float64Array(b).sort();
  const pairs = a.length * b.length;
  const total = a.length + b.length;
  let winsOfB = 0;
  let ties = 0;
  let j = 0;
  for (let i = 0; i + j < total;) {
    const value = Math.min(left[i] ?? Infinity, right[j] ?? Infinity);
    const belowA = i;
    const belowB = j;
    if (Number.isNaN(value)) return { p: NaN, direction: 0 };
    while (left[i] === value) i++;
    while (right[j] === value) j++;
    const tied = i - belowA + j - belowB;
    winsOfB += (j - belowB) * (belowA + i) / 2;
    ties += tied ** 3 - tied;
  }
  const direction = Math.sign(winsOfB - pairs / 2);
  const u = Math.min(winsOfB, pairs - winsOfB);
  const smaller = Math.min(a.length, b.length);
  if (ties === 0 && smaller <= 8) return { p: Math.min(1, 2 * exactRankTail(u, smaller, total - smaller)), direction };
  const spread = Math.sqrt(pairs / 12 * (total + 1 - ties / (total * (total - 1))));
  return { p: spread > 0 ? Math.min(1, erfc((pairs / 2 - u - 0.5) / spread / Math.SQRT2)) : 1, direction };
}
