// Finds where one series of figures changed its level. docs/trend.md describes the method.
import {
  contrast,
  joinLevels,
  lengthOf,
  type Level,
  levelOf,
  neighbours,
  type Noise,
  noiseOf,
  pOfStep,
} from "../../stats/levels.ts";
import { DEFAULT_SIGNIFICANCE } from "../limits.ts";
import { type Cleaned, type Point, setOutliersAside } from "./outliers.ts";

/** What counts as a change. */
export interface ChangePointOptions {
  /** The least change that is called, as a fraction. Default: 0.02. */
  threshold?: number;
  /** The chance of calling any change where there is none. Default: 0.05. */
  significance?: number;
  /** How many series are searched in all, and so share that chance. Default: 1. */
  cases?: number;
}

/** A step from one level to the next. Places are indices into the series. */
export interface ChangePoint {
  /** The first figure at the new level. */
  at: number;
  /** The least that `at` could be, given the noise. */
  earliest: number;
  /** The most that `at` could be. */
  latest: number;
  /** The old level: the geometric mean of its figures. */
  before: number;
  /** The new level. */
  after: number;
  /** The `at` of the later change that brought the series back to the old level, or past it. */
  undoneAt?: number;
}

/** What {@link findChangePoints} found in a series. */
export interface ChangePoints {
  changes: ChangePoint[];
  /** The last figure, if it alone has left the level. The next one will tell whether it is a change or an outlier. */
  unconfirmed?: ChangePoint;
  /** The indices of the figures that belong to no level. */
  outliers: number[];
  /** The standard deviation within levels, as a fraction. */
  noise: number;
}

const DEFAULT_THRESHOLD = 0.02;

// Lets a step of exactly the threshold pass, whichever way its logarithm was rounded.
const ROUNDING = 1e-9;
// A figure is surely at one level when that fits it better by this many variances: odds of about 50 to 1.
const SURE_FIT = 8;

/** A series cut into its final levels. Values are logarithms. */
interface Fit {
  logs: readonly number[];
  kept: readonly Point[];
  levels: readonly Level[];
  noise: Noise;
  leastStep: number;
}

/** How many of the points, taken from the edge of level `own` inwards, could as well belong to `other`. */
function countDoubtful(points: readonly Point[], own: Level, other: Level, { deviation }: Noise): number {
  let loss = 0;
  let doubtful = 0;
  for (const [index, { value }] of points.slice(0, -1).entries()) {
    loss += (value - other.mean) ** 2 - (value - own.mean) ** 2;
    if (loss < SURE_FIT * deviation ** 2) doubtful = index + 1;
  }
  return doubtful;
}

/** The first figure of `after`, counting the outliers just before it that are nearer to it than to `before`. */
function startOf(before: Level, after: Level, { logs, kept }: Fit): number {
  const lastOld = kept[before.end - 1]?.index ?? 0;
  const looksNew = (value = NaN): boolean => Math.abs(value - after.mean) < Math.abs(value - before.mean);
  let start = kept[after.start]?.index ?? 0;
  while (start - 1 > lastOld && looksNew(logs[start - 1])) start--;
  return start;
}

function findUndoing(before: Level, after: Level, fit: Fit): number | undefined {
  const direction = Math.sign(after.mean - before.mean);
  const isBack = (level: Level): boolean => {
    const remaining = direction * (level.mean - before.mean);
    const isMostlyGone = remaining < Math.abs(after.mean - before.mean) / 2;
    return remaining < fit.leastStep || (isMostlyGone && pOfStep(before, level, fit.noise) > DEFAULT_SIGNIFICANCE);
  };
  const undoing = neighbours(fit.levels).find(([, level]) => level.start > after.start && isBack(level));
  return undoing && startOf(...undoing, fit);
}

