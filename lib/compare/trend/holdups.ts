// What keeps a history from passing, although it shows no slowdown.
import { groupBy } from "../../core/collections.ts";
import { median } from "../../stats/summary.ts";
import { withOwnThreshold } from "../case_rules.ts";
import { passRuleOf, reachesBound } from "../gate.ts";
import { chanceByHabit } from "./habit.ts";
import type { Figure, History, Series } from "./history.ts";
import { type SetupChange, setupChangesAt } from "./setup.ts";
import type { CaseTrend, TrendHoldup, TrendSettings } from "./types.ts";

/** Two levels of two figures each are the least that can show a change. */
export const LEAST_SETS = 4;

/** A slowdown that is not yet confirmed holds up the answer from this many thresholds on. */
const FAR_OUTSIDE = 2.5;

function lastSeen({ figures, failures }: Series): number {
  return Math.max(figures.at(-1)?.set ?? -1, failures.at(-1)?.set ?? -1);
}

/** Whether the newest figure is far outside the noise, or slower than its level by `bound`, and no habit explains it. */
function looksSlow(
  { series, changes }: CaseTrend,
  firstRecent: number,
  bound: number,
  settings: TrendSettings,
): boolean {
  const levelStart = changes.findLast(({ confirmed }) => confirmed)?.at ?? 0;
  const figures = series.figures.filter(({ set }) => set >= levelStart);
  const doubted = changes.find(({ confirmed }) => !confirmed);
  // In a short history all sets are recent, and its first half must stand for the past.
  const pastCount = Math.max(figures.filter(({ set }) => set < firstRecent).length, figures.length >> 1);
  const old = doubted ? figures.filter(({ set }) => set < doubted.at) : figures.slice(0, pastCount);
  if (old.length === 0) return false;
  const level = median(old.map(({ value }) => value));
  const least = doubted ? Math.min(bound, FAR_OUTSIDE * settings.threshold) : bound;
  const isSlow = ({ value }: Figure): boolean =>
    reachesBound(series.higherIsBetter ? value / level : level / value, least);
  const slow = figures.slice(figures.findLastIndex((figure) => !isSlow(figure)) + 1);
  return slow.length > 0 && chanceByHabit(old, slow) < settings.significance;
}

/** The facts that changed in the recent sets. */
function recentSetupChanges({ figures }: Series, firstRecent: number): SetupChange[] {
  const setups = figures.map(({ setup }) => setup);
  return figures.flatMap(({ set }, index) => set >= firstRecent ? setupChangesAt(setups, index) : []);
}

/** Why each case has no answer, and whether the whole history is too short for one. */
export function findTrendHoldups(
  { sets }: History,
  cases: readonly CaseTrend[],
  settings: TrendSettings,
): TrendHoldup[] {
  const { allowMissing, allowBias } = settings;
  const newest = sets.length - 1;
  const firstRecent = sets.length - settings.recent;
  const all = cases.map(({ series }) => series);
  const keyOf = ({ group, name }: Series): string => `${group}\n${name}`;
  const present = new Set(all.filter((series) => lastSeen(series) === newest).map(keyOf));
  const isShort = all.every(({ figures }) => figures.length < LEAST_SETS);

  function causeOf(trend: CaseTrend): TrendHoldup["cause"] | undefined {
    const { series } = trend;
    if (lastSeen(series) < newest) {
      if (lastSeen(series) + 1 < firstRecent) return undefined;
      if (present.has(keyOf(series))) return "unit";
      return allowMissing ? undefined : "missing";
    }
    if (isShort) return "short";
    const facts = recentSetupChanges(series, firstRecent).map(({ fact }) => fact);
    if (facts.includes("timing")) return "timing";
    if (facts.includes("GPU model")) return allowBias ? undefined : "hardware";
    const own = withOwnThreshold(settings, series);
    const { bound } = passRuleOf(own, own.threshold);
    return settings.recent > 0 && looksSlow(trend, firstRecent, bound, own) ? "slow" : undefined;
  }

  return [...groupBy(cases, causeOf)].flatMap(([cause, held]) =>
    cause === undefined ? [] : { cause, series: held.map(({ series }) => series) }
  );
}
