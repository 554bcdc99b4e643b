import { failsGate, type StricterGate } from "../compare/gate.ts";
import type { CaseComparison, Comparison } from "../compare/types.ts";
import { joinLines } from "../core/text.ts";
import { element, escapeMarkup } from "./markup.ts";
import { describeCase, headline } from "./wording.ts";

type Outcome = "failure" | "skipped" | "passed";

/** A failure is what makes the exit status 1. A case that was broken before is not this change's failure. */
function outcomeOf(item: CaseComparison, failOn: readonly StricterGate[]): Outcome {
  if (failsGate(item, failOn)) return "failure";
  const { verdict } = item;
  return verdict === "failed" || verdict === "skipped" || verdict === "unmatched" ? "skipped" : "passed";
}

function testCase(item: CaseComparison, comparison: Comparison, suite: string, outcome: Outcome): string {
  const message = describeCase(item, comparison);
  const body = outcome === "passed"
    ? element("system-out", {}, escapeMarkup(message))
    : outcome === "failure"
    ? element("failure", { message, type: item.verdict }, escapeMarkup(message))
    : element("skipped", { message });
  return element("testcase", { classname: item.group ? `${suite}.${item.group}` : suite, name: item.name }, body);
}

function testSuite(comparison: Comparison, failOn: readonly StricterGate[]): string {
  const { reference, candidate, cases, warnings, overall } = comparison;
  const name = `${candidate.label} against ${reference.label}`;
  const verdict = headline(comparison);
  const count = (outcome: Outcome): number => cases.filter((item) => outcomeOf(item, failOn) === outcome).length;
  const tests = cases.map((item) => testCase(item, comparison, name, outcomeOf(item, failOn)));
  const errors = overall === "empty" ? 1 : 0;
  // Without this, CI would show a comparison of nothing as a pass.
  if (errors) {
    tests.push(element("testcase", { classname: name, name: "comparison" }, element("error", { message: verdict })));
  }
  const output = element("system-out", {}, [verdict, ...warnings].map(escapeMarkup).join("\n"));
  return element(
    "testsuite",
    { name, tests: tests.length, failures: count("failure"), errors, skipped: count("skipped") },
    "\n" + joinLines([...tests, output].map((line) => `  ${line}`)),
  );
}

/** A suite for each comparison, and a test for each case. */
export function formatJunit(comparisons: readonly Comparison[], failOn: readonly StricterGate[] = []): string {
  const suites = element(
    "testsuites",
    { name: "wavekit" },
    "\n" + joinLines(comparisons.map((comparison) => testSuite(comparison, failOn))),
  );
  return joinLines(['<?xml version="1.0" encoding="UTF-8"?>', suites]);
}
