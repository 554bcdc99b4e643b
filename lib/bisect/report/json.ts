import type { Bisection, Culprit, OpenRange } from "../../compare/bisect/types.ts";
import type { CaseComparison } from "../../compare/types.ts";

function caseJson({ name, group, verdict, speedup, low, high }: CaseComparison): object {
  return { name, group, verdict, speedup, low, high };
}

function answerJson(answer: Culprit | OpenRange, messages: ReadonlyMap<string, string>): object {
  const { merge } = answer;
  if (answer.kind === "open") return { verdict: "open", cause: answer.cause, candidates: answer.candidates, merge };
  const { commit, parent, lead: { speedup, low, high }, share, rest } = answer;
  const subject = messages.get(commit);
  const cases = answer.cases.map(caseJson);
  return { verdict: "found", commit, subject, parent, merge, speedup, low, high, share, rest, cases };
}

/** A bisection for other programs, as docs/bisect.md describes it. */
export function jsonOfBisection(bisection: Bisection, messages: ReadonlyMap<string, string>): object {
  const { good, bad, ends, steps } = bisection;
  const outcome = bisection.kind === "unchanged"
    ? {}
    : { direction: bisection.direction, case: bisection.lead.name, ...answerJson(bisection.answer, messages) };
  return {
    format: "wavekit-bisect",
    version: 1,
    verdict: "unchanged",
    commit: null,
    candidates: [],
    ...outcome,
    good,
    bad,
    ends: ends.cases.map(caseJson),
    steps: steps.map((step) => ({ ...step, subject: messages.get(step.commit) })),
  };
}
