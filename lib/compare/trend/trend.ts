// From a history to what it shows: each case's changes, the groups that they form, and the verdict.
import { groupBy } from "../../core/collections.ts";
import { aboveZero } from "../precision.ts";
import { type ChangePoints, findChangePoints } from "./change_points.ts";
import { findTrendDoubts, LEAST_SETS } from "./doubts.ts";
import { directionOf, groupChanges, shareMoments, sizeOf } from "./grouping.ts";
import type { History, Series } from "./history.ts";
import { breaksComparison, setupChangesAt } from "./setup.ts";
import type { CaseTrend, Change, FailingCase, Trend, TrendSettings } from "./types.ts";

/** The index of the set that a series' figure is from. */
function setOf({ figures }: Series, figure: number): number {
  return figures[figure]?.set ?? -1;
}

/** The changes of a series, with places that count sets instead of figures. */
function changesOf(series: Series, found: ChangePoints, newest: number): Change[] {
  const { changes, unconfirmed } = found;
  // An unconfirmed change counts only in the newest set. If the case has gone since, nothing can confirm it.
  const points = unconfirmed && setOf(series, unconfirmed.at) === newest ? [...changes, unconfirmed] : changes;
  const setups = series.figures.map(({ setup }) => setup);
  return points.map((point, index) => {
    const { at, earliest, latest, before, after, undoneAt } = point;
    const twoLevels = { start: points[index - 1]?.at ?? 0, end: points[index + 1]?.at ?? setups.length };
    return {
      series,
      at: setOf(series, at),
      earliest: setOf(series, earliest - 1) + 1,
      latest: setOf(series, latest),
      before,
      after,
      speedup: series.higherIsBetter ? after / before : before / after,
      confirmed: point !== unconfirmed,
      undoneAt: undoneAt === undefined ? undefined : setOf(series, undoneAt),
      setup: setupChangesAt(setups, at, twoLevels),
    };
  });
}

/** A figure that lies between two steps is printed now as one and now as the other. */
function isBeyondRounding({ series: { step = 0 }, before, after }: Change): boolean {
  return Math.abs(after - before) > step * (1 + 1e-9);
}

function followCase(series: Series, { sets, series: all }: History, settings: TrendSettings): CaseTrend {
  const found = findChangePoints(series.figures.map(({ value }) => aboveZero(value, series)), {
    ...settings,
    cases: all.length,
  });
  return {
    series,
    changes: changesOf(series, found, sets.length - 1).filter(isBeyondRounding),
    outliers: found.outliers.map((figure) => setOf(series, figure)),
    noise: found.noise,
  };
}

/** Moves each change to the moment that it shares with others. Gives the moved cases, and each change's moment. */
function alignCases(cases: readonly CaseTrend[]): { aligned: CaseTrend[]; moments: Map<Change, number> } {
  // A change that came with a new setup is known to be at that set.
  const movable = cases.flatMap(({ changes }) => changes).filter(({ confirmed, setup }) => confirmed && !setup.length);
  const shared = new Map([...groupBy(movable, directionOf).values()].flatMap((alike) => [...shareMoments(alike)]));
  const momentOf = (change: Change): number => shared.get(change) ?? change.at;
  const newAt = (change: Change): number =>
    change.series.figures.find(({ set }) => set >= momentOf(change))?.set ?? change.at;

  const moments = new Map<Change, number>();
  const aligned = cases.map((trend) => {
    const changes = trend.changes.map((change) => {
      const undoing = trend.changes.find(({ at }) => at === change.undoneAt);
      const moved = { ...change, at: newAt(change), undoneAt: undoing && newAt(undoing) };
      moments.set(moved, momentOf(change));
      return moved;
    });
    return { ...trend, changes };
  });
  return { aligned, moments };
}

