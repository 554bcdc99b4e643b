// The sentences that every report of a trend shares.
import { isGated } from "../../compare/case_rules.ts";
import { directionOf } from "../../compare/trend/grouping.ts";
import { LEAST_SETS } from "../../compare/trend/holdups.ts";
import { breaksComparison, type SetupChange } from "../../compare/trend/setup.ts";
import { slowedCases } from "../../compare/trend/trend.ts";
import type { CaseTrend, Change, ChangeGroup, Trend } from "../../compare/trend/types.ts";
import { distinct } from "../../core/collections.ts";
import { listSome, patternOfNames, plural, shorten, shortHash } from "../../core/text.ts";
import { formatPercent } from "../../core/units.ts";
import { joinConcealed } from "../../core/words.ts";
import { NO_ANSWER_TITLE } from "../../report/no_answer.ts";
import { describeRule, formatPlainPercent } from "../../report/wording.ts";

const FULL_HASH = /^[0-9a-f]{40,64}$/;
// A bisection needs only the clearest few of a group's cases, and each one more costs time at every step.
const CASES_TO_BISECT = 3;

export function labelOfSet({ sets }: Trend, index: number): string {
  return sets[index]?.label ?? "";
}

/** The day on which a set was measured, where that is known. */
export function dayOfSet({ sets }: Trend, index: number): string | undefined {
  return sets[index]?.startedAt?.slice(0, "2026-01-31".length);
}

/** A set's label, with its day unless the label shows it. */
export function describeSet(trend: Trend, index: number): string {
  const label = labelOfSet(trend, index);
  const day = dayOfSet(trend, index);
  return day === undefined || label.includes(day) ? label : `${label} (${day})`;
}

/** The verdict: one word, and a sentence. */
export function headlineOf(trend: Trend): { title: string; text: string } {
  const { overall, drifts, holdups, failing, groups, cases, sets, settings } = trend;
  const share = (count: number): string => `${count} of ${plural(cases.length, "case")}`;
  const lately = `in the last ${plural(Math.min(settings.recent, sets.length), "set")}`;
  const newest = labelOfSet(trend, sets.length - 1);
  switch (overall) {
    case "slower": {
      const began = drifts.length > 0 ? "began or grew" : "began";
      const slowed = share(slowedCases(trend).size);
      return { title: "SLOWER", text: `A slowdown that ${began} ${lately} still stands in ${slowed}` };
    }
    case "failed":
      return { title: "FAILS", text: `${newest} fails in ${share(failing.length)} that ran before` };
    case "no-answer": {
      const held = share(holdups.flatMap(({ series }) => series).length);
      return { title: NO_ANSWER_TITLE, text: `The sets up to ${newest} cannot rule out a slowdown in ${held}` };
    }
    case "steady": {
      const changed = cases.filter(({ changes }) => changes.length > 0).length;
      if (groups.length === 0) {
        return {
          title: "NO CHANGE",
          text: `None was found in ${plural(cases.length, "case")} over ${sets.length} sets`,
        };
      }
      const inGate = cases.every(({ series }) => isGated(series)) ? "" : " in the gate";
      return {
        title: "NO NEW SLOWDOWN",
        text: `${share(changed)} changed, but no slowdown of the code ${lately} stands${inGate}`,
      };
    }
  }
}

/** Such as `15.0% slower`. Twice the time is `2.0× slower`, and half is `2.0× faster`. */
export function describeSize(change: Pick<Change, "speedup"> & Partial<Pick<Change, "before" | "after">>): string {
  if (change.before === 0 || change.after === 0) return directionOf(change);
  const factor = Math.max(change.speedup, 1 / change.speedup);
  const size = factor < 2 ? formatPercent(factor - 1) : `${factor.toFixed(1)}×`;
  return `${size} ${directionOf(change)}`;
}

/** The largest slowdown that raises the alarm, as a sentence to follow the verdict's. Empty if there is none. */
export function describeWorstAlarm({ alarms, drifts }: Trend): string {
  const [worst] = [...alarms, ...drifts].filter(({ speedup }) => speedup < 1).sort((a, b) => a.speedup - b.speedup);
  return worst ? ` The worst case, ${shorten(worst.series.label, 150)}, is ${describeSize(worst)}.` : "";
}

