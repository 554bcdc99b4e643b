// Sets aside the figures of a series that belong to no level. All values here are logarithms.
import {
  bestLevels,
  contrast,
  joinLevels,
  lengthOf,
  type Level,
  neighbours,
  noiseOf,
  pOfStep,
  roughDeviation,
} from "../../stats/levels.ts";

/** A figure with its place in the whole series. */
export interface Point {
  index: number;
  value: number;
}

/** A series without its outliers, cut into levels. The levels' `start` and `end` count within `kept`. */
export interface Cleaned {
  kept: readonly Point[];
  levels: readonly Level[];
}

// How freely levels are proposed, and figures set aside. What is then called a change passes a stricter test.
const PENALTY_FACTOR = 2;
const OUTLIER_SIGNIFICANCE = 0.05;
// With fewer outliers than this, nothing is known of how often they come.
const HABITUAL_OUTLIERS = 3;
// A level this short counts as one outlier when their frequency is judged.
const LONGEST_BURST = 3;

function proposeLevels(points: readonly Point[], deviation: number): Level[] {
  const penalty = PENALTY_FACTOR * Math.log(points.length) * deviation ** 2;
  const levels = bestLevels(points.map(({ value }) => value), penalty);
  const alpha = OUTLIER_SIGNIFICANCE / points.length;
  return joinLevels(levels, contrast, (first, second, all) => pOfStep(first, second, noiseOf(all)) < alpha);
}

/**
 * Two bad figures at the end confirm each other even when one is much worse. Gives the series with such figures set to
 * the mildest of them, so that they form a level.
 */
function withEvenEnd(points: readonly Point[], levels: readonly Level[], leastStep: number): readonly Point[] {
  const settled = levels.findLast((level) => lengthOf(level) > 1);
  if (!settled || points.length - settled.end < 2) return points;
  const direction = Math.sign((points.at(-1)?.value ?? 0) - settled.mean);
  const distanceOf = ({ value }: Point): number => direction * (value - settled.mean);
  const lastOrdinary = points.findLastIndex((point) => distanceOf(point) < leastStep);
  const start = Math.max(settled.end, lastOrdinary + 1);
  if (points.length - start < 2) return points;
  const value = settled.mean + direction * Math.min(...points.slice(start).map(distanceOf));
  return points.map((point, index) => index < start ? point : { index: point.index, value });
}

/** The levels of one figure. An ordinary figure that is only cut off from its level by an outlier is spared. */
function findLoneLevels(levels: readonly Level[]): Level[] {
  const noise = noiseOf(levels);
  const alpha = OUTLIER_SIGNIFICANCE / (levels.at(-1)?.end ?? 1);
  const lone = levels.filter((level) => lengthOf(level) === 1);
  const settled = levels.filter((level) => lengthOf(level) > 1);
  const isOdd = (level: Level): boolean => {
    const around = [settled.findLast(({ end }) => end <= level.start), settled.find(({ start }) => start >= level.end)];
    return around.every((other) => !other || pOfStep(other, level, noise) < alpha);
  };
  const odd = lone.filter(isOdd);
  return odd.length > 0 ? odd : lone;
}

/** The shortest level that outliers, as frequent as those seen, could have formed by falling next to each other. */
function findChanceLevel(levels: readonly Level[], outliers: readonly Point[], alpha: number): Level | undefined {
  const count = (levels.at(-1)?.end ?? 0) + outliers.length;
  const couldBeChance = (level: Level, beside: Level): boolean => {
    const step = level.mean - beside.mean;
    const shortLevels = levels.filter((other) => other !== level && lengthOf(other) <= LONGEST_BURST);
    const excursions = [...outliers.map(({ value }) => value), ...shortLevels.map(({ mean }) => mean)];
    const alike = excursions.filter((value) => (value - beside.mean) / step > 0.5).length;
    if (alike < HABITUAL_OUTLIERS || lengthOf(level) >= lengthOf(beside)) return false;
    return count * (alike / count) ** lengthOf(level) > alpha;
  };
  const suspects = neighbours(levels).flatMap(([first, second]) => {
    if (couldBeChance(second, first)) return [second];
    return couldBeChance(first, second) ? [first] : [];
  });
  return suspects.sort((a, b) => lengthOf(a) - lengthOf(b))[0];
}

/** Cuts a series into levels of at least two figures. `alpha` is the chance of a false change that it may have. */
export function setOutliersAside(logs: readonly number[], leastStep: number, alpha: number): Cleaned {
  const deviation = roughDeviation(logs);
  const points = logs.map((value, index) => ({ index, value }));
  let levels = proposeLevels(points, deviation);
  let kept = withEvenEnd(points, levels, leastStep);
  if (kept !== points) levels = proposeLevels(kept, deviation);
  let outliers: Point[] = [];
  while (levels.length > 1) {
    const lone = findLoneLevels(levels);
    const chanceLevel = lone.length > 0 ? undefined : findChanceLevel(levels, outliers, alpha);
    const dropped = new Set((chanceLevel ? [chanceLevel] : lone).flatMap(({ start, end }) => kept.slice(start, end)));
    if (dropped.size === 0) break;
    outliers = [...outliers, ...dropped];
    kept = kept.filter((point) => !dropped.has(point));
    levels = proposeLevels(kept, deviation);
  }
  return { kept, levels };
}
