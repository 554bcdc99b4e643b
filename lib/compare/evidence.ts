import type { CaseResult } from "../core/result_set.ts";
import { bootstrapRatioInterval, type Interval } from "../stats/intervals.ts";
import { estimateShift, type Shift, shiftMargin, shiftP, trimmedMean } from "../stats/shift.ts";
import { centreOf } from "../stats/summary.ts";
import { mannWhitneyTest, moodsTest, studentTest, type TestResult } from "../stats/tests.ts";
import { pairRounds } from "./pairing.ts";
import type { Settings, Side } from "./types.ts";

// docs/method.md gives the reasons for these.
const TRIM = 0.1;
const LEAST_PAIRS = 8;
const LEAST_DEVIATION = 0.001;
const FEW_PROCESSES = 4;
export const INTERVAL_ALPHA = 0.05;
/** What a change must exceed with few processes. Unchanged code on an H200 differed by up to 1.10 and 2.09 times. */
export const BEYOND_NOISE = { factor: 1.4, shortFactor: 2.5, shortMs: 0.04 } as const;

const TESTS = { moods: moodsTest, ttest: studentTest, mwu: mannWhitneyTest } as const;

/** The least p that a test can give. A test of ranks reaches it once the sides do not overlap, however far apart. */
export function leastP(method: Settings["method"], first: number, second: number): number {
  if (method !== "moods" && method !== "mwu") return 0;
  const run = (from: number, length: number): number[] => Array.from({ length }, (_, i) => from + i);
  return TESTS[method](run(0, first), run(first, second)).p;
}

/** The p that a case needs if it is the only one to change. */
export function loneAlpha({ significance, correction }: Settings, cases: number): number {
  return significance / (correction === "none" ? 1 : cases);
}

/** What the data of one case says about reference / candidate, before any correction for the number of cases. */
export interface Evidence {
  ratio: number;
  interval: Interval;
  /** `direction` is 1 where the candidate's values are larger. */
  test?: TestResult;
  /** Of the logarithms, where each side has two processes or more. */
  shift?: Shift;
  /** With few processes: all of one side lie far beyond all of the other. */
  beyondNoise: boolean;
}

/** Reduces one side of a case to the values that are tested, and their centre. */
export function summariseSide(result: CaseResult, { by, measure, method }: Settings): Side {
  const { observations } = result;
  const values = by === "process"
    ? observations.map(({ samples }) => centreOf(samples, measure ?? "median"))
    : observations.length === 1
    ? observations[0]!.samples
    : observations.flatMap(({ samples }) => samples);
  if (values.length === 0) return { result, values };
  const isPlain = measure !== undefined || method !== "log-t" || values.length === 1;
  const centre = isPlain ? centreOf(values, measure ?? "median") : Math.exp(trimmedMean(values.map(Math.log), TRIM));
  return { result, values, centre };
}

/** Compares the logarithms of per-process figures, round by round where enough rounds were interleaved. */
export function logShift(
  a: readonly number[],
  b: readonly number[],
  pairs: readonly (readonly [number, number])[],
): Shift {
  const paired = pairs.length >= LEAST_PAIRS;
  const first = (paired ? pairs.map(([i]) => a[i]!) : a).map(Math.log);
  const second = (paired ? pairs.map(([, j]) => b[j]!) : b).map(Math.log);
  const shift = estimateShift(first, second, { trim: TRIM, paired });
  // A coarse timer repeats itself exactly, which would make any difference look certain.
  const least = LEAST_DEVIATION * Math.sqrt(1 / first.length + 1 / second.length);
  return { ...shift, standardError: Math.max(shift.standardError, least) };
}

function rangeOf(values: readonly number[]): Interval {
  return { low: values.reduce((x, y) => Math.min(x, y)), high: values.reduce((x, y) => Math.max(x, y)) };
}

function weighProcesses(reference: Side, candidate: Side, settings: Settings, unit: string): Evidence {
  const a = reference.values;
  const b = candidate.values;
  const fewest = Math.min(a.length, b.length);
  const first = rangeOf(a);
  const second = rangeOf(b);
  const isShort = unit === "ms" && Math.min(first.low, second.low) < BEYOND_NOISE.shortMs;
  const factor = isShort ? BEYOND_NOISE.shortFactor : BEYOND_NOISE.factor;
  const beyondNoise = fewest < FEW_PROCESSES && Math.max(first.low / second.high, second.low / first.high) >= factor;
  const ofCentres = reference.centre! / candidate.centre!;
  const around = (ratio: number, reach: number): Interval => ({ low: ratio / reach, high: ratio * reach });
  if (fewest < 2) return { ratio: ofCentres, interval: around(ofCentres, factor), beyondNoise };

  const shift = logShift(a, b, pairRounds(reference.result.observations, candidate.result.observations));
  const { method, measure } = settings;
  const ratio = method === "log-t" && measure === undefined ? Math.exp(-shift.difference) : ofCentres;
  const test = method === "log-t" ? { p: shiftP(shift), direction: Math.sign(shift.difference) } : TESTS[method](a, b);
  const reach = Math.exp(shiftMargin(shift, INTERVAL_ALPHA));
  return { ratio, interval: around(ratio, beyondNoise ? Math.min(reach, factor) : reach), test, shift, beyondNoise };
}

/** Weighs a case whose sides both have a figure. */
export function weigh(
  reference: Side,
  candidate: Side,
  settings: Settings,
  { unit, intervals }: { unit: string; intervals: boolean },
): Evidence {
  const { by, method, measure = "median" } = settings;
  if (by === "process" || method === "log-t") return weighProcesses(reference, candidate, settings, unit);
  return {
    ratio: reference.centre! / candidate.centre!,
    interval: intervals ? bootstrapRatioInterval(reference.values, candidate.values, measure) : { low: NaN, high: NaN },
    test: TESTS[method](reference.values, candidate.values),
    beyondNoise: false,
  };
}
