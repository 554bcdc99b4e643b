import { isGated } from "../../compare/case_rules.ts";
import { failsGate, type StricterGate } from "../../compare/gate.ts";
import type { CaseComparison, Comparison } from "../../compare/types.ts";
import { type CaseResult, isFailure, type ResultSet } from "../../core/result_set.ts";
import type { Measure } from "../../stats/summary.ts";
import type { Test, TestSuite } from "../findings.ts";
import { noAnswerTest } from "../no_answer.ts";
import { describeCase, formatSide, notesOf } from "../wording.ts";
import { baselineHeadline, describeFailure, summariseAlone } from "./baseline.ts";
import { headline } from "./headline.ts";
import { describeHoldup } from "./holdups.ts";
import type { Results } from "./types.ts";

/** A failure is what makes the exit status 1. A case that was broken before is not this change's failure. */
function outcomeOf(item: CaseComparison, failOn: readonly StricterGate[]): Test["outcome"] {
  if (failsGate(item, failOn)) return "failure";
  const { verdict } = item;
  return verdict === "failed" || verdict === "skipped" || verdict === "unmatched" ? "skipped" : "passed";
}

function comparisonSuite(comparison: Comparison, failOn: readonly StricterGate[]): TestSuite {
  const { reference, candidate, cases, warnings, overall, holdups } = comparison;
  const verdict = headline(comparison);
  const held = new Set(holdups.flatMap((holdup) => holdup.cases));
  const tests = cases.map((item): Test => {
    const test = { name: item.name, group: item.group };
    const message = describeCase(item, comparison);
    const outcome = outcomeOf(item, failOn);
    const isHeld = outcome !== "failure" && held.has(item);
    return isHeld ? noAnswerTest(test, message) : { ...test, outcome, type: item.verdict, message };
  });
  for (const holdup of holdups.filter(({ cases }) => cases.length === 0)) {
    tests.push(noAnswerTest({ name: holdup.cause, group: "run" }, describeHoldup(holdup, comparison)));
  }
  // Without this, CI would show a comparison of nothing as a pass.
  if (overall === "empty") tests.push({ name: "comparison", outcome: "error", message: verdict });
  const output = [verdict, ...warnings, ...notesOf([reference, candidate])];
  return { name: `${candidate.label} against ${reference.label}`, tests, output };
}

function outcomeAlone(result: CaseResult): Test["outcome"] {
  const { failures, observations } = result;
  if (failures.some(isFailure) && isGated(result)) return "failure";
  return observations.length > 0 ? "passed" : "skipped";
}

function baselineSuite(set: ResultSet, measure: Measure | undefined): TestSuite {
  const tests = set.cases.map((result): Test => ({
    name: result.name,
    group: result.group,
    outcome: outcomeAlone(result),
    type: "failed",
    message: describeFailure(result) ?? formatSide(summariseAlone(result, measure), set.unit),
  }));
  if (set.unfinished) tests.push(noAnswerTest({ name: "cut", group: "run" }, "some processes never ran"));
  return { name: set.label, tests, output: [baselineHeadline(set), ...set.warnings ?? [], ...notesOf([set])] };
}

/** A suite for each comparison, or without one for each set, and a test for each case. */
export function testsOfPairs({ comparisons, sets = [], measure, failOn = [] }: Results): TestSuite[] {
  if (comparisons.length === 0) return sets.map((set) => baselineSuite(set, measure));
  return comparisons.map((comparison) => comparisonSuite(comparison, failOn));
}
