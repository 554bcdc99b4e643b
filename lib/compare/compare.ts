import { zip } from "../core/collections.ts";
import { UserError } from "../core/errors.ts";
import { relabelCases } from "../core/kernel_names/case_labels.ts";
import { sum } from "../core/numbers.ts";
import { casesOfParts, hasParts } from "../core/parts.ts";
import type { CaseResult, ResultSet } from "../core/result_set.ts";
import { isGated, ruleApplier, withOwnThreshold } from "./case_rules.ts";
import { testChosenRounds } from "./chosen_rounds.ts";
import { findDoubts } from "./doubts.ts";
import { mayFailMore } from "./failures.ts";
import { testFixedRounds } from "./fixed_rounds.ts";
import { holdupOf, holdupsOf, type PassRule, passRuleOf, slowerPartsOf, slowLookingParts } from "./gate.ts";
import { geomeanOf, isNoiseUnknown } from "./geomean.ts";
import { unmatchedDescriber } from "./key_notes.ts";
import { SAME_WITHIN } from "./limits.ts";
import { isJudged, VERDICTS } from "./order.ts";
import { pairCases } from "./pairing.ts";
import { breakDown } from "./parts/breakdown.ts";
import { asPrinted, judgeExact } from "./precision.ts";
import { settingsOf, settingsOfCase } from "./settings.ts";
import { describeStragglers, findStragglers } from "./stragglers.ts";
import { isTestable, triage } from "./triage.ts";
import {
  type CaseComparison,
  type CompareOptions,
  type Comparison,
  type Finding,
  isChange,
  type MeasuredCase,
  type Sets,
  type Settings,
  type Testable,
  type Verdict,
} from "./types.ts";

/** One candidate's cases, before any is tested. */
interface Draft {
  sets: Sets;
  settings: Settings;
  pass: PassRule;
  cases: readonly CaseComparison[];
  testable: readonly (CaseComparison & Testable)[];
}

/** Refuses two sets that differ in unit or direction as a whole. Cases with their own are checked one by one. */
function checkAlike([reference, candidate]: Sets): void {
  const sameDirection = (reference.higherIsBetter ?? false) === (candidate.higherIsBetter ?? false);
  if (reference.unit === candidate.unit && sameDirection) return;
  const hasOwnScale = ({ unit, higherIsBetter }: CaseResult): boolean =>
    unit !== undefined || higherIsBetter !== undefined;
  if (reference.cases.some(hasOwnScale) || candidate.cases.some(hasOwnScale)) return;
  throw new UserError(`${reference.source} and ${candidate.source} measure different things. Compare like with like.`);
}

function draftOf(sets: Sets, options: CompareOptions): Draft {
  checkAlike(sets);
  const pairs = pairCases(sets[0].cases, sets[1].cases, options);
  const settings = settingsOf(sets, pairs, options);
  const pass = passRuleOf(options, settings.threshold);
  settings.bound = pass.bound;
  const cases = pairs.map((pair) => triage(pair, sets, settings));
  const describeUnmatched = unmatchedDescriber(pairs, sets);
  const testable: (CaseComparison & Testable)[] = [];
  for (const [item, pair] of zip(cases, pairs)) {
    const difference = describeUnmatched(pair);
    if (difference) addNote(item, difference);
    if (!isTestable(item)) continue;
    const exact = item.verdict === "inconclusive" && judgeExact(item, settingsOfCase(settings, item));
    if (exact) Object.assign(item, exact);
    else testable.push(item);
  }
  return { sets, settings, pass, cases, testable };
}

function addNote(item: CaseComparison, remark: string): void {
  item.note = item.note ? `${item.note}; ${remark}` : remark;
}

