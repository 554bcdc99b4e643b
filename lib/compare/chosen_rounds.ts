// The verdicts of a run that chose its own rounds: those that its stopping rule reached.
import type { StoppingRule } from "../core/stopping_rule.ts";
import { assumedNoise } from "./evidence.ts";
import { pairSides } from "./pairing.ts";
import { roundsToSettleByRule, type SettleContext, settleRounds } from "./stopping.ts";
import type { Finding, Testable } from "./types.ts";

/** The rule's context for a case. `comparisons` stands in where the run stored none. */
export function contextOf(
  { reference, candidate, higherIsBetter }: Pick<Testable, "reference" | "candidate"> & { higherIsBetter?: boolean },
  rule: StoppingRule,
  comparisons: number,
): SettleContext {
  const stored = candidate.result.comparisons ?? reference.result.comparisons;
  return { rule, comparisons: stored ?? comparisons, higherIsBetter };
}

/** Judges a case by the rule. Gives nothing where its sides share no round. */
export function testChosenRounds(item: Testable, rule: StoppingRule, comparisons: number): Finding | undefined {
  const paired = pairSides(item.reference, item.candidate);
  if (paired.positions.length === 0) return undefined;
  const context = contextOf(item, rule, comparisons);
  const finding: Finding = settleRounds(paired, context);
  if (finding.verdict === "inconclusive") finding.roundsNeeded = roundsToSettleByRule(paired, context);
  if (finding.rounds === 1) finding.p = undefined;
  if (finding.low > 0 && finding.high < Infinity) return finding;
  // The rule has no interval yet. Programs still expect `low` and `high`, so assume a noise, as for a single process.
  const noise = assumedNoise(item);
  return { ...finding, low: finding.speedup / noise, high: finding.speedup * noise, noiseUnknown: true };
}
