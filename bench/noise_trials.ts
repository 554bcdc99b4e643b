import { compareSets } from "../lib/compare/compare.ts";
import type { CompareOptions, Comparison } from "../lib/compare/types.ts";
import { groupBy } from "../lib/core/collections.ts";
import { seededRandom } from "../lib/core/random.ts";
import type { ResultSet } from "../lib/core/result_set.ts";
import { splitLines } from "../lib/core/text.ts";
import type { MadeUpNoise } from "./replays.ts";

/** The samples of each process of each problem, in the order in which they ran. */
export type Noise = ReadonlyMap<string, readonly (readonly number[])[]>;

/** Reads a table of fixtures/noise. */
export function parseNoise(text: string): Noise {
  const rows = splitLines(text).slice(1).map((line) => line.split("\t"));
  const byProblem = groupBy(rows, (row) => row.slice(0, 3).join(" "));
  return new Map([...byProblem].map(([name, ofName]) => [name, ofName.map((row) => row[4]!.split(" ").map(Number))]));
}

export interface Trial {
  rounds: number;
  /** By how much the new side's times of each problem are multiplied. */
  factor(problem: number): number;
  /** Whether the comparison is told which processes ran side by side. */
  interleaved: boolean;
  options?: CompareOptions;
}

/** Deals neighbouring processes of unchanged code to two sides at random, and compares them. */
export function compareDealt(noise: Noise, seed: number, { rounds, factor, interleaved, options }: Trial): Comparison {
  const random = seededRandom(seed);
  const available = [...noise.values()][0]!.length >> 1;
  const first = Math.floor(random() * (available - rounds + 1));
  const flips = Array.from({ length: rounds }, () => Math.floor(2 * random()));
  const side = (which: number): ResultSet => ({
    label: String(which),
    source: String(which),
    kind: "fft",
    unit: "ms",
    cases: [...noise].map(([name, processes], problem) => ({
      name,
      failures: [],
      observations: flips.map((flip, round) => ({
        samples: processes[2 * (first + round) + (flip ^ which)]!.map((time) => which ? time * factor(problem) : time),
        ...(interleaved ? { run: "dealt", round } : {}),
      })),
    })),
  });
  return compareSets(side(0), side(1), options);
}

/** Over many dealings: the share of comparisons that call any case slower, and the share of cases called slower. */
export function slowerRates(noise: Noise, dealings: number, trial: Trial): { comparisons: number; cases: number } {
  const counts = Array.from({ length: dealings }, (_, seed) => compareDealt(noise, seed, trial).counts.slower);
  return {
    comparisons: counts.filter((count) => count > 0).length / dealings,
    cases: counts.reduce((total, count) => total + count) / dealings / noise.size,
  };
}

/** The share of comparisons of unchanged code that call a case slower. */
export function falseAlarms(
  noise: MadeUpNoise,
  { processes, cases, trials }: { processes: readonly [number, number]; cases: number; trials: number },
): number {
  const random = seededRandom("false alarms");
  const side = (rounds: number): ResultSet => ({
    label: "side",
    source: "side",
    kind: "other",
    unit: "ms",
    cases: Array.from({ length: cases }, (_, index) => ({
      name: String(index),
      failures: [],
      observations: Array.from(
        { length: rounds },
        (_, round) => ({ samples: [noise(random, round)], run: "one", round }),
      ),
    })),
  });
  const counts = Array.from({ length: trials }, () => compareSets(side(processes[0]), side(processes[1])).counts);
  return counts.filter(({ slower }) => slower > 0).length / trials;
}
