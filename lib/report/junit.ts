import { joinLines } from "../core/text.ts";
import type { Test, TestSuite } from "./findings.ts";
import { element, escapeMarkup } from "./markup.ts";

function bodyOf({ outcome, message, type }: Test): string {
  if (outcome === "passed") return element("system-out", {}, escapeMarkup(message));
  if (outcome === "failure") return element("failure", { message, type }, escapeMarkup(message));
  return element(outcome, outcome === "error" ? { message, type } : { message });
}

function suiteXml({ name, tests, output }: TestSuite): string {
  const count = (outcome: Test["outcome"]): number => tests.filter((test) => test.outcome === outcome).length;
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

export function formatJunit(suites: readonly TestSuite[]): string {
  const root = element("testsuites", { name: "wavekit" }, "\n" + joinLines(suites.map(suiteXml)));
  return joinLines(['<?xml version="1.0" encoding="UTF-8"?>', root]);
}
