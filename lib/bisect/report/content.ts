import { unjudgedOf } from "../../compare/bisect/reading.ts";
import type { Bisection, Culprit, OpenRange, Step } from "../../compare/bisect/types.ts";
import type { CaseComparison } from "../../compare/types.ts";
import type { Cell } from "../../core/csv.ts";
import { shortHash } from "../../core/text.ts";
import { type Block, type Medium, paragraphs } from "../../report/blocks.ts";
import type { Content, Test } from "../../report/findings.ts";
import { noAnswerTest } from "../../report/no_answer.ts";
import { contentOfPairs } from "../../report/pairs/content.ts";
import {
  bannerOfAnswer,
  type BisectionContext,
  blocksOfNoAnswer,
  blocksOfSearch,
  describeUnchanged,
  holdupsOfEnds,
} from "./blocks.ts";

function caseJson({ name, group, verdict, speedup, low, high }: CaseComparison): object {
  return { name, group, verdict, speedup, low, high };
}

function answerJson(answer: Culprit | OpenRange, messages: ReadonlyMap<string, string>): object {
  const { merge } = answer;
  if (answer.kind === "open") return { verdict: "open", cause: answer.cause, candidates: answer.candidates, merge };
  const { commit, parent, lead: { speedup, low, high }, share, rest } = answer;
  const subject = messages.get(commit);
  const cases = answer.cases.map(caseJson);
  const notes = answer.notes?.length ? answer.notes : undefined;
  return { verdict: "found", commit, subject, parent, merge, speedup, low, high, share, rest, cases, notes };
}

/** A bisection for other programs, as docs/bisect.md describes it. */
function jsonOfBisection(bisection: Bisection, messages: ReadonlyMap<string, string>): object {
  const { good, bad, ends, steps } = bisection;
  const outcome = bisection.kind !== "searched" ? { unjudged: unjudgedOf(ends).map(({ name }) => name) } : {
    direction: bisection.direction,
    case: bisection.lead.name,
    reverted: bisection.reverted,
    ...answerJson(bisection.answer, messages),
  };
  return {
    format: "wavekit-bisect",
    version: 1,
    verdict: bisection.kind,
    commit: null,
    candidates: [],
    ...outcome,
    good,
    bad,
    ends: ends.cases.map(caseJson),
    steps: steps.map((step) => ({ ...step, subject: messages.get(step.commit) })),
  };
}

function rowOfStep(step: Step, { messages }: BisectionContext): Cell[] {
  const { commit, verdict } = step;
  const [rounds, detail] = step.verdict === "skipped" ? [undefined, step.detail] : [step.rounds];
  return [commit, messages.get(commit), verdict, rounds, detail];
}

/** The search is one test. As in every report, a failure is what makes the exit status 1. */
function testOf(bisection: Bisection, context: BisectionContext): Test {
  const name = `${bisection.good}..${bisection.bad}`;
  if (bisection.kind !== "searched") {
    const { kind, ends } = bisection;
    if (kind === "unchanged") return { name, outcome: "failure", type: kind, message: describeUnchanged(ends) };
    return noAnswerTest({ name }, holdupsOfEnds(ends, context).map(({ text }) => text).join(" "));
  }
  const { answer } = bisection;
  const { text } = bannerOfAnswer(answer, bisection);
  return { name, outcome: answer.kind === "found" ? "passed" : "failure", type: answer.kind, message: text };
}

export function contentOfBisection(bisection: Bisection, context: BisectionContext): Content {
  const { good, bad, ends, steps } = bisection;
  function blocks(medium: Medium): Block[] {
    if (bisection.kind === "searched") {
      return [...blocksOfSearch(bisection, context), ...paragraphs(ends.warnings, "warning")];
    }
    if (bisection.kind === "no-answer") return blocksOfNoAnswer(ends, context);
    return [...paragraphs([describeUnchanged(ends)]), ...contentOfPairs({ comparisons: [ends] }).blocks(medium)];
  }
  return {
    title: `Bisection from ${shortHash(good)} to ${shortHash(bad)}`,
    blocks,
    json: () => jsonOfBisection(bisection, context.messages),
    rows:
      () => [["commit", "subject", "verdict", "rounds", "detail"], ...steps.map((step) => rowOfStep(step, context))],
    tests: () => [{ name: "bisect", tests: [testOf(bisection, context)], output: ends.warnings }],
  };
}
