// From a history to what it shows: each case's changes, the groups that they form, and the verdict.
import { groupBy } from "../../core/collections.ts";
import { isCounted } from "../../core/unit_table.ts";
import { neighbours } from "../../stats/levels.ts";
import { isGated, withOwnThreshold } from "../case_rules.ts";
import { aboveZero } from "../precision.ts";
import { type ChangePoints, findChangePoints } from "./change_points.ts";
import { findTrendDoubts } from "./doubts.ts";
import { findRise } from "./drift.ts";
import { directionOf, groupChanges, shareMoments, sizeOf } from "./grouping.ts";
import { chanceByHabit } from "./habit.ts";
import { type History, type Series, sortedByDate, timeOf } from "./history.ts";
import { findTrendHoldups } from "./holdups.ts";
import { breaksComparison, setupChangesAt } from "./setup.ts";
import type { CaseTrend, Change, Drift, FailingCase, Trend, TrendSettings } from "./types.ts";

/** A drift is sought anew with every set, and machines drift a little too, so it gets this part of the significance. */
const DRIFT_SHARE = 0.1;

/** The index of the set that a series' figure is from. */
function setOf({ figures }: Series, figure: number): number {
  return figures[figure]?.set ?? -1;
}

/** Undoes {@link aboveZero} for a level. */
function asCounted(level: number, series: Series): number {
  return isCounted(series.unit) && level <= aboveZero(0, series) * (1 + 1e-9) ? 0 : level;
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
      before: asCounted(before, series),
      after: asCounted(after, series),
      speedup: series.higherIsBetter ? after / before : before / after,
      confirmed: point !== unconfirmed,
      undoneAt: undoneAt === undefined ? undefined : setOf(series, undoneAt),
      setup: setupChangesAt(setups, at, twoLevels),
    };
  });
}

/** A figure that lies between two steps is printed now as one and now as the other. */
function isBeyondRounding({ series: { step = 0 }, before, after }: Change | Drift): boolean {
  return Math.abs(after - before) > step * (1 + 1e-9);
}

/** Takes back the confirmation of a last slowdown that the case's habits explain, while it can still become an alarm. */
function doubtHabit(changes: readonly Change[], alpha: number, { recent }: TrendSettings): readonly Change[] {
  const last = changes.at(-1);
  if (!last?.confirmed || last.speedup >= 1) return changes;
  const { figures } = last.series;
  const levelStart = changes.at(-2)?.at ?? 0;
  const old = figures.filter(({ set }) => set >= levelStart && set < last.at);
  const fresh = figures.filter(({ set }) => set >= last.at);
  const newest = fresh.at(-1)?.set ?? last.at;
  if (newest - last.at + 1 >= recent || chanceByHabit(old, fresh) < alpha) return changes;
  return [...changes.slice(0, -1), { ...last, confirmed: false }];
}

