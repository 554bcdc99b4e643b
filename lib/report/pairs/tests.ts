import { failsGate, type StricterGate } from "../../compare/gate.ts";
import type { CaseComparison, Comparison } from "../../compare/types.ts";
import type { CaseResult, ResultSet } from "../../core/result_set.ts";
import type { Measure } from "../../stats/summary.ts";
import type { Test, TestSuite } from "../findings.ts";
import { describeCase, formatSide, headline, notesOf } from "../wording.ts";
import { baselineHeadline, describeFailure, summariseAlone } from "./baseline.ts";
import type { Results } from "./types.ts";

/** A failure is what makes the exit status 1. A case that was broken before is not this change's failure. */
function outcomeOf(item: CaseComparison, failOn: readonly StricterGate[]): Test["outcome"] {
  if (failsGate(item, failOn)) return "failure";
  const { verdict } = item;
  return verdict === "failed" || verdict === "skipped" || verdict === "unmatched" ? "skipped" : "passed";
}

function comparisonSuite(comparison: Comparison, failOn: readonly StricterGate[]): TestSuite {
  const { reference, candidate, cases, warnings, overall } = comparison;
  const verdict = headline(comparison);
  const tests = cases.map((item): Test => ({
    name: item.name,
    group: item.group,
    outcome: outcomeOf(item, failOn),
    type: item.verdict,
    message: describeCase(item, comparison),
  }));
  // Without this, CI would show a comparison of nothing as a pass.
  if (overall === "empty") tests.push({ name: "comparison", outcome: "error", message: verdict });
  const output = [verdict, ...warnings, ...notesOf([reference, candidate])];
  return { name: `${candidate.label} against ${reference.label}`, tests, output };
}

function outcomeAlone({ failures, observations }: CaseResult): Test["outcome"] {
  if (failures.some(({ status }) => status === "failed")) return "failure";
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
  return { name: set.label, tests, output: [baselineHeadline(set), ...set.warnings ?? [], ...notesOf([set])] };
}

/** A suite for each comparison, or without one for each set, and a test for each case. */
export function testsOfPairs({ comparisons, sets = [], measure, failOn = [] }: Results): TestSuite[] {
  if (comparisons.length === 0) return sets.map((set) => baselineSuite(set, measure));
  return comparisons.map((comparison) => comparisonSuite(comparison, failOn));
}
