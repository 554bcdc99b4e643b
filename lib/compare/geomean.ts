import { sum } from "../core/numbers.ts";
import { studentCritical } from "../stats/distributions.ts";
import { tReach } from "../stats/sequential.ts";
import { shiftMargin } from "../stats/shift.ts";
import { geometricMean, mean, median, variance } from "../stats/summary.ts";
import { logShift } from "./evidence.ts";
import { INTERVAL_ALPHA, LEAST_NOISE } from "./limits.ts";
import { pairRounds, pairSides, type Position, type Series } from "./pairing.ts";
import { areExact, blurOf } from "./precision.ts";
import { gainsOf } from "./stopping.ts";
import type { MeasuredCase, Settings, Speedup } from "./types.ts";

/**
 * How far each round pulled the mean of the cases' means. Rounds are matched by number, and a case may lack some.
 * Summing by round makes drift that the cases share count as noise.
 */
class RoundErrors {
  readonly #byRun: Map<string | undefined, Map<number, number>> = new Map();
  #cases: number = 0;

  /** Adds one case, whose values are logarithms. */
  add(positions: readonly Position[], values: readonly number[]): void {
    const centre = mean(values);
    this.#cases++;
    values.forEach((value, i) => {
      const { run, round = i } = positions[i] ?? {};
      let rounds = this.#byRun.get(run);
      if (!rounds) this.#byRun.set(run, rounds = new Map());
      rounds.set(round, (rounds.get(round) ?? 0) + (value - centre) / values.length);
    });
  }

  series(): Series {
    const all = [...this.#byRun].flatMap(([run, rounds]) =>
      [...rounds].map(([round, total]) => ({ run, round, total }))
    );
    return { positions: all, values: all.map(({ total }) => total / this.#cases) };
  }
}

/** One figure a round for a side, over all cases, as a multiple of the side's usual figure. */
function roundFigures(cases: readonly MeasuredCase[], side: "reference" | "candidate"): Series {
  const errors = new RoundErrors();
  for (const item of cases) {
    const { observations, values } = item[side];
    const sign = item.higherIsBetter ? -1 : 1;
    errors.add(observations, values.map((value) => sign * Math.log(value)));
  }
  const { positions, values } = errors.series();
  return { positions, values: values.map((error) => Math.exp(error * values.length)) };
}

function marginOfFixedRounds(cases: readonly MeasuredCase[]): number | undefined {
  const a = roundFigures(cases, "reference");
  const b = roundFigures(cases, "candidate");
  if (Math.min(a.values.length, b.values.length) < 2) return undefined;
  return shiftMargin(logShift(a.values, b.values, pairRounds(a, b)), INTERVAL_ALPHA);
}

/** As wide, in standard errors, as the stopping rule's interval after the usual case's number of rounds. */
function marginOfChosenRounds(cases: readonly MeasuredCase[]): number {
  const errors = new RoundErrors();
  for (const { reference, candidate, higherIsBetter } of cases) {
    const paired = pairSides(reference, candidate);
    errors.add(paired.positions, gainsOf(paired, higherIsBetter));
  }
  const standardError = Math.sqrt(sum(errors.series().values.map((error) => error ** 2)));
  const rounds = median(cases.map(({ rounds = 0 }) => rounds));
  return Math.max(LEAST_NOISE, tReach(rounds, INTERVAL_ALPHA) * Math.sqrt(rounds) * standardError);
}

/** Without rounds, the spread between cases is the only sign of the noise between processes. */
function marginFromSpread(cases: readonly MeasuredCase[]): number {
  const spread = variance(cases.map(({ speedup }) => Math.log(speedup)));
  return studentCritical(INTERVAL_ALPHA, cases.length - 1) * Math.sqrt(spread / cases.length);
}

/** Whether most cases have too few processes to measure their noise. */
export function isNoiseUnknown(judged: readonly MeasuredCase[]): boolean {
  return 2 * judged.filter(({ noiseUnknown }) => noiseUnknown).length > judged.length;
}

function marginOf(judged: readonly MeasuredCase[], { by }: Settings): number {
  if (by === "sample" || isNoiseUnknown(judged)) return marginFromSpread(judged);
  const withRounds = judged.filter(({ noiseUnknown }) => !noiseUnknown);
  const areChosen = withRounds.every(({ rounds }) => rounds !== undefined);
  if (areChosen) return marginOfChosenRounds(withRounds);
  return marginOfFixedRounds(withRounds) ?? marginFromSpread(judged);
}

/** The geometric mean of the judged cases' speedups. An exact count has no speed, and is left out. */
export function geomeanOf(cases: readonly MeasuredCase[], settings: Settings): Speedup | undefined {
  const judged = cases.filter(({ reference, candidate }) => !areExact(reference.result, candidate.result));
  const [first, second] = judged;
  if (!first) return undefined;
  if (!second) return { speedup: first.speedup, low: first.low, high: first.high };
  const speedup = geometricMean(judged.map((item) => item.speedup));
  const blur = mean(judged.map(({ reference, candidate }) => blurOf(reference.result, candidate.result)));
  const reach = Math.exp(marginOf(judged, settings) + blur);
  return { speedup, low: speedup / reach, high: speedup * reach };
}
