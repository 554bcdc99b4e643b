import type { Bisection } from "../../compare/bisect/types.ts";
import { joinLines } from "../../core/text.ts";
import { findingsOfPairs } from "../../experiment/judge_pairs.ts";
import type { Findings } from "../../report/findings.ts";
import { formatComparison } from "../../report/pairs/terminal.ts";
import { formatTerminal } from "../../report/terminal.ts";
import { type BisectionContext, blocksOfSearch, describeUnchanged } from "./blocks.ts";

/** The status is 0 only if a commit was found. */
export function judgeBisection(bisection: Bisection, context: BisectionContext): Findings {
  const { ends } = bisection;
  const { refusal, warnings } = findingsOfPairs({ comparisons: [ends] });
  if (refusal) throw refusal;
  function text(colour: boolean): string {
    if (bisection.kind === "searched") return formatTerminal(blocksOfSearch(bisection, context), colour);
    return `${formatComparison(ends, { colour })}\n${joinLines(describeUnchanged(ends, context))}`;
  }
  return {
    status: bisection.kind === "searched" && bisection.answer.kind === "found" ? 0 : 1,
    warnings,
    text,
    content: async () => (await import("./content.ts")).contentOfBisection(bisection, context),
  };
}
