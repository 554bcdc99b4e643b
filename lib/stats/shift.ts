import { studentCritical, studentTwoSided } from "./distributions.ts";
import { sorted, variance } from "./summary.ts";

/** How far `b` lies above `a`, with what a t test needs. */
export interface Shift {
  difference: number;
  standardError: number;
  df: number;
}

export interface ShiftOptions {
  /** The share of values to set aside at each end, rounded down. With 0 this is Welch's test, or the paired t test. */
  trim?: number;
  /** `a[i]` and `b[i]` were measured together. */
  paired?: boolean;
  /**
   * Take the error to be no less than equal variances would make it. Otherwise a short list whose values agree by
   * chance passes for exact beside a long one. Lists of one length are not affected.
   */
  atLeastPooled?: boolean;
}

function cutOf(count: number, trim: number): number {
  return Math.floor(count * trim + 1e-9);
}

/** The trimmed mean of values that are in rising order already. */
export function trimmedMeanOfSorted(order: ArrayLike<number>, trim: number): number {
  const cut = cutOf(order.length, trim);
  let total = 0;
  for (let i = cut; i < order.length - cut; i++) total += order[i]!;
  return total / (order.length - 2 * cut);
}

export function trimmedMean(values: readonly number[], trim: number): number {
  return trimmedMeanOfSorted(sorted(values), trim);
}

/** What Yuen's test needs of one list. */
interface Trimmed {
  centre: number;
  /** How many values the trimming keeps. */
  kept: number;
  /** The sum of squared deviations, once the trimmed values are pulled in to the nearest that is kept. */
  squares: number;
}

function trimmed(values: readonly number[], trim: number): Trimmed {
  const order = sorted(values);
  const cut = cutOf(values.length, trim);
  const least = order[cut]!;
  const most = order[values.length - 1 - cut]!;
  const winsorised = values.map((value) => Math.min(Math.max(value, least), most));
  return {
    centre: trimmedMeanOfSorted(order, trim),
    kept: values.length - 2 * cut,
    squares: variance(winsorised) * (values.length - 1),
  };
}

function squaredError({ squares, kept }: Trimmed): number {
  return squares / (kept * (kept - 1));
}

function pairedShift(a: readonly number[], b: readonly number[], trim: number): Shift {
  const differences = trimmed(b.map((value, i) => value - a[i]!), trim);
  // With the textbook's degrees of freedom, trimmed pairs give up to 1.4 times too many small p-values in simulation.
  const spare = differences.kept < a.length ? 1 : 0;
  const standardError = Math.sqrt(squaredError(differences));
  return { difference: differences.centre, standardError, df: differences.kept - 1 - spare };
}

/** Yuen's comparison of trimmed means, which assumes no equal variances. Each side needs two values. */
export function estimateShift(a: readonly number[], b: readonly number[], options: ShiftOptions = {}): Shift {
  const { trim = 0, paired = false, atLeastPooled = false } = options;
  if (paired) return pairedShift(a, b, trim);
  const first = trimmed(a, trim);
  const second = trimmed(b, trim);
  const squared = squaredError(first) + squaredError(second);
  const pooledDf = first.kept + second.kept - 2;
  const pooled = (first.squares + second.squares) / pooledDf * (1 / first.kept + 1 / second.kept);
  const uncertainty = squaredError(first) ** 2 / (first.kept - 1) + squaredError(second) ** 2 / (second.kept - 1);
  return {
    difference: second.centre - first.centre,
    standardError: Math.sqrt(atLeastPooled ? Math.max(squared, pooled) : squared),
    df: squared ** 2 / uncertainty || pooledDf,
  };
}

/** The two-sided p-value of no shift. */
export function shiftP({ difference, standardError, df }: Shift): number {
  return studentTwoSided(difference / standardError, df);
}

/** Half the width of the interval that misses the true shift with chance `alpha`. */
export function shiftMargin({ standardError, df }: Shift, alpha: number): number {
  return studentCritical(alpha, df) * standardError;
}
