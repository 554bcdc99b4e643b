import { LEAST_SETS } from "../../compare/trend/holdups.ts";
import { slowedCases } from "../../compare/trend/trend.ts";
import type { Change, Trend } from "../../compare/trend/types.ts";
import type { Cell } from "../../core/csv.ts";
import type { ResultSet } from "../../core/result_set.ts";
import type { Content, Test, TestSuite } from "../../report/findings.ts";
import { noAnswerTest } from "../../report/no_answer.ts";
import { blocksOfTrend } from "./blocks.ts";
import { galleryOf } from "./gallery.ts";
import { describeTrendHoldup } from "./holdups.ts";
import { bisectCommand, describeCaseTrend, describeOutcome, headlineOf, labelOfSet } from "./wording.ts";

/** The speedup, where it is a true ratio. Beside a count of zero it only ranks the change and gives its direction. */
function ratioOf({ speedup, before, after }: Pick<Change, "speedup" | "before" | "after">): number | undefined {
  return before === 0 || after === 0 ? undefined : speedup;
}

function changeJson(change: Change, alarms: ReadonlySet<Change>): object {
  const { series: { name, group, unit }, at, before, after, earliest, latest, undoneAt = null, setup } = change;
  return {
    name,
    at,
    speedup: ratioOf(change) ?? null,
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
function jsonOfTrend(trend: Trend): object {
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
    drifts: trend.drifts.map(({ series: { name, group, unit }, ...drift }) => ({
      name,
      group,
      unit,
      ...drift,
      speedup: ratioOf(drift) ?? null,
    })),
    holdups: trend.holdups.map((holdup) => ({
      cause: holdup.cause,
      cases: holdup.series.map(({ name }) => name),
      message: describeTrendHoldup(holdup, trend),
    })),
    failing: trend.failing.map(({ series: { name, group }, since, cause }) => ({ name, group, since, cause })),
    setupChanges: trend.setupChanges,
    warnings: trend.warnings,
    sets: trend.sets.map(({ label, source, startedAt, commit }) => ({ label, source, startedAt, commit })),
    cases: trend.cases.map(({ series: { name, group, unit, higherIsBetter, rule }, noise, outliers }) => (
      { name, group, unit, higherIsBetter, rule, noise, outliers }
    )),
  };
}

const TITLES = ["name", "group", "set", "speedup", "before", "after", "unit", "outcome", "alarm"];

/** A row for each change, oldest first, and then for each drift. */
function rowsOfTrend(trend: Trend): Cell[][] {
  const alarms = new Set(trend.alarms);
  const changes = trend.cases.flatMap(({ changes }) => changes).sort((a, b) => a.at - b.at);
  const rows = changes.map((change) => {
    const { series: { name, group, unit }, at, before, after } = change;
    const outcome = describeOutcome(change, trend);
    return [
      name,
      group,
      labelOfSet(trend, at),
      ratioOf(change),
      before,
      after,
      unit,
      outcome,
      Number(alarms.has(change)),
    ];
  });
  const drifts = trend.drifts.map((drift) => {
    const { series: { name, group, unit }, since, before, after } = drift;
    return [name, group, labelOfSet(trend, since), ratioOf(drift), before, after, unit, "drifts", 1];
  });
  return [TITLES, ...rows, ...drifts];
}

/** A test for each case. As in every report, a failure is what makes the exit status 1. */
function testsOfTrend(trend: Trend): TestSuite[] {
  const slowed = slowedCases(trend);
  const failing = new Set(trend.failing.map(({ series }) => series));
  const holdups = new Map(trend.holdups.flatMap((holdup) => holdup.series.map((series) => [series, holdup] as const)));
  const tests = trend.cases.map((item): Test => {
    const { series } = item;
    const test = { name: series.name, group: series.group, message: describeCaseTrend(item, trend) };
    if (slowed.has(series)) return { ...test, outcome: "failure", type: "slower" };
    if (failing.has(series)) return { ...test, outcome: "failure", type: "failed" };
    const holdup = holdups.get(series);
    if (holdup) return noAnswerTest(test, describeTrendHoldup(holdup, trend));
    return { ...test, outcome: series.figures.length < LEAST_SETS ? "skipped" : "passed" };
  });
  const { title, text } = headlineOf(trend);
  return [{ name: "trend", tests, output: [`${title}: ${text}`, ...trend.warnings] }];
}

/** A dashboard keeps its own history, and gets only the `newest` set. */
export function contentOfTrend(trend: Trend, newest: ResultSet): Content {
  return {
    title: `Trend from ${labelOfSet(trend, 0)} to ${labelOfSet(trend, trend.sets.length - 1)}`,
    blocks: (medium) => blocksOfTrend(trend, medium, medium === "page" ? [galleryOf(trend)] : []),
    json: () => jsonOfTrend(trend),
    rows: () => rowsOfTrend(trend),
    tests: () => testsOfTrend(trend),
    tracked: { sets: [newest], comparisons: [] },
  };
}