/** Writes a test's finding into its case. */
function record(item: CaseComparison & Testable, tested: Finding, draft: Draft): void {
  const { sets } = draft;
  const settings = settingsOfCase(draft.settings, item);
  const { remark, ...finding } = asPrinted(item, tested, settings);
  const { by, margin = SAME_WITHIN } = settings;
  const { reference, candidate, higherIsBetter } = item;
  Object.assign(item, finding);
  if (item.nowFails || item.mismatch) {
    item.verdict = item.nowFails ? "failed" : "unmatched";
    item.roundsNeeded = undefined;
    return;
  }
  if (remark) addNote(item, remark);
  const stragglers = by === "process" && findStragglers(reference.values, candidate.values, { margin, higherIsBetter });
  if (stragglers) addNote(item, describeStragglers(stragglers, sets[stragglers.side === "reference" ? 0 : 1].label));
  const isUneven = stragglers || mayFailMore(reference.result, candidate.result);
  if (item.verdict === "same" && isUneven) item.verdict = "inconclusive";
  // The interval describes the typical process. It says nothing of stragglers, so with those no change is ruled out.
  if (
    item.verdict === "inconclusive" && by === "process" && !finding.noiseUnknown && !stragglers &&
    item.unclear !== "mixed" && item.unclear !== "unproven"
  ) {
    item.changeAtMost = Math.max(finding.high, 1 / finding.low) - 1;
  }
}

/**
 * The settings with this candidate's share of the significance. Each is corrected within its share, so that one that
 * is really slower cannot lower the bar for the others.
 */
function withOwnShare({ settings, testable }: Draft, comparisons: number): Settings {
  if (settings.correction === "none" || testable.length === comparisons) return settings;
  return { ...settings, significance: settings.significance * testable.length / comparisons };
}

function testCases(draft: Draft, comparisons: number, { intervals = true }: CompareOptions): void {
  const { settings, testable } = draft;
  const { rule } = settings;
  const byRule = rule && testChosenRounds(testable, { ...settings, rule, comparisons });
  for (const [item, finding] of byRule ?? []) record(item, finding, draft);
  const unpaired = testable.filter((item) => !byRule?.has(item));
  for (const [item, finding] of testFixedRounds(unpaired, withOwnShare(draft, comparisons), { intervals })) {
    record(item, finding, draft);
  }
}

/** Parts share a significance of their own, and so take none from their total. Within the margin, none is called. */
function addBreakdowns({ sets, settings, testable }: Draft, options: CompareOptions, candidates: number): void {
  const totals = testable.filter(({ reference, candidate, mismatch }) =>
    hasParts(reference.result) && hasParts(candidate.result) && !mismatch
  );
  const ofParts = { ...options, threshold: Math.max(SAME_WITHIN, settings.threshold) };
  const ruled = ruleApplier(options.caseRules ?? sets[1].caseRules ?? []);
  for (const total of totals) {
    total.breakdown = breakDown(total, settings, (before, after) => {
      const draft = draftOf(
        [{ ...sets[0], cases: before.map(ruled) }, { ...sets[1], cases: after.map(ruled) }],
        ofParts,
      );
      testCases(draft, draft.testable.length * totals.length * candidates, ofParts);
      return draft.cases;
    });
  }
}

/** A run may have stored a profile's kernels as plain cases. Those are compared with the other side's parts. */
function inOneForm(sets: Sets): Sets {
  const [before, after] = sets.map(({ cases }) => cases.some(hasParts));
  if (before === after) return sets;
  const stored = new Set(sets[before ? 1 : 0].cases.map(({ name }) => name));
  const asStored = (item: CaseResult): CaseResult[] => {
    const parts = hasParts(item) ? casesOfParts(item) : [];
    return parts.some(({ name }) => stored.has(name)) ? parts : [item];
  };
  const plain = (set: ResultSet): ResultSet => {
    const cases = set.cases.flatMap(asStored);
    return cases.every((item, i) => item === set.cases[i]) ? set : { ...set, cases };
  };
  return before ? [plain(sets[0]), sets[1]] : [sets[0], plain(sets[1])];
}