function followCase(series: Series, { sets, series: all }: History, settings: TrendSettings): CaseTrend {
  const found = findChangePoints(series.figures.map(({ value }) => aboveZero(value, series)), {
    ...withOwnThreshold(settings, series),
    cases: all.length,
  });
  const changes = changesOf(series, found, sets.length - 1).filter(isBeyondRounding);
  return {
    series,
    changes: doubtHabit(changes, settings.significance / all.length, settings),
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

/** A drift is sought from the last change of the GPU model or the timing on, since figures before that do not compare. */
function findDrift({ series, changes }: CaseTrend, { sets, series: all }: History, settings: TrendSettings): Drift[] {
  const { threshold, significance, recent } = withOwnThreshold(settings, series);
  const start = changes.findLast(({ setup }) => breaksComparison(setup))?.at ?? 0;
  const figures = series.figures.filter(({ set }) => set >= start);
  const recentFigures = figures.filter(({ set }) => set >= sets.length - recent).length;
  if (recentFigures === 0) return [];
  const sign = series.higherIsBetter ? -1 : 1;
  const costs = figures.map(({ value }) => sign * Math.log(aboveZero(value, series)));
  const rise = findRise(costs, {
    least: Math.log1p(threshold),
    alpha: DRIFT_SHARE * significance / all.length,
    recent: recentFigures,
  });
  if (!rise) return [];
  const { from, to } = rise;
  const since = figures[rise.start]?.set ?? start;
  const before = asCounted(Math.exp(sign * from), series);
  const after = asCounted(Math.exp(sign * to), series);
  return [{ series, since, before, after, speedup: Math.exp(from - to) }];
}

function overallOf(
  { alarms, drifts, failing, holdups }: Pick<Trend, "alarms" | "drifts" | "failing" | "holdups">,
): Trend["overall"] {
  if (alarms.length + drifts.length > 0) return "slower";
  if (failing.length > 0) return "failed";
  return holdups.length > 0 ? "no-answer" : "steady";
}

/** The cases with a step that raises the alarm, or a drift. */
export function slowedCases({ alarms, drifts }: Pick<Trend, "alarms" | "drifts">): Set<Series> {
  return new Set([...alarms, ...drifts].map(({ series }) => series));
}

/** Cases with an alarm, then those that fail, then the others by their largest change. */
function changedFirst(
  cases: readonly CaseTrend[],
  slowed: ReadonlySet<Series>,
  failing: readonly FailingCase[],
): CaseTrend[] {
  const failingSeries = new Set(failing.map(({ series }) => series));
  const ranked = cases.map((trend) => ({
    trend,
    urgency: slowed.has(trend.series) ? 2 : Number(failingSeries.has(trend.series)),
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
  const gated = aligned.filter(({ series }) => isGated(series));
  const alarms = changes.filter((change) => isGated(change.series) && isAlarm(change, sets.length - settings.recent));
  const alarmSet = new Set(alarms);
  const failing = gated.flatMap(({ series }) => findFailing(series, sets.length - 1));

  const newestFirst = groupChanges(changes, (change) => moments.get(change) ?? change.at);
  const byAlarm = groupBy(newestFirst, (group) => group.changes.some((change) => alarmSet.has(change)));
  const groups = [...byAlarm.get(true) ?? [], ...byAlarm.get(false) ?? []];
  const isOneStep = (drift: Drift): boolean =>
    alarms.some((step) => step.series === drift.series && 2 * sizeOf(step) > sizeOf(drift));
  const drifts = gated.flatMap((trend) => findDrift(trend, timed, settings)).filter((drift) =>
    isBeyondRounding(drift) && !isOneStep(drift)
  );
  const slowed = slowedCases({ alarms, drifts });
  const answered = new Set([...slowed, ...failing.map(({ series }) => series)]);
  const holdups = findTrendHoldups(timed, gated.filter(({ series }) => !answered.has(series)), settings);
  const findings = { alarms, drifts, failing, holdups, groups, cases: changedFirst(aligned, slowed, failing) };
  return {
    sets,
    settings,
    overall: overallOf(findings),
    ...findings,
    setupChanges: listSetupChanges(timed.series),
    warnings: findTrendDoubts(sets, aligned, settings),
  };
}

/** As {@link followHistory}, for sets whose order nobody vouches for. They pass only if they do by their dates too. */
export function followAndCheckDates(history: History, settings: TrendSettings): Trend {
  const trend = followHistory(history, settings);
  const times = history.sets.map(timeOf);
  const isDisordered = !times.some(Number.isNaN) && neighbours(times).some(([first, second]) => second < first);
  if (!isDisordered || trend.overall !== "steady") return trend;
  const byDate = followHistory(sortedByDate(history), settings);
  if (byDate.overall === "steady") return trend;
  const unsound = [...slowedCases(byDate), ...[...byDate.failing, ...byDate.holdups].flatMap(({ series }) => series)];
  const names = new Set(unsound.map(({ name }) => name));
  const series = history.series.filter(({ name }) => names.has(name));
  return { ...trend, overall: "no-answer", holdups: [{ cause: "order", series }] };
}
