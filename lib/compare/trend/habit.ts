// Some cases settle at one of two speeds in each process. A few sets at the slower one are then no news.
import { sum } from "../../core/numbers.ts";
import { median } from "../../stats/summary.ts";
import type { Figure } from "./history.ts";

/** A process is at the new level if it has gone this much of the way there. */
const NEARLY = 0.75;

/** The chance that at least half of `count` processes do what each does with the chance `share`. */
function chanceOfHalf(count: number, share: number): number {
  let byHits = [1];
  for (let process = 0; process < count; process++) {
    byHits = [...byHits, 0].map((chance, hits) => chance * (1 - share) + (byHits[hits - 1] ?? 0) * share);
  }
  return sum(byHits.slice(Math.ceil(count / 2)));
}

/** The chance that all the `fresh` figures are slow, if their processes are slow as often as those of the `old` were. */
export function chanceByHabit(old: readonly Figure[], fresh: readonly Figure[]): number {
  const logsOf = (figures: readonly Figure[]): number[] => figures.map(({ value }) => Math.log(value));
  const before = median(logsOf(old));
  const step = median(logsOf(fresh)) - before;
  const processes = old.flatMap(({ value, processes = [value] }) => processes);
  const alike = processes.filter((value) => (Math.log(value) - before) / step >= NEARLY);
  // One odd process is no habit.
  const share = alike.length > 1 ? alike.length / processes.length : 0;
  return fresh.reduce((chance, { processes }) => chance * chanceOfHalf(processes?.length ?? 1, share), 1);
}
