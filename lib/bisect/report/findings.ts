import { directionByLimit } from "../../compare/bisect/reading.ts";
import type { Bisection } from "../../compare/bisect/types.ts";
import { findingsOfPairs } from "../../experiment/judge_pairs.ts";
import type { Findings } from "../../report/findings.ts";
import { statusOf } from "../../report/no_answer.ts";
import { formatComparison } from "../../report/pairs/terminal.ts";
import { formatTerminal } from "../../report/terminal.ts";
import { type BisectionContext, blocksOfNoAnswer, blocksOfSearch, describeUnchanged, holdupsOfEnds } from "./blocks.ts";

/** The status is 0 only if a commit was found. */
export function judgeBisection(bisection: Bisection, context: BisectionContext): Findings {
  const { ends, kind } = bisection;
  const { refusal, warnings } = findingsOfPairs({ comparisons: [ends] });
  // Where an end passes the time limit, there may be nothing to compare and yet an answer.
  if (refusal && !ends.cases.some(directionByLimit)) throw refusal;
  function text(colour: boolean): string {
    if (bisection.kind === "searched") return formatTerminal(blocksOfSearch(bisection, context), colour);
    if (kind === "no-answer") return formatTerminal(blocksOfNoAnswer(ends, context), colour);
    return `${formatComparison(ends, { colour })}\n${describeUnchanged(ends)}\n`;
  }
  const isFound = bisection.kind === "searched" && bisection.answer.kind === "found";
  const isOpen = kind === "no-answer";
  return {
    status: statusOf({ fails: !isFound && !isOpen, isOpen }),
    holdups: isOpen ? holdupsOfEnds(ends, context) : [],
    warnings,
    sets: [ends.reference, ends.candidate],
    text,
    content: async () => (await import("./content.ts")).contentOfBisection(bisection, context),
  };
}
