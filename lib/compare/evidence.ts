// What the data of one case says under the test of fixed rounds.
import { hasLazyObservations, withLazyObservations } from "../core/lazy_observations.ts";
import type { CaseResult, Observation } from "../core/result_set.ts";
import { isCounted } from "../core/unit_table.ts";
import { bootstrapRatioInterval, type Interval } from "../stats/intervals.ts";
import { estimateShift, type Shift, shiftMargin, shiftP, trimmedMean } from "../stats/shift.ts";
import { centreOf } from "../stats/summary.ts";
import { mannWhitneyTest, moodsTest, studentTest, type TestResult } from "../stats/tests.ts";
import { assumedNoise } from "./few_processes.ts";
import { INTERVAL_ALPHA, LEAST_NOISE, TRIM } from "./limits.ts";
import { type PairedValues, pairSides, type Position } from "./pairing.ts";
import { aboveZero } from "./precision.ts";
import type { Settings, Side, Testable } from "./types.ts";

/** With fewer rounds, pairing costs more degrees of freedom than it gains by cancelling drift. */
const LEAST_PAIRS = 8;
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
  /** All processes of one side lie further from all of the other than noise can put them. */
  beyondNoise: boolean;
}

function valuesOf(observations: readonly Observation[], { by, measure = "median" }: Settings): readonly number[] {
  if (by === "process") return observations.map(({ samples }) => centreOf(samples, measure));
  const [first, second] = observations;
  return first && !second ? first.samples : observations.flatMap(({ samples }) => samples);
}

/** A function of its own, so that the closure keeps no observation in memory. */
function chooser(result: CaseResult, places: readonly number[] | undefined): () => readonly Observation[] {
  return () => {
    const all = result.observations;
    return places?.map((place) => all[place] as Observation) ?? all;
  };
}

/** Reduces one side of a case to the values that are tested, and their centre. `places` narrows its observations. */
export function summariseSide(result: CaseResult, settings: Settings, places?: readonly number[]): Side {
  const { measure, method } = settings;
  const choose = chooser(result, places);
  const observations = choose();
  const figures = valuesOf(observations, settings);
  if (figures.length === 0) return { result, observations, values: figures };
  const isCount = isCounted(result.unit);
  const values = isCount ? figures.map((figure) => aboveZero(figure, result)) : figures;
  const isPlain = measure !== undefined || method !== "log-t" || values.length === 1 || isCount;
  const centre = isPlain ? centreOf(figures, measure ?? "median") : Math.exp(trimmedMean(values.map(Math.log), TRIM));
  if (hasLazyObservations(result)) return withLazyObservations({ result, values, centre }, choose);
  return { result, observations, values, centre };
}

/** Leaves out of both sides all but the first `rounds` of the rounds that they share, so that a row agrees with itself. */
export function narrowToRounds(item: Testable, { positions }: PairedValues, rounds: number, settings: Settings): void {
  if (item.reference.values.length === rounds && item.candidate.values.length === rounds) return;
  const keyOf = ({ run, round = 0 }: Position): string => `${run} ${round}`;
  const wanted = new Set(positions.slice(0, rounds).map(keyOf));
  for (const which of ["reference", "candidate"] as const) {
    const { result, centre } = item[which];
    const places = result.observations.flatMap((observation, i) => wanted.has(keyOf(observation)) ? i : []);
    const side = summariseSide(result, settings, places);
    item[which] = Object.assign(side, { centre: side.centre ?? centre });
  }
}

/** Compares the logarithms of per-process figures, round by round where enough rounds were interleaved. */
export function logShift(a: readonly number[], b: readonly number[], pairs: PairedValues): Shift {
  const paired = pairs.positions.length >= LEAST_PAIRS;
  const first = (paired ? pairs.reference : a).map(Math.log);
  const second = (paired ? pairs.candidate : b).map(Math.log);
  const { difference, standardError, df } = estimateShift(first, second, { trim: TRIM, paired, atLeastPooled: true });
  const leastError = LEAST_NOISE * Math.sqrt(1 / first.length + 1 / second.length);
  return { difference, standardError: Math.max(standardError, leastError), df };
}

function ratioOfCentres({ reference, candidate }: Testable): number {
  return aboveZero(reference.centre, reference.result) / aboveZero(candidate.centre, candidate.result);
}

function around(ratio: number, reach: number): Interval {
  return { low: ratio / reach, high: ratio * reach };
}

function weighProcesses(item: Testable, settings: Settings, beyondNoise: boolean): Evidence {
  const { method, measure } = settings;
  const pairs = pairSides(item.reference, item.candidate);
  if (pairs.positions.length >= LEAST_PAIRS) narrowToRounds(item, pairs, pairs.positions.length, settings);
  const { reference, candidate } = item;
  const a = reference.values;
  const b = candidate.values;
  const fewest = Math.min(a.length, b.length);
  const noise = assumedNoise(item);
  const ofCentres = ratioOfCentres(item);
  if (fewest < 2) return { ratio: ofCentres, interval: around(ofCentres, noise), beyondNoise };

  const shift = logShift(a, b, pairs);
  const ratio = method === "log-t" && measure === undefined ? Math.exp(-shift.difference) : ofCentres;
  const test = method === "log-t" ? { p: shiftP(shift), direction: Math.sign(shift.difference) } : TESTS[method](a, b);
  const reach = Math.exp(shiftMargin(shift, INTERVAL_ALPHA));
  return { ratio, interval: around(ratio, beyondNoise ? Math.min(reach, noise) : reach), test, shift, beyondNoise };
}

/** Weighs a case. By sample, `intervals: false` saves the bootstrap. */
export function weigh(
  item: Testable,
  settings: Settings,
  { intervals, beyondNoise }: { intervals: boolean; beyondNoise: boolean },
): Evidence {
  const { by, method, measure = "median" } = settings;
  if (by === "process" || method === "log-t") return weighProcesses(item, settings, beyondNoise);
  const { reference, candidate } = item;
  return {
    ratio: ratioOfCentres(item),
    interval: intervals ? bootstrapRatioInterval(reference.values, candidate.values, measure) : { low: NaN, high: NaN },
    test: TESTS[method](reference.values, candidate.values),
    beyondNoise: false,
  };
}
