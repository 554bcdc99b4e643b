import { seededRandom } from "../core/random.ts";
import { mean, type Measure, sorted, variance } from "./summary.ts";

export interface Interval {
  low: number;
  high: number;
}

const RESAMPLES = 2000;
const LOW_RANK = 50;
const HIGH_RANK = 1950;
const MAX_CACHED_SIZES = 256;

/** Two lists that are compared need draws of their own. */
type Stream = "first" | "second";

const middleRanks = new Map<string, Uint32Array>();

/** The two middle ranks of each resample. They depend on the count alone, so one draw serves every list. */
function middleRanksFor(count: number, stream: Stream): Uint32Array {
  const key = `${stream} ${count}`;
  const known = middleRanks.get(key);
  if (known) return known;
  const random = seededRandom(key);
  const ranks = new Uint32Array(2 * RESAMPLES);
  const drawn = new Uint32Array(count);
  for (let resample = 0; resample < RESAMPLES; resample++) {
    drawn.fill(0);
    for (let i = 0; i < count; i++) drawn[Math.floor(random() * count)]!++;
    let rank = 0;
    let seen = drawn[0]!;
    for (let half = 0; half < 2; half++) {
      while (seen <= (count - 1 + half) >> 1) seen += drawn[++rank]!;
      ranks[2 * resample + half] = rank;
    }
  }
  if (middleRanks.size >= MAX_CACHED_SIZES) middleRanks.clear();
  middleRanks.set(key, ranks);
  return ranks;
}

const scratch = { first: new Float64Array(RESAMPLES), second: new Float64Array(RESAMPLES) };

/** The centres of the resamples, valid until the next call for that stream. */
function resampledCentres(values: readonly number[], measure: Measure, stream: Stream): Float64Array {
  const order = sorted(values);
  const count = order.length;
  const centres = scratch[stream];
  if (measure === "median") {
    const ranks = middleRanksFor(count, stream);
    for (let i = 0; i < RESAMPLES; i++) centres[i] = (order[ranks[2 * i]!]! + order[ranks[2 * i + 1]!]!) / 2;
    return centres;
  }
  const random = seededRandom(stream);
  for (let i = 0; i < RESAMPLES; i++) {
    let total = 0;
    for (let j = 0; j < count; j++) total += order[Math.floor(random() * count)]!;
    centres[i] = total / count;
  }
  return centres;
}

/** The value that sorting would put at `rank`, by quickselect. Reorders `values`. */
function select(values: Float64Array, rank: number): number {
  let right = values.length - 1;
  for (let left = 0; left < right;) {
    const pivot = values[rank]!;
    let i = left;
    let j = right;
    while (i <= j) {
      while (values[i]! < pivot) i++;
      while (values[j]! > pivot) j--;
      if (i > j) break;
      const held = values[i]!;
      values[i++] = values[j]!;
      values[j--] = held;
    }
    if (j < rank) left = i;
    if (rank < i) right = j;
  }
  return values[rank]!;
}

function percentiles(estimates: Float64Array): Interval {
  return { low: select(estimates, LOW_RANK), high: select(estimates, HIGH_RANK) };
}

/** The 95% percentile bootstrap of a centre. The same values always give the same interval. */
export function bootstrapInterval(values: readonly number[], measure: Measure): Interval {
  return percentiles(resampledCentres(values, measure, "first"));
}

/** The 95% percentile bootstrap of centre(a) / centre(b), resampling both lists. */
export function bootstrapRatioInterval(a: readonly number[], b: readonly number[], measure: Measure): Interval {
  const ratios = resampledCentres(a, measure, "first");
  const divisors = resampledCentres(b, measure, "second");
  for (let i = 0; i < RESAMPLES; i++) ratios[i] = ratios[i] === divisors[i] ? 1 : ratios[i]! / divisors[i]!;
  return percentiles(ratios);
}

/** The mean, less and plus two standard deviations. */
export function deviationInterval(values: readonly number[]): Interval {
  const centre = mean(values);
  const reach = 2 * Math.sqrt(variance(values));
  return { low: centre - reach, high: centre + reach };
}
