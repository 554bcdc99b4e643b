// When a run that has the verdict on a total needs more rounds for its parts.
import { sum } from "../../core/numbers.ts";
import { msOf, timesForEach } from "../../core/parts.ts";
import type { CaseResult, Observation } from "../../core/result_set.ts";
import { fewestRoundsForChange, marginOf, settleCase, type SettleContext, type Settlement } from "../stopping.ts";
import { pairParts } from "./matching.ts";

/** A part that looks slower is followed for this many times the fewest rounds. Noise must not keep a run going. */
const PATIENCE = 3;
/** One with less than this share of the total is not followed. */
const LEAST_SHARE = 0.001;

function timeIn(side: readonly Observation[]): number {
  return sum(side.map(({ parts = [] }) => msOf(parts)));
}

/** Every part gets the rounds in which it could be called. One that could still change the status gets more. */
export function arePartsOpen(
  [reference, candidate]: readonly [CaseResult, CaseResult],
  ofTotal: Settlement["verdict"],
  context: SettleContext & { rounds: number },
): boolean {
  const pairs = pairParts([reference.observations, candidate.observations]);
  const margin = marginOf(context.rule);
  const rule = { ...context.rule, threshold: margin };
  const shared = { rule, comparisons: context.comparisons * pairs.length };
  const fewest = fewestRoundsForChange(shared);
  if (context.rounds < fewest) return true;
  if (ofTotal !== "same" || context.rounds >= PATIENCE * fewest) return false;
  const least = LEAST_SHARE * timeIn(candidate.observations);
  const caseOf = (side: readonly Observation[]): CaseResult => ({
    name: "",
    observations: timesForEach(side),
    failures: [],
  });
  return pairs.filter(({ sides }) => timeIn(sides[1]) >= least).some(({ sides }) => {
    const { verdict, speedup } = settleCase(caseOf(sides[0]), caseOf(sides[1]), shared);
    return verdict === "inconclusive" && speedup * (1 + 2 * margin) < 1;
  });
}
