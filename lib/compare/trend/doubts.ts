import { groupBy } from "../../core/collections.ts";
import { listSome, plural } from "../../core/text.ts";
import { formatPercent } from "../../core/units.ts";
import { type Series, type SetSummary, timeOf } from "./history.ts";
import type { CaseTrend, TrendSettings } from "./types.ts";

/** Two levels of two figures each are the least that can show a change. */
export const LEAST_SETS = 4;
// With fewer sets the noise is so poorly known that only large changes are found.
const FEW_SETS = 8;

function namesOf(series: readonly Series[]): string {
  return listSome(series.map(({ label }) => label));
}

function doubtsOfSets(sets: readonly SetSummary[]): string[] {
  const doubts: string[] = [];
  if (sets.length >= LEAST_SETS && sets.length < FEW_SETS) {
    doubts.push(`With ${sets.length} sets the noise between them is poorly known, so only large changes are found.`);
  }
  const early = sets.find((set, index) => timeOf(set) < timeOf(sets[index - 1] ?? set));
  if (early) {
    doubts.push(`${early.label} was measured before the set that it follows. Add --order date to go by the dates.`);
  }
  return doubts;
}

/** The reasons to doubt a trend, as sentences. */
export function findTrendDoubts(
  sets: readonly SetSummary[],
  cases: readonly CaseTrend[],
  { threshold }: TrendSettings,
): string[] {
  const doubts = doubtsOfSets(sets);
  const series = cases.map((trend) => trend.series);
  const newest = sets.length - 1;

  const lost = series.filter(({ figures, failures }) =>
    figures.at(-1)?.set === newest - 1 && failures.at(-1)?.set !== newest
  );
  if (lost.length > 0) {
    doubts.push(`The newest set lacks ${plural(lost.length, "case")} of the set before it: ${namesOf(lost)}.`);
  }
  const byName = groupBy(series, ({ group, name }) => `${group}\n${name}`);
  const recast = [...byName.values()].flatMap((alike) => alike.slice(1, 2));
  if (recast.length > 0) {
    doubts.push(`The unit of ${namesOf(recast)} changed, so the figures before and after are followed apart.`);
  }
  const noisy = cases.filter(({ noise }) => noise > threshold).map((trend) => trend.series);
  if (noisy.length > 0 && threshold > 0 && sets.length >= LEAST_SETS) {
    doubts.push(
      `The noise between sets is above ${formatPercent(threshold)} in ${plural(noisy.length, "case")}, ` +
        `where a small change can go unseen: ${namesOf(noisy)}.`,
    );
  }
  return doubts;
}
