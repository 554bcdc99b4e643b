// The rule of `--rounds auto`. It may look after every round, and a change that it calls stands.
import { isEmptied } from "../core/parts.ts";
import type { CaseResult } from "../core/result_set.ts";
import type { StoppingRule } from "../core/stopping_rule.ts";
import type { Interval } from "../stats/intervals.ts";
import { fewestValues, sequentialInterval, sequentialP, Tally, tReach } from "../stats/sequential.ts";
import { trimmedMeanOfSorted } from "../stats/shift.ts";
import { centreOf } from "../stats/summary.ts";
import { DEFAULT_SIGNIFICANCE, firstEnough, INTERVAL_ALPHA, LEAST_NOISE, SAME_WITHIN, TRIM } from "./limits.ts";
import { type PairedValues, pairRounds, type Series } from "./pairing.ts";
import { aboveZero, areExact, blurOf, isLostInBlur } from "./precision.ts";
import { findStragglers, MANY_STRAGGLERS } from "./stragglers.ts";
import type { CompareOptions, Speedup } from "./types.ts";

/** Stored runs keep the changes that they called, so a new test here, or in the file that it calls, needs a new name. */
export const RULE_NAME = "sequential-t-and-sign";
/** Real noise is not normal, so only this share of the significance is spent. */
const SPENT = 0.5;
/** A few rounds that agree say little about a process that is only sometimes slow. */
const FEWEST_ROUNDS_FOR_SAME = 6;

/** What the rule needs to know beside a case's results. */
export interface SettleContext {
  rule: StoppingRule;
  /** How many comparisons, of all cases and candidates, share the rule's significance. */
  comparisons: number;
  /** The set's direction. A case's own comes first. */
  higherIsBetter?: boolean;
  /** By how much the rounding of the printed figures can have moved the logarithm of a speedup. */
  blur?: number;
}

/** Where a case stands under the rule. The 95% interval is valid at any stop; early on it runs from 0 to infinity. */
export interface Settlement extends Speedup {
  /** `inconclusive` means that the case is still open. */
  verdict: "slower" | "faster" | "same" | "inconclusive";
  /** How many rounds with both sides it took to reach the verdict. For an open case, how many there are. */
  rounds: number;
  /** Two-sided, before the correction, and valid at any stop. */
  p: number;
}

/** The rule for a run with these options. */
export function stoppingRuleOf(options: CompareOptions = {}): StoppingRule {
  const { significance = DEFAULT_SIGNIFICANCE, threshold = 0, measure } = options;
  const rule = { name: RULE_NAME, significance, threshold };
  return measure === "mean" ? { ...rule, measure } : rule;
}

/** Under the rule, `same` means within this fraction. */
export function marginOf({ threshold }: StoppingRule): number {
  return threshold > 0 ? threshold : SAME_WITHIN;
}

function changeAlpha({ rule, comparisons }: SettleContext): number {
  return SPENT * rule.significance / Math.max(1, comparisons);
}

/**
 * Where processes settle at one of two levels, a round has one chance in four of looking just like a slowdown. This
 * many such rounds in a row, in any of the comparisons, use up at most a quarter of the significance.
 */
function roundsAgainstLevels({ rule, comparisons }: SettleContext): number {
  return Math.ceil(Math.log(4 * Math.max(1, comparisons) / rule.significance) / Math.log(4));
}

/** No change is called in fewer rounds than this, however large it is. */
export function fewestRoundsForChange(context: SettleContext): number {
  const alpha = Math.min(changeAlpha(context), INTERVAL_ALPHA);
  return Math.max(fewestValues(alpha), roundsAgainstLevels(context));
}

/** The logarithm of each round's speedup. */
export function gainsOf({ reference, candidate }: PairedValues, higherIsBetter: boolean = false): number[] {
  const sign = higherIsBetter ? -1 : 1;
  return reference.map((value, i) => sign * (Math.log(value) - Math.log(candidate[i] ?? NaN)));
}

/** Widens an interval until it holds the estimate, and the least noise around that. */
function around({ low, high }: Interval, estimate: number): Interval {
  return { low: Math.min(low, estimate - LEAST_NOISE), high: Math.max(high, estimate + LEAST_NOISE) };
}

