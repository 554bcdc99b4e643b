import type { Change, Trend } from "../../compare/trend/types.ts";
import { bisectCommand } from "./wording.ts";

function changeJson(change: Change, alarms: ReadonlySet<Change>): object {
  const { series: { name, group, unit }, at, speedup, before, after, earliest, latest, undoneAt = null, setup } =
    change;
  return {
    name,
    at,
    speedup,
    group,
    unit,
    before,
    after,
    earliest,
    latest,
    undoneAt,
    setup,
    alarm: alarms.has(change),
  };
}

/** A trend for other programs, as docs/trend.md describes it. */
export function jsonOfTrend(trend: Trend): object {
  const alarms = new Set(trend.alarms);
  const oldestFirst = trend.cases.flatMap(({ changes }) => changes).sort((a, b) => a.at - b.at);
  return {
    format: "wavekit-trend",
    version: 1,
    verdict: trend.overall,
    settings: trend.settings,
    changes: oldestFirst.filter(({ confirmed }) => confirmed).map((change) => changeJson(change, alarms)),
    unconfirmed: oldestFirst.filter(({ confirmed }) => !confirmed).map((change) => changeJson(change, alarms)),
    groups: trend.groups.map((group) => ({
      at: group.at,
      direction: group.direction,
      confirmed: group.confirmed,
      names: group.changes.map(({ series }) => series.name),
      bisect: bisectCommand(group, trend) ?? null,
    })),
    failing: trend.failing.map(({ series: { name, group }, since, cause }) => ({ name, group, since, cause })),
    setupChanges: trend.setupChanges,
    warnings: trend.warnings,
    sets: trend.sets.map(({ label, source, startedAt, commit }) => ({ label, source, startedAt, commit })),
    cases: trend.cases.map(({ series: { name, group, unit, higherIsBetter }, noise, outliers }) => (
      { name, group, unit, higherIsBetter, noise, outliers }
    )),
  };
}
