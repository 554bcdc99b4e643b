// The rules for single cases. Each case carries its own, so that a run's stopping rule and its verdict read the same.
import type { AppliedRule, CaseRule, CaseSettings } from "../core/case_rule.ts";
import { distinct } from "../core/collections.ts";
import { labelKernelCases } from "../core/kernel_names/labels.ts";
import { hasParts, splitTotal, withPartsAsCases } from "../core/parts.ts";
import type { CaseResult, ResultSet } from "../core/result_set.ts";
import type { StoppingRule } from "../core/stopping_rule.ts";
import { quoted } from "../core/text.ts";

type Named = Pick<CaseResult, "name" | "label" | "group">;

/** Whether `filter` matches the case's name, its shorter name or its tag. */
export function matchesFilter({ name, label, group }: Named, filter: RegExp): boolean {
  return [name, label, group].some((text) => text && filter.test(text));
}

/** Each setting comes from the first of the matching rules that has it. */
function combined(matching: readonly CaseRule[]): AppliedRule {
  const [sizing, turning, gating] = (["threshold", "higherIsBetter", "gate"] as const).map((key) =>
    matching.find((rule) => rule[key] !== undefined)
  );
  const matches = distinct([sizing, turning, gating].map((rule) => rule?.match));
  return { matches, threshold: sizing?.threshold, higherIsBetter: turning?.higherIsBetter, gate: gating?.gate };
}

/**
 * Gives a function that hands a case its rule, and the direction that this sets. A part outside the gate leaves its
 * total, through which it would fail the gate or make up for a slower part.
 */
export function ruleApplier(rules: readonly CaseRule[]): <Result extends CaseResult>(result: Result) => Result {
  const compiled = rules.map((rule) => ({ rule, pattern: new RegExp(rule.match) }));
  const rulesOf = (item: Named): CaseRule[] =>
    compiled.filter(({ pattern }) => matchesFilter(item, pattern)).map(({ rule }) => rule);
  const withRule = <Result extends CaseResult>(result: Result): Result => {
    const matching = rulesOf(result);
    if (matching.length === 0) return result;
    const rule = combined(matching);
    // A ranking finds its verdicts by the identity of the results, which its run has given their rules already.
    if (JSON.stringify(rule) === JSON.stringify(result.rule)) return result;
    return { ...result, rule, higherIsBetter: rule.higherIsBetter ?? result.higherIsBetter };
  };
  const isUngated = (name: string): boolean => combined(rulesOf({ name })).gate === false;
  const mayLeaveOut = rules.some(({ gate }) => gate === false);
  return (given) => {
    const result = withRule(given);
    if (!mayLeaveOut || !hasParts(result) || !isGated(result)) return result;
    const [{ observations }, leftOut] = splitTotal(result, isUngated);
    if (leftOut.length === 0) return result;
    const label = `gated ${result.label ?? result.name}`;
    return { ...result, observations, label, ungatedParts: labelKernelCases(leftOut.map(withRule)) };
  };
}

/** A warning for each rule that none of the cases matches. */
export function describeIdleRules(rules: readonly CaseRule[], cases: readonly Named[]): string[] {
  return rules.flatMap(({ match }) => {
    const pattern = new RegExp(match);
    return cases.some((item) => matchesFilter(item, pattern)) ? [] : `The rule ${quoted(match)} matches no case.`;
  });
}

/** The cases, each total followed by the parts that the rules have taken out of it. */
export function withUngatedParts(cases: readonly CaseResult[]): CaseResult[] {
  return cases.flatMap((item) => [item, ...item.ungatedParts ?? []]);
}

/** The sets with their cases' rules: those given, or else those that the last set's run has stored. */
export function withCaseRules(sets: readonly ResultSet[], given?: readonly CaseRule[]): ResultSet[] {
  const rules = given ?? sets.at(-1)?.caseRules ?? [];
  if (rules.length === 0) return [...sets];
  const apply = ruleApplier(rules);
  const idle = describeIdleRules(rules, sets.flatMap(({ cases }) => withPartsAsCases(withUngatedParts(cases))));
  return sets.map((set) => ({
    ...set,
    cases: set.cases.map(apply),
    warnings: distinct([...set.warnings ?? [], ...idle]),
  }));
}

/** Whether a case counts for the exit status. */
export function isGated({ rule }: { rule?: CaseSettings }): boolean {
  return rule?.gate !== false;
}

/** Settings that have a threshold, with the case's own in its place. */
export function withOwnThreshold<Given extends Pick<StoppingRule, "threshold">>(
  given: Given,
  item: { rule?: CaseSettings } | undefined,
): Given {
  const threshold = item?.rule?.threshold;
  return threshold === undefined ? given : { ...given, threshold };
}