/** What became of a change. */
export function describeOutcome(change: Change, trend: Trend): string {
  if (!change.confirmed) return "unconfirmed";
  if (change.undoneAt === undefined) return "stands";
  return `${directionOf(change) === "slower" ? "mended" : "lost"} at ${labelOfSet(trend, change.undoneAt)}`;
}

export function describeSetupChange({ fact, from, to }: SetupChange): string {
  return `${fact} changed from ${from} to ${to}`;
}

export function titleOfGroup({ at, direction, confirmed, changes }: ChangeGroup, trend: Trend): string {
  return `${describeSet(trend, at)}: ${plural(changes.length, "case")} ${direction}${confirmed ? "" : ", unconfirmed"}`;
}

function commitsOf({ lastOld, firstNew }: ChangeGroup, { sets }: Trend): { good: string; bad: string } | undefined {
  const good = sets[lastOld]?.commit;
  const bad = sets[firstNew]?.commit;
  return good && bad ? { good, bad } : undefined;
}

/** What a reader should know of a group before looking for its cause. */
export function remarksOnGroup(group: ChangeGroup, trend: Trend): string[] {
  const remarks = group.setup.map((change) => `The ${describeSetupChange(change)} at the same time.`);
  if (breaksComparison(group.setup)) return [...remarks, "So this step says nothing of the code."];
  if (group.firstNew - group.lastOld > 1) {
    remarks.push(`It happened between ${labelOfSet(trend, group.lastOld)} and ${labelOfSet(trend, group.firstNew)}.`);
  }
  const commits = commitsOf(group, trend);
  if (commits && commits.good === commits.bad) remarks.push("The commit did not change, so the cause lies elsewhere.");
  return remarks;
}

/** The command that finds the commit behind a group, where its sets' commits are known. */
export function bisectCommand(group: ChangeGroup, trend: Trend): string | undefined {
  const commits = commitsOf(group, trend);
  if (!commits || commits.good === commits.bad || breaksComparison(group.setup)) return undefined;
  const refs = [commits.good, commits.bad].map((commit) => FULL_HASH.test(commit) ? shortHash(commit) : commit);
  const names = distinct(group.changes.map(({ series }) => series.name)).slice(0, CASES_TO_BISECT);
  const flags = trend.sets[group.firstNew]?.bisectFlags ?? ["--build", "CMD", "--bench", "CMD"];
  return joinConcealed([...trend.launcher ?? [], "bisect", ...refs, "--filter", patternOfNames(names), ...flags]);
}

/** For the terminal, which leaves the method to the reports. */
export function explainChanges({ settings: { threshold } }: Trend): string {
  const size = threshold > 0 ? ` of ${formatPlainPercent(threshold)} or more` : "";
  return `A change is a step${size} that lasts for two sets, and that noise is unlikely to explain.`;
}

export function describeTrendMethod({ sets, settings: { threshold, significance } }: Trend): string {
  return `Each of the ${sets.length} sets is one observation. A change takes two sets at the new level, a step of ` +
    `${formatPercent(threshold)}, and a t test at ${significance} for all cases together.`;
}

/** All that is known of one case, in a line. */
export function describeCaseTrend({ series, changes, noise }: CaseTrend, trend: Trend): string {
  const steps = changes.map((change) =>
    `${describeSize(change)} at ${labelOfSet(trend, change.at)}${change.confirmed ? "" : " (unconfirmed)"}`
  );
  const drift = trend.drifts.find((item) => item.series === series);
  if (drift) steps.push(`drifts, ${describeSize(drift)} since ${labelOfSet(trend, drift.since)}`);
  if (trend.failing.some((failing) => failing.series === series)) steps.push("now fails");
  const unchanged = series.figures.length < LEAST_SETS ? "too few sets" : "no change";
  const facts = [steps.length > 0 ? listSome(steps.reverse(), 6) : unchanged];
  if (series.figures.length > 1) facts.push(`noise ${formatPercent(noise)}`);
  if (series.unit !== "ms") facts.push(`in ${series.unit}, ${series.higherIsBetter ? "higher" : "lower"} is better`);
  if (series.group !== undefined) facts.push(series.group);
  return distinct([...facts, describeRule(series.rule)]).join("; ");
}