function describeStep(before: Level, after: Level, fit: Fit): ChangePoint {
  const oldPoints = fit.kept.slice(before.start, before.end).reverse();
  const newPoints = fit.kept.slice(after.start, after.end);
  const surelyOld = oldPoints[countDoubtful(oldPoints, before, after, fit.noise)];
  const surelyNew = newPoints[countDoubtful(newPoints, after, before, fit.noise)];
  const at = startOf(before, after, fit);
  return {
    at,
    earliest: surelyOld ? surelyOld.index + 1 : at,
    latest: surelyNew?.index ?? at,
    before: Math.exp(before.mean),
    after: Math.exp(after.mean),
    undoneAt: findUndoing(before, after, fit),
  };
}

function findUnconfirmed({ logs, kept, levels, noise, leastStep }: Fit, alpha: number): ChangePoint | undefined {
  const at = logs.length - 1;
  const settled = levels.at(-1);
  const lastKept = kept.at(-1)?.index ?? at;
  if (!settled || lastKept === at) return undefined;
  const last = levelOf(logs, at, at + 1);
  if (Math.abs(last.mean - settled.mean) < leastStep || pOfStep(settled, last, noise) >= alpha) return undefined;
  return { at, earliest: lastKept + 1, latest: at, before: Math.exp(settled.mean), after: Math.exp(last.mean) };
}

/** Joins the levels that noise alone could have set apart, allowing for all the places where a step was sought. */
function significantLevels({ kept, levels }: Cleaned, count: number, alpha: number): Level[] {
  return joinLevels(levels, contrast, (first, second, all) => {
    // A level in the middle was chosen by both of its ends, and so from more possibilities.
    const places = all.length > 2 ? count * Math.min(count, 2 * (lengthOf(first) + lengthOf(second))) / 4 : count;
    // Each outlier and each further step was picked to leave little noise, which flatters a short series.
    const picks = count - kept.length + all.length - 2;
    const { deviation, freedom } = noiseOf(all);
    return pOfStep(first, second, { deviation, freedom: Math.max(1, freedom - picks) }) < alpha / places;
  });
}

/**
 * Finds where a series of positive figures, such as one for each night, changed its level. A level takes at least two
 * figures, so a single odd one is an outlier.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * const { changes, outliers } = findChangePoints([10, 10.1, 19, 9.9, 10, 10.1, 12, 12.1, 11.9, 12]);
 * assert.deepEqual(changes.map(({ at }) => at), [6]);
 * assert.deepEqual(outliers, [2]);
 * ```
 */
export function findChangePoints(figures: readonly number[], options: ChangePointOptions = {}): ChangePoints {
  const { threshold = DEFAULT_THRESHOLD, significance = DEFAULT_SIGNIFICANCE, cases = 1 } = options;
  const logs = figures.map(Math.log);
  const bad = logs.findIndex((value) => !Number.isFinite(value));
  if (bad >= 0) throw new RangeError(`Cannot follow the figure ${figures[bad]}: expected a positive number`);
  const leastStep = Math.max(ROUNDING, Math.log1p(threshold) - ROUNDING);
  const alpha = significance / cases;

  const cleaned = setOutliersAside(logs, leastStep, alpha);
  const significant = significantLevels(cleaned, logs.length, alpha);
  // A real step under the threshold is not called, but it is no noise either.
  const noise = noiseOf(significant);
  const stepOf = (first: Level, second: Level): number => Math.abs(second.mean - first.mean);
  const levels = joinLevels(significant, stepOf, (first, second) => stepOf(first, second) >= leastStep);

  const fit = { logs, kept: cleaned.kept, levels, noise, leastStep };
  const keptIndices = new Set(cleaned.kept.map(({ index }) => index));
  return {
    changes: neighbours(levels).map(([before, after]) => describeStep(before, after, fit)),
    unconfirmed: findUnconfirmed(fit, alpha),
    outliers: [...logs.keys()].filter((index) => !keptIndices.has(index)),
    noise: noise.deviation,
  };
}
