import { shortHash } from "../../build/commits/checkouts.ts";
import type { Bisection, Step } from "../../compare/bisect/types.ts";
import type { Cell } from "../../core/csv.ts";
import { type Block, type Medium, paragraphs } from "../../report/blocks.ts";
import type { Content, Test } from "../../report/findings.ts";
import { contentOfPairs } from "../../report/pairs/content.ts";
import { bannerOfAnswer, type BisectionContext, blocksOfSearch, describeUnchanged } from "./blocks.ts";
import { jsonOfBisection } from "./json.ts";

function rowOfStep(step: Step, { messages }: BisectionContext): Cell[] {
  const { commit, verdict } = step;
  const [rounds, detail] = step.verdict === "skipped" ? [undefined, step.detail] : [step.rounds];
  return [commit, messages.get(commit), verdict, rounds, detail];
}

/** The search is one test. As in every report, a failure is what makes the exit status 1. */
function testOf(bisection: Bisection, context: BisectionContext): Test {
  const name = `${bisection.good}..${bisection.bad}`;
  if (bisection.kind === "unchanged") {
    return {
      name,
      outcome: "failure",
      type: "unchanged",
      message: describeUnchanged(bisection.ends, context).join(" "),
    };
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
    return [...paragraphs(describeUnchanged(ends, context)), ...contentOfPairs({ comparisons: [ends] }).blocks(medium)];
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
