import { listSome, plural } from "../../core/text.ts";
import { formatPercent } from "../../core/units.ts";
import { type Series, type SetSummary, timeOf } from "./history.ts";
import { LEAST_SETS } from "./holdups.ts";
import type { CaseTrend, TrendSettings } from "./types.ts";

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

/** What limits a trend's sight, as sentences. */
export function findTrendDoubts(
  sets: readonly SetSummary[],
  cases: readonly CaseTrend[],
  { threshold }: TrendSettings,
): string[] {
  const doubts = doubtsOfSets(sets);
  const noisy = cases.filter(({ noise }) => noise > threshold).map((trend) => trend.series);
  if (noisy.length > 0 && threshold > 0 && sets.length >= LEAST_SETS) {
    doubts.push(
      `The noise between sets is above ${formatPercent(threshold)} in ${plural(noisy.length, "case")}, ` +
        `where a small change can go unseen: ${namesOf(noisy)}.`,
    );
  }
  return doubts;
}