function overallOf({ cases, holdups }: Pick<Comparison, "cases" | "holdups">): Comparison["overall"] {
  const gated = cases.filter(isGated);
  const verdicts = new Set(gated.map(({ verdict }) => verdict));
  if (verdicts.has("slower") || gated.some((item) => slowerPartsOf(item).length > 0)) return "slower";
  if (gated.some(({ nowFails }) => nowFails)) return "failed";
  // Where only cases outside the gate were judged, there is no verdict, but the sets are not the wrong ones.
  const orElse = cases.some((item) => isJudged(item) || item.nowFails) ? "inconclusive" : undefined;
  const best = (["faster", "inconclusive", "same"] as const).find((verdict) => verdicts.has(verdict)) ?? orElse;
  if (best) return holdups.length > 0 ? "no-answer" : best;
  // Sets that share no case are the wrong sets, which is bad input.
  const areRelated = holdups.some(({ cause }) => ["cut", "skipped", "unit", "timing"].includes(cause));
  return areRelated ? "no-answer" : "empty";
}

function isMeasured(item: CaseComparison): item is MeasuredCase {
  return item.speedup !== undefined;
}

/** Sums up a draft whose cases have been tested. */
function summarise(draft: Draft, comparisons: number, options: CompareOptions): Comparison {
  const { sets, settings, pass, cases } = draft;
  for (const item of cases) {
    const holdup = holdupOf(item, passRuleOf(options, withOwnThreshold(settings, item).threshold));
    if (holdup) item.holdup = holdup;
    for (const part of slowLookingParts(item, pass)) part.holdup = item.holdup = "slow";
    const { code } = item.candidate?.result ?? {};
    if (code && (code.differs || isChange(item.verdict))) addNote(item, code.text);
  }
  const holdups = holdupsOf(cases, sets, pass);
  const counts = Object.fromEntries(VERDICTS.map((verdict) => [verdict, 0])) as Record<Verdict, number>;
  for (const { verdict } of cases) counts[verdict]++;
  const measured = cases.filter(isMeasured);
  const judged = measured.filter(isJudged);
  const comparison: Comparison = {
    reference: sets[0],
    candidate: sets[1],
    settings,
    cases,
    counts,
    holdups,
    overall: overallOf({ cases, holdups }),
    geomean: geomeanOf(judged, settings),
    warnings: findDoubts({ sets, measured, settings, options, comparisons }),
  };
  if (isNoiseUnknown(judged)) comparison.noiseUnknown = true;
  return comparison;
}

/**
 * Compares each candidate with the reference. They share one significance, so that more candidates bring no more false
 * alarms. Sets of one run that chose its own rounds get the verdicts of its stopping rule.
 */
export function compareAll(
  reference: ResultSet,
  candidates: readonly ResultSet[],
  options: CompareOptions = {},
): Comparison[] {
  const drafts = candidates.map((candidate) => draftOf(inOneForm([reference, candidate]), options));
  // A subject's cases are no kernels, however long their names.
  if (reference.kind === "other") relabelCases(drafts.flatMap(({ cases }) => cases));
  const comparisons = sum(drafts.map(({ testable }) => testable.length));
  return drafts.map((draft) => {
    if (drafts.length > 1) draft.settings.candidates = drafts.length;
    testCases(draft, comparisons, options);
    addBreakdowns(draft, options, drafts.length);
    return summarise(draft, comparisons, options);
  });
}

/**
 * Says for each case whether `candidate` is faster than `reference`, slower or the same. No case is dropped.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * const set = (label: string, timesMs: number[]) => ({
 *   label,
 *   source: label,
 *   kind: "other" as const,
 *   unit: "ms",
 *   cases: [{ name: "gemm", observations: timesMs.map((time) => ({ samples: [time] })), failures: [] }],
 * });
 * const comparison = compareSets(set("old", [10.0, 10.1, 9.9, 10.0]), set("new", [11.0, 11.1, 10.9, 11.0]));
 * assert.equal(comparison.overall, "slower");
 * ```
 */
export function compareSets(reference: ResultSet, candidate: ResultSet, options: CompareOptions = {}): Comparison {
  return compareAll(reference, [candidate], options)[0]!;
}
