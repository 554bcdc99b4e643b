// Histories of nights, dealt from real GPU noise.
import { HistoryBuilder } from "../../lib/compare/trend/history.ts";
import { followHistory } from "../../lib/compare/trend/trend.ts";
import type { Change, Trend } from "../../lib/compare/trend/types.ts";
import { seededRandom, shuffled } from "../../lib/core/random.ts";

export const NIGHTS = 50;
export const PROCESSES_A_NIGHT = 3;

/** The median of each process of each case, in the order in which the processes ran. */
export type Medians = readonly (readonly number[])[];

export interface Dealing {
  seed: number;
  /** Default, and at most: `NIGHTS`. */
  nights?: number;
  /** Keeps the processes in their real order, with its drift, starting from a random one. */
  inOrder: boolean;
  /** By how much a case's times are multiplied on a night. */
  factor(caseIndex: number, night: number): number;
}

/** What `trend` finds with its defaults. A case's name is its index. */
export function trendOfDealt(medians: Medians, { seed, inOrder, factor, nights = NIGHTS }: Dealing): Trend {
  const random = seededRandom(seed);
  const processes = [...(medians[0] ?? []).keys()];
  const first = Math.floor(random() * processes.length);
  const order = inOrder ? [...processes.slice(first), ...processes.slice(0, first)] : shuffled(processes, random);
  const builder = new HistoryBuilder();
  for (let night = 0; night < nights; night++) {
    const own = order.slice(night * PROCESSES_A_NIGHT, (night + 1) * PROCESSES_A_NIGHT);
    const cases = medians.map((times, index) => ({
      name: String(index),
      failures: [],
      observations: own.map((process) => ({ samples: [(times[process] ?? NaN) * factor(index, night)] })),
    }));
    builder.add({ label: String(night), source: String(night), kind: "other", unit: "ms", cases });
  }
  return followHistory(builder.history(), { threshold: 0.02, significance: 0.05, recent: 5 });
}

/** The confirmed changes in a dealt history. */
export function changesInDealt(medians: Medians, dealing: Dealing): Change[] {
  const trend = trendOfDealt(medians, dealing);
  return trend.cases.flatMap(({ changes }) => changes).filter(({ confirmed }) => confirmed);
}

/** Whether one case was found to change within a night of each of `nights`. */
export function foundAt(changes: readonly Change[], caseIndex: number, nights: readonly number[]): boolean {
  const own = changes.filter(({ series }) => series.name === String(caseIndex));
  return nights.every((night) => own.some(({ at }) => Math.abs(at - night) <= 1));
}