function findFailing(series: Series, newest: number): FailingCase[] {
  const last = series.failures.at(-1);
  if (last?.set !== newest) return [];
  const failedSets = new Set(series.failures.map(({ set }) => set));
  const lastClean = series.figures.findLast(({ set }) => !failedSets.has(set));
  if (!lastClean) return [];
  const first = series.failures.find(({ set }) => set > lastClean.set) ?? last;
  return [{ series, since: first.set, cause: last.cause }];
}

function listSetupChanges(all: readonly Series[]): Trend["setupChanges"] {
  // Cases that were absent for a while meet a change late, so each change is dated by the first case to meet it.
  const found = all.flatMap(({ figures }) => {
    const setups = figures.map(({ setup }) => setup);
    if (setups.every((setup) => setup === setups[0])) return [];
    return figures.flatMap(({ set }, index) => setupChangesAt(setups, index).map((change) => ({ ...change, at: set })));
  });
  found.sort((a, b) => a.at - b.at);
  const byFact = groupBy(found, ({ fact }) => fact);
  const firsts = [...byFact.values()].flatMap((changes) =>
    changes.filter(({ at, to }, index) => at !== changes[index - 1]?.at && to !== changes[index - 1]?.to)
  );
  return firsts.sort((a, b) => a.at - b.at);
}

function isAlarm(change: Change, firstRecent: number): boolean {
  const stands = change.confirmed && change.undoneAt === undefined;
  return change.speedup < 1 && stands && change.at >= firstRecent && !breaksComparison(change.setup);
}

function overallOf(
  { alarms, failing, groups, cases }: Pick<Trend, "alarms" | "failing" | "groups" | "cases">,
): Trend["overall"] {
  if (alarms.length > 0) return "slower";
  if (failing.length > 0) return "failed";
  const maybeSlower = groups.some(({ confirmed, direction, setup }) =>
    !confirmed && direction === "slower" && !breaksComparison(setup)
  );
  if (maybeSlower) return "unconfirmed";
  return cases.some(({ series }) => series.figures.length >= LEAST_SETS) ? "steady" : "short";
}

/** Cases with an alarm, then those that fail, then the others by their largest change. */
function changedFirst(
  cases: readonly CaseTrend[],
  alarms: ReadonlySet<Change>,
  failing: readonly FailingCase[],
): CaseTrend[] {
  const failingSeries = new Set(failing.map(({ series }) => series));
  const ranked = cases.map((trend) => ({
    trend,
    urgency: trend.changes.some((change) => alarms.has(change)) ? 2 : Number(failingSeries.has(trend.series)),
    size: Math.max(0, ...trend.changes.map(sizeOf)),
  }));
  return ranked.sort((a, b) => b.urgency - a.urgency || b.size - a.size).map(({ trend }) => trend);
}

/** Finds what changed in a history, when, and whether it still stands. */
export function followHistory(history: History, settings: TrendSettings): Trend {
  const { sets } = history;
  const timed = { sets, series: history.series.filter(({ figures }) => figures.length > 0) };
  const { aligned, moments } = alignCases(timed.series.map((series) => followCase(series, timed, settings)));
  const changes = aligned.flatMap((trend) => trend.changes);
  const alarms = changes.filter((change) => isAlarm(change, sets.length - settings.recent));
  const alarmSet = new Set(alarms);
  const failing = timed.series.flatMap((series) => findFailing(series, sets.length - 1));

  const newestFirst = groupChanges(changes, (change) => moments.get(change) ?? change.at);
  const byAlarm = groupBy(newestFirst, (group) => group.changes.some((change) => alarmSet.has(change)));
  const groups = [...byAlarm.get(true) ?? [], ...byAlarm.get(false) ?? []];
  const findings = { alarms, failing, groups, cases: changedFirst(aligned, alarmSet, failing) };
  return {
    sets,
    settings,
    overall: overallOf(findings),
    ...findings,
    setupChanges: listSetupChanges(timed.series),
    warnings: findTrendDoubts(sets, aligned, settings),
  };
}
