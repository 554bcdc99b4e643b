import type { CaseComparison } from "./types.ts";

/** What `--fail-on` can add to the slower and now failing cases that always fail a gate. */
export const STRICTER_GATES = ["missing", "inconclusive"] as const;

export type StricterGate = typeof STRICTER_GATES[number];

/** Whether the reference has a figure for the case, and the candidate lacks the case or skipped it. */
function isMissing({ reference, candidate, nowFails }: CaseComparison): boolean {
  return reference?.centre !== undefined && candidate?.centre === undefined && !nowFails;
}

/** Whether a case is of the kind that `gate` refuses. */
export function isCaughtBy(item: CaseComparison, gate: StricterGate): boolean {
  return gate === "missing" ? isMissing(item) : item.verdict === "inconclusive";
}

/** Whether a case makes the exit status 1. */
export function failsGate(item: CaseComparison, failOn: readonly StricterGate[] = []): boolean {
  return item.verdict === "slower" || item.nowFails || failOn.some((gate) => isCaughtBy(item, gate));
}
