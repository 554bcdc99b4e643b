// Finds a slowdown that grows from set to set, in steps that are each too small to call. Values are logarithms of costs.
import { sum } from "../../core/numbers.ts";
import { studentTwoSided } from "../../stats/distributions.ts";
import { bestLevels, roughDeviation } from "../../stats/levels.ts";
import { mean } from "../../stats/summary.ts";
import type { Point } from "./outliers.ts";

/** A steady rise up to the end of a series. */
export interface Rise {
  /** The index of its first value. */
  start: number;
  /** The fitted line at its two ends. */
  from: number;
  to: number;
}

export interface RiseOptions {
  /** The least that it must add up to. */
  least: number;
  /** The chance of finding one where there is none. */
  alpha: number;
  /** It must go on in this many of the last values. */
  recent: number;
}

interface Line {
  slope: number;
  /** The slope's standard error. */
  error: number;
  /** The sum of the squared distances from the line. */
  squares: number;
  at(index: number): number;
}

const SHORTEST_WINDOW = 6;
const WINDOW_GROWTH = 1.3;
/** A value this many deviations off both its neighbours is an outlier. */
const SPIKE = 3;
/** Steps within this part of the threshold count as noise around a line, so that a staircase is a drift. */
const SMALL_STEP = 1 / 4;
/** A rise has stopped when that fits better by this many variances. */
const SURELY_STOPPED = 6;

/** The line of least squares, which is flat from the index `stop` on. */
function fitLine(points: readonly Point[], stop: number = Infinity): Line {
  const placeOf = (index: number): number => Math.min(index, stop);
  const middle = mean(points.map(({ index }) => placeOf(index)));
  const level = mean(points.map(({ value }) => value));
  const spread = sum(points.map(({ index }) => (placeOf(index) - middle) ** 2));
  const slope = sum(points.map(({ index, value }) => (placeOf(index) - middle) * (value - level))) / spread;
  const at = (index: number): number => level + slope * (placeOf(index) - middle);
  const squares = sum(points.map(({ index, value }) => (value - at(index)) ** 2));
  return { slope, error: Math.sqrt(squares / (points.length - 2) / spread), squares, at };
}

function withoutSpikes(values: readonly number[], deviation: number): Point[] {
  const isSpike = ({ index, value }: Point): boolean => {
    const before = values[index - 1] ?? value;
    const after = values[index + 1];
    // The last value has one neighbour, and is a step of the rise away from it.
    if (after === undefined) return Math.abs(value - before) > 2 * SPIKE * deviation;
    return Math.max(value - Math.max(before, after), Math.min(before, after) - value) > SPIKE * deviation;
  };
  return values.map((value, index) => ({ index, value })).filter((point) => !isSpike(point));
}

/** Whether a few levels describe the points plainly better than the line does. */
function looksStepped(points: readonly Point[], line: Line, deviation: number): boolean {
  const penalty = 2 * Math.log(points.length) * deviation ** 2;
  const levels = bestLevels(points.map(({ value }) => value), penalty);
  return sum(levels.map(({ squares }) => squares)) + (levels.length - 1) * penalty < line.squares;
}

/** Whether the rise plainly ended at or before the index `lastOld`. */
function hasStopped(points: readonly Point[], line: Line, lastOld: number): boolean {
  const margin = SURELY_STOPPED * line.squares / (points.length - 2);
  return points.slice(1).some(({ index }) =>
    index <= lastOld && fitLine(points, index).squares + margin < line.squares
  );
}

function windowLengths(count: number): number[] {
  const lengths: number[] = [];
  for (let length = count; length >= SHORTEST_WINDOW; length = Math.floor(length / WINDOW_GROWTH)) lengths.push(length);
  return lengths;
}

/** The longest stretch at the end of the values in which they rise steadily, if there is one. */
export function findRise(values: readonly number[], { least, alpha, recent }: RiseOptions): Rise | undefined {
  const deviation = Math.max(roughDeviation(values), SMALL_STEP * least);
  const kept = withoutSpikes(values, deviation);
  const last = values.length - 1;
  const lengths = windowLengths(kept.length);
  for (const length of lengths) {
    const points = kept.slice(-length);
    const line = fitLine(points);
    const start = points[0]?.index ?? 0;
    const rise = { start, from: line.at(start), to: line.at(last) };
    if (rise.to - rise.from <= least) continue;
    if (studentTwoSided(line.slope / line.error, length - 2) >= alpha / lengths.length) continue;
    if (!looksStepped(points, line, deviation) && !hasStopped(points, line, last - recent)) return rise;
  }
  return undefined;
}
