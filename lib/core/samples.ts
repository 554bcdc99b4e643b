import { isCounted } from "./unit_table.ts";

/** Whether samples can stand as a figure: none negative, and the median above zero unless `unit` is counted. */
export function usableSamples(samples: unknown, unit?: string): samples is number[] {
  if (!Array.isArray(samples)) return false;
  let zeros = 0;
  // Every sample that is read comes through here, and until V8 has optimized an iterator, it makes garbage for each.
  for (let i = 0; i < samples.length; i++) {
    const value = samples[i];
    if (!Number.isFinite(value) || value < 0) return false;
    if (value === 0) zeros++;
  }
  return samples.length > 0 && (zeros <= samples.length / 2 || isCounted(unit));
}

/** The samples of several processes in one list. `flatMap` would box each number, at three times the memory. */
export function joinSamples(processes: readonly { samples: readonly number[] }[]): number[] {
  const all: number[] = [];
  return all.concat(...processes.map(({ samples }) => samples));
}

/** A process keeps its samples as they are up to this many for a case. */
const MOST_SAMPLES = 10_000;
/** Odd, so that the median is the middle block. */
const BLOCKS = 1001;

/**
 * Reduces very many samples to the means of equal blocks of the sorted ones, which keeps their median and their mean.
 * pytest-benchmark gives 100,000 for a quick function, which would add megabytes to the journal in every round.
 */
export function condensed(samples: readonly number[]): readonly number[] {
  if (samples.length <= MOST_SAMPLES || !usableSamples(samples)) return samples;
  const sorted = Float64Array.from(samples).sort();
  const startOf = (block: number): number => Math.round(block * sorted.length / BLOCKS);
  return Array.from({ length: BLOCKS }, (_, block) => {
    const own = sorted.subarray(startOf(block), startOf(block + 1));
    return own.reduce((total, value) => total + value) / own.length;
  });
}

/** Samples of one process that lie this far apart are hardly of one problem. */
const PLAINLY_DIFFERENT = 2.5;

/** Whether the samples of one process look like different problems, whose median would hide a change in most. */
export function arePlainlyDifferent(samples: readonly number[]): boolean {
  if (samples.length < 2) return false;
  // A first sample is often cold, and a tenth at each end may be outliers.
  const isCold = samples.length > 2 && (samples[0] ?? 0) > (samples[1] ?? 0);
  const sorted = samples.slice(isCold ? 1 : 0).sort((a, b) => a - b);
  const outliers = Math.floor(sorted.length / 10);
  const high = sorted.at(-1 - outliers) ?? 0;
  return high > 0 && high >= PLAINLY_DIFFERENT * (sorted[outliers] ?? Infinity);
}