/** The verdict that two intervals of the gain allow: one at the level for a change, and the 95% interval. */
function verdictOf(strict: Interval, usual: Interval, rounds: number, context: SettleContext): Settlement["verdict"] {
  const { rule, blur = 0 } = context;
  const threshold = Math.log1p(rule.threshold) + blur;
  const isFaster = strict.low > blur && usual.low > threshold;
  const isSlower = strict.high < -blur && usual.high < -threshold;
  if ((isFaster || isSlower) && rounds >= roundsAgainstLevels(context)) return isFaster ? "faster" : "slower";
  const isWithinMargin = Math.max(-usual.low, usual.high) + blur <= Math.log1p(marginOf(rule));
  return isWithinMargin && rounds >= FEWEST_ROUNDS_FOR_SAME ? "same" : "inconclusive";
}

/** Looks at the rounds that are in `tally`, which are the first of `paired`. */
function look(tally: Tally, paired: PairedValues, context: SettleContext): Settlement["verdict"] {
  const { rule, higherIsBetter = false } = context;
  const rounds = tally.values.length;
  const strict = sequentialInterval(tally, changeAlpha(context));
  const usual = sequentialInterval(tally, INTERVAL_ALPHA);
  // Most looks end here. The slower steps below can only take a verdict away.
  if (verdictOf(strict, usual, rounds, context) === "inconclusive") return "inconclusive";
  const estimate = trimmedMeanOfSorted(tally.values, TRIM);
  const verdict = verdictOf(strict, around(usual, estimate), rounds, context);
  if (verdict !== "same") return verdict;
  const reference = paired.reference.slice(0, rounds);
  const candidate = paired.candidate.slice(0, rounds);
  return findStragglers(reference, candidate, { margin: marginOf(rule), higherIsBetter }) ? "inconclusive" : "same";
}

function settlementOf(tally: Tally, verdict: Settlement["verdict"]): Settlement {
  const rounds = tally.values.length;
  if (rounds === 0) return { verdict, rounds, speedup: 1, low: 0, high: Infinity, p: 1 };
  const estimate = trimmedMeanOfSorted(tally.values, TRIM);
  const { low, high } = around(sequentialInterval(tally, INTERVAL_ALPHA), estimate);
  const p = sequentialP(tally);
  return { verdict, rounds, speedup: Math.exp(estimate), low: Math.exp(low), high: Math.exp(high), p };
}

/** Walks the rounds in order, up to the first verdict. No `same` is taken where `mayBeSame` is false. */
export function settleRounds(paired: PairedValues, context: SettleContext, mayBeSame: boolean = true): Settlement {
  const tally = new Tally();
  for (const gain of gainsOf(paired, context.higherIsBetter)) {
    tally.add(gain);
    const verdict = look(tally, paired, context);
    if (verdict !== "inconclusive" && (mayBeSame || verdict !== "same")) return settlementOf(tally, verdict);
  }
  return settlementOf(tally, "inconclusive");
}

/**
 * The interval of the first stretch of gains that lies wholly beyond the margin. A stretch that lies within it ends, so
 * that many calm rounds do not drown the next. Levels can split a few rounds, so it takes as many as a change does.
 */
function findContradiction(gains: readonly number[], context: SettleContext): Interval | undefined {
  const margin = Math.log1p(marginOf(context.rule));
  const fewest = roundsAgainstLevels(context);
  let tally = new Tally();
  for (const gain of gains) {
    tally.add(gain);
    const { low, high } = sequentialInterval(tally, INTERVAL_ALPHA);
    if ((low > margin || high < -margin) && tally.values.length >= fewest) return { low, high };
    if (Math.max(-low, high) <= margin) tally = new Tally();
  }
  return undefined;
}

/** The first verdict, unless that is `same` and the rounds that other cases needed afterwards plainly contradict it. */
export function settleAndReview(paired: PairedValues, context: SettleContext): Settlement {
  const first = settleRounds(paired, context);
  if (first.verdict !== "same" || first.rounds === paired.positions.length) return first;
  const { rule, higherIsBetter = false } = context;
  const contradiction = findContradiction(gainsOf(paired, higherIsBetter).slice(first.rounds), context);
  const stragglers = findStragglers(paired.reference, paired.candidate, { margin: marginOf(rule), higherIsBetter });
  if (!contradiction && (stragglers?.count ?? 0) < MANY_STRAGGLERS) return first;
  const second = settleRounds(paired, context, false);
  if (!contradiction || second.verdict !== "inconclusive") return second;
  // The case has two speeds, and its interval must hold both.
  const low = Math.min(second.low, Math.exp(contradiction.low));
  return { ...second, low, high: Math.max(second.high, Math.exp(contradiction.high)) };
}

