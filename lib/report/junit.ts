import { failsGate, type StricterGate } from "../compare/gate.ts";
import type { CaseComparison, Comparison } from "../compare/types.ts";
import type { CaseResult, ResultSet } from "../core/result_set.ts";
import { joinLines } from "../core/text.ts";
import type { Measure } from "../stats/summary.ts";
import { baselineHeadline, describeFailure, summariseAlone } from "./baseline.ts";
import { element, escapeMarkup } from "./markup.ts";
import type { Results } from "./results.ts";
import { describeCase, formatSide, headline, notesOf } from "./wording.ts";

type Outcome = "failure" | "error" | "skipped" | "passed";

interface Test {
  name: string;
  group?: string;
  outcome: Outcome;
  /** The kind of failure. */
  type?: string;
  message: string;
}

function bodyOf({ outcome, message, type }: Test): string {
  if (outcome === "passed") return element("system-out", {}, escapeMarkup(message));
  if (outcome === "failure") return element("failure", { message, type }, escapeMarkup(message));
  return element(outcome, { message });
}

function suiteXml(name: string, tests: readonly Test[], output: readonly string[]): string {
  const count = (outcome: Outcome): number => tests.filter((test) => test.outcome === outcome).length;
  const lines = tests.map((test) =>
    element("testcase", { classname: test.group ? `${name}.${test.group}` : name, name: test.name }, bodyOf(test))
  );
  lines.push(element("system-out", {}, output.map(escapeMarkup).join("\n")));
  return element(
    "testsuite",
    { name, tests: tests.length, failures: count("failure"), errors: count("error"), skipped: count("skipped") },
    "\n" + joinLines(lines.map((line) => `  ${line}`)),
  );
}

/** A failure is what makes the exit status 1. A case that was broken before is not this change's failure. */
function outcomeOf(item: CaseComparison, failOn: readonly StricterGate[]): Outcome {
  if (failsGate(item, failOn)) return "failure";
  const { verdict } = item;
  return verdict === "failed" || verdict === "skipped" || verdict === "unmatched" ? "skipped" : "passed";
}

function comparisonSuite(comparison: Comparison, failOn: readonly StricterGate[]): string {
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
  return suiteXml(`${candidate.label} against ${reference.label}`, tests, output);
}

function outcomeAlone({ failures, observations }: CaseResult): Outcome {
  if (failures.some(({ status }) => status === "failed")) return "failure";
  return observations.length > 0 ? "passed" : "skipped";
}

function baselineSuite(set: ResultSet, measure: Measure | undefined): string {
  const tests = set.cases.map((result): Test => ({
    name: result.name,
    group: result.group,
    outcome: outcomeAlone(result),
    type: "failed",
    message: describeFailure(result) ?? formatSide(summariseAlone(result, measure), set.unit),
  }));
  return suiteXml(set.label, tests, [baselineHeadline(set), ...set.warnings ?? [], ...notesOf([set])]);
}

/** A suite for each comparison, or without one for each set, and a test for each case. */
export function formatJunit({ comparisons, sets = [], measure, failOn = [] }: Results): string {
  const suites = comparisons.length > 0
    ? comparisons.map((comparison) => comparisonSuite(comparison, failOn))
    : sets.map((set) => baselineSuite(set, measure));
  const root = element("testsuites", { name: "wavekit" }, "\n" + joinLines(suites));
  return joinLines(['<?xml version="1.0" encoding="UTF-8"?>', root]);
}
