// The one rule for passing. The exit status, the headline and every report follow from it.
import { groupBy } from "../core/collections.ts";
import { isGated } from "./case_rules.ts";
import { mayFailMore } from "./failures.ts";
import { DEFAULT_RULE_OUT, SAME_WITHIN } from "./limits.ts";
import { differentHardware } from "./machines.ts";
import { findStragglers, MANY_STRAGGLERS } from "./stragglers.ts";
import type { CaseComparison, CaseHoldup, CompareOptions, ComparisonHoldup, Sets } from "./types.ts";

/** What `--fail-on` can add to the slower and now failing cases that always fail a gate. */
export const STRICTER_GATES = ["missing", "inconclusive"] as const;
export type StricterGate = typeof STRICTER_GATES[number];

/** What a pass needs. */
export interface PassRule extends Pick<CompareOptions, "allowMissing" | "allowBias"> {
  /** The slowdown, as a fraction, that an inconclusive case must stay below. */
  bound: number;
}

export function passRuleOf(options: CompareOptions, threshold: number): PassRule {
  const { ruleOut = DEFAULT_RULE_OUT, allowMissing, allowBias } = options;
  return { bound: Math.max(ruleOut, threshold), allowMissing, allowBias };
}

/** Whether a speedup is a slowdown of `bound` or more. Rounding must not let exactly that much pass. */
export function reachesBound(speedup: number, bound: number): boolean {
  return speedup * (1 + bound) <= 1 + 1e-9;
}

/** A case that some files lack is missing once it has no more than this share of the reference's processes. */
const PATCHY_SHARE = 0.8;

/** Whether the reference has a figure for the case, and the candidate skipped it, or lacks it in many of its files. */
function isMissing({ reference, candidate, nowFails }: CaseComparison): boolean {
  if (reference?.centre === undefined || nowFails) return false;
  if (candidate?.centre === undefined) return true;
  const { isPatchy = false, observations } = candidate.result;
  return isPatchy && observations.length <= PATCHY_SHARE * reference.result.observations.length;
}

/** Whether a case is of the kind that `gate` refuses. */
export function isCaughtBy(item: CaseComparison, gate: StricterGate): boolean {
  if (!isGated(item)) return false;
  return gate === "missing" ? isMissing(item) : item.verdict === "inconclusive";
}

/** A slower part fails its total, unless that is faster: a fusion may well lengthen the kernel that takes the work. */
export function isSlowerPart(part: CaseComparison, total: CaseComparison): boolean {
  return isGated(part) && part.verdict === "slower" && total.verdict !== "faster";
}

export function slowerPartsOf(total: CaseComparison): CaseComparison[] {
  return total.breakdown?.parts.filter((part) => isSlowerPart(part, total)) ?? [];
}

/** Whether a case makes the exit status 1. */
export function failsGate(item: CaseComparison, failOn: readonly StricterGate[] = []): boolean {
  if (!isGated(item)) return false;
  const isSlower = item.verdict === "slower" || slowerPartsOf(item).length > 0;
  return isSlower || item.nowFails || failOn.some((gate) => isCaughtBy(item, gate));
}

/** The speedup is the typical process's, and leaves out what a slow minority costs. */
function straggles({ reference, candidate, higherIsBetter = false }: CaseComparison, bound: number): boolean {
  if (!reference || !candidate || candidate.observations.length !== candidate.values.length) return false;
  const found = findStragglers(reference.values, candidate.values, { margin: SAME_WITHIN, higherIsBetter });
  return found?.side === "candidate" && found.count >= MANY_STRAGGLERS && found.cost >= bound;
}

/** Why a case keeps its comparison from passing, although it does not fail it. */
export function holdupOf(item: CaseComparison, { bound, allowMissing }: PassRule): CaseHoldup | undefined {
  const { reference, candidate, verdict, mismatch, speedup = 1, low = 0, rounds } = item;
  if (failsGate(item) || !isGated(item)) return undefined;
  if (mismatch) return mismatch;
  if (candidate?.centre === undefined && candidate?.result.failures.some(({ unfinished }) => unfinished)) return "cut";
  if (candidate?.centre === undefined && candidate?.result.unproven) return "unproven";
  if (isMissing(item) && !allowMissing) return candidate && candidate.centre === undefined ? "skipped" : "missing";
  if (reference && candidate && mayFailMore(reference.result, candidate.result)) return "failing";
  if (verdict !== "inconclusive") return undefined;
  if (item.unclear === "mixed" || item.unclear === "unproven") return item.unclear;
  if (reachesBound(speedup, bound) || straggles(item, bound)) return item.unclear ?? "slow";
  // Only `--rounds auto` must rule the slowdown out. A fixed number of rounds is the user's own limit.
  return rounds !== undefined && reachesBound(low, bound) ? item.unclear ?? "open" : undefined;
}

/** The parts that look plainly slower, and weigh enough in their total that this is not the noise of a short kernel. */
export function slowLookingParts(total: CaseComparison, { bound }: PassRule): CaseComparison[] {
  if (!isGated(total) || total.verdict === "faster" || total.holdup || failsGate(total)) return [];
  const least = SAME_WITHIN * (total.reference?.centre ?? 0);
  const parts = total.breakdown?.parts.filter(isGated) ?? [];
  return parts.filter(({ verdict, speedup = 1, addedMs }) =>
    verdict === "inconclusive" && reachesBound(speedup, bound) && addedMs >= least
  );
}

/** All that holds up a comparison whose cases have their `holdup`. */
export function holdupsOf(cases: readonly CaseComparison[], sets: Sets, rule: PassRule): ComparisonHoldup[] {
  const byCause = groupBy(cases, ({ holdup }) => holdup);
  let holdups = [...byCause].flatMap(([cause, held]): ComparisonHoldup[] =>
    cause === undefined || cause === "cut" ? [] : [{ cause, cases: held }]
  );
  // The cases that it never reached are in neither set, so a run that was cut short cannot pass on the others.
  if (byCause.has("cut") || sets.some(({ isCutShort }) => isCutShort)) {
    const open = cases.filter(isGated).filter(({ verdict, holdup }) => verdict === "inconclusive" || holdup === "cut");
    holdups = [{ cause: "cut", cases: open }, ...holdups.filter(({ cause }) => cause !== "open")];
  }
  if (rule.allowBias) return holdups;
  if (differentHardware(sets).length > 0) holdups.push({ cause: "hardware", cases: [] });
  if (sets.some(({ isDisturbed }) => isDisturbed)) holdups.push({ cause: "disturbed", cases: [] });
  return holdups;
}
