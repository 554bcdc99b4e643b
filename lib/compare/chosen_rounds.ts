// The verdicts of a run that chose its own rounds: those that its stopping rule reached.
import type { StoppingRule } from "../core/stopping_rule.ts";
import { narrowToRounds } from "./evidence.ts";
import { assumedNoise, findBeyondNoise } from "./few_processes.ts";
import { pairSides } from "./pairing.ts";
import { blurOf } from "./precision.ts";
import { settingsOfCase } from "./settings.ts";
import { roundsToSettleByRule, settleAndReview } from "./stopping.ts";
import type { Finding, Settings, Testable } from "./types.ts";

/** The settings of a run with a stopping rule. `comparisons` stands in where the run stored none. */
interface RuleSettings extends Settings {
  rule: StoppingRule;
  comparisons: number;
}

/** Judges a case by the rule, and narrows it to the rounds that this took. Gives nothing where its sides share none. */
function settle(item: Testable, settings: RuleSettings): Finding | undefined {
  const { reference, candidate, higherIsBetter } = item;
  const paired = pairSides(reference, candidate);
  if (paired.positions.length === 0) return undefined;
  const comparisons = candidate.result.comparisons ?? reference.result.comparisons ?? settings.comparisons;
  const context = {
    rule: settings.rule,
    comparisons,
    higherIsBetter,
    blur: blurOf(reference.result, candidate.result),
  };
  const settlement = settleAndReview(paired, context);
  narrowToRounds(item, paired, settlement.rounds, settings);
  const finding: Finding = settlement;
  if (finding.verdict === "inconclusive") finding.roundsNeeded = roundsToSettleByRule(paired, context);
  if (finding.rounds === 1) finding.p = undefined;
  if (finding.low > 0 && finding.high < Infinity) return finding;
  // The rule has no interval yet. Programs still expect `low` and `high`, so assume a noise, as for a single process.
  const noise = assumedNoise(item);
  return { ...finding, low: finding.speedup / noise, high: finding.speedup * noise, noiseUnknown: true };
}

/** Calls a change that lies beyond noise, as the test of fixed rounds does. */
function callPlainChange(item: Testable, finding: Finding, { threshold }: Settings): Finding {
  const { verdict, speedup } = finding;
  if (verdict !== "inconclusive" || Math.abs(Math.log(speedup)) <= Math.log1p(threshold)) return finding;
  const noise = assumedNoise(item);
  const low = Math.max(finding.low, speedup / noise);
  const high = Math.min(finding.high, speedup * noise);
  return { ...finding, verdict: speedup < 1 ? "slower" : "faster", low, high, roundsNeeded: undefined };
}

/** The finding of each case whose sides share a round. */
export function testChosenRounds<Item extends Testable>(
  items: readonly Item[],
  settings: RuleSettings,
): Map<Item, Finding> {
  const findings = new Map<Item, Finding>();
  for (const item of items) {
    const finding = settle(item, settingsOfCase(settings, item));
    if (finding) findings.set(item, finding);
  }
  const beyondNoise = findBeyondNoise([...findings.keys()], settings.significance);
  for (const [item, finding] of findings) {
    if (beyondNoise.has(item)) findings.set(item, callPlainChange(item, finding, settingsOfCase(settings, item)));
  }
  return findings;
}