/** A figure for each process of a case. */
export function seriesOf(result: CaseResult, { measure = "median" }: StoppingRule): Series {
  const { observations } = result;
  return {
    positions: observations,
    values: observations.map(({ samples }) => aboveZero(centreOf(samples, measure), result)),
  };
}

/**
 * Judges one case by the rounds that both sides have. A run may call this after each round, and stop the case once it
 * is no longer `inconclusive`. Later rounds never change `slower` or `faster`, but can withdraw `same`.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * const side = (timesMs: number[]) => ({
 *   name: "gemm",
 *   observations: timesMs.map((time, round) => ({ samples: [time], run: "today", round })),
 *   failures: [],
 * });
 * const before = side([10.0, 10.1, 9.9, 10.0, 10.1, 10.0]);
 * const after = side([12.0, 12.1, 11.9, 12.1, 12.0, 11.9]);
 * const { verdict, rounds } = settleCase(before, after, { rule: stoppingRuleOf(), comparisons: 1 });
 * assert.deepEqual([verdict, rounds], ["slower", 4]);
 * ```
 */
export function settleCase(reference: CaseResult, candidate: CaseResult, context: SettleContext): Settlement {
  const { rule, comparisons } = context;
  const higherIsBetter = reference.higherIsBetter ?? context.higherIsBetter;
  const paired = pairRounds(seriesOf(reference, rule), seriesOf(candidate, rule));
  return settleAndReview(paired, { rule, comparisons, higherIsBetter, blur: blurOf(reference, candidate) });
}

/** Whether the rounds have shown all that figures with this blur can, although that is no verdict. */
export function isAsFineAsPrinted(paired: PairedValues, context: SettleContext): boolean {
  const { rule, blur = 0 } = context;
  if (blur === 0) return false;
  const { verdict, speedup } = settleRounds(paired, { ...context, blur: 0 });
  return verdict !== "inconclusive" && isLostInBlur(speedup, blur, rule.threshold, marginOf(rule));
}

/** A case's verdict so far, and whether more rounds are of no use: it has one, is exact, empty or too coarse. */
export function settleAsPrinted(
  reference: CaseResult,
  candidate: CaseResult,
  context: SettleContext,
): Pick<Settlement, "verdict"> & { isFinal: boolean } {
  const { verdict, rounds } = settleCase(reference, candidate, context);
  if (verdict !== "inconclusive" || isEmptied(reference) || isEmptied(candidate)) return { verdict, isFinal: true };
  // A size such as the peak of memory may agree for a few rounds by chance.
  const isExact = rounds >= FEWEST_ROUNDS_FOR_SAME && areExact(reference, candidate);
  const blur = blurOf(reference, candidate);
  if (isExact || blur === 0) return { verdict, isFinal: isExact };
  const paired = pairRounds(seriesOf(reference, context.rule), seriesOf(candidate, context.rule));
  return { verdict, isFinal: isAsFineAsPrinted(paired, { ...context, blur }) };
}

/** About how many rounds in all would settle an open case, if its mean and its noise stay as they are. */
export function roundsToSettleByRule(paired: PairedValues, context: SettleContext): number {
  const tally = new Tally();
  for (const gain of gainsOf(paired)) tally.add(gain);
  const intervalAt = (rounds: number, alpha: number): Interval => {
    const reach = tReach(rounds, alpha) * Math.max(tally.deviation, LEAST_NOISE);
    return { low: tally.mean - reach, high: tally.mean + reach };
  };
  return firstEnough(tally.values.length, (rounds) => {
    const strict = intervalAt(rounds, changeAlpha(context));
    return verdictOf(strict, intervalAt(rounds, INTERVAL_ALPHA), rounds, context) !== "inconclusive";
  });
}
