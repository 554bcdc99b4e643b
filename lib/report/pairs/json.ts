import { worstFirst, worstOf } from "../../compare/order.ts";
import type { CaseComparison, Comparison, Share, Side } from "../../compare/types.ts";
import type { Json, JsonRecord } from "../../core/json.ts";
import { type ResultSet, type Scale, scaleOf } from "../../core/result_set.ts";
import type { Measure } from "../../stats/summary.ts";
import { NO_ANSWER_VERDICT } from "../no_answer.ts";
import { notesOf, solverOf } from "../wording.ts";
import { summariseAlone } from "./baseline.ts";
import { describeHoldup, isHeldUp } from "./holdups.ts";
import type { Results } from "./types.ts";

/** In version 1 the comparison's unit and direction hold for every value. Where cases differ in them, it is version 2. */
type Version = 1 | 2;

function sideJson(side: Side): Record<string, Json | undefined> {
  const { failures, calls } = side.result;
  return {
    value: side.centre ?? null,
    processes: side.observations.length,
    calls,
    solver: solverOf(side),
    failures: failures.map((item) => ({ ...item })),
  };
}

function isSameScale(a: Scale, b: Scale): boolean {
  return a.unit === b.unit && a.higherIsBetter === b.higherIsBetter;
}

/** The scale of each figure of a case. A side without one may not know its unit. */
function scalesOfSides(item: CaseComparison, { reference, candidate }: Comparison): Scale[] {
  const sides = [[item.reference, reference], [item.candidate, candidate]] as const;
  return sides.flatMap(([side, set]) => side?.centre === undefined ? [] : [scaleOf(side.result, set)]);
}

function caseJson(item: CaseComparison, comparison: Comparison): JsonRecord {
  const { name, verdict, speedup = null, low = null, high = null, p = null, group, nowFails, note } = item;
  const { roundsNeeded, changeAtMost, rounds, noiseUnknown, holdup } = item;
  const scale = scaleOf(item, comparison.reference);
  const side = (own: Side | undefined, set: ResultSet): Json => {
    if (!own) return null;
    const ownScale = scaleOf(own.result, set);
    const differs = own.centre !== undefined && !isSameScale(ownScale, scale);
    return differs ? { ...sideJson(own), ...ownScale } : sideJson(own);
  };
  return {
    name,
    verdict,
    speedup,
    low,
    high,
    p,
    group,
    ...scale,
    nowFails,
    holdup,
    rule: item.rule,
    roundsNeeded,
    changeAtMost,
    rounds,
    noiseUnknown,
    note,
    reference: side(item.reference, comparison.reference),
    new: side(item.candidate, comparison.candidate),
  };
}

/** A case, and after a total its parts. */
function casesJson(item: CaseComparison, comparison: Comparison): Json[] {
  const { breakdown, reference, candidate } = item;
  if (!breakdown) return [caseJson(item, comparison)];
  const shareJson = ({ ms, addedMs }: Share): JsonRecord => ({ addedMs, referenceMs: ms[0], newMs: ms[1] });
  const parts = breakdown.parts.map((part) => {
    const { label, change } = part;
    return { ...caseJson(part, comparison), label, partOf: item.name, change, ...shareJson(part) };
  });
  const operators = breakdown.operators.map((operator) => ({ name: operator.name, ...shareJson(operator) }));
  const addedMs = (candidate?.centre ?? 0) - (reference?.centre ?? 0);
  return [
    { ...caseJson(item, comparison), addedMs, operators: operators.length > 0 ? operators : undefined },
    ...parts,
  ];
}

/** The scale that all figures share, if they do. */
function sharedScale(comparison: Comparison): Scale | undefined {
  const scales = comparison.cases.flatMap((item) => scalesOfSides(item, comparison));
  const [first = scaleOf(undefined, comparison.reference)] = scales;
  return scales.every((scale) => isSameScale(scale, first)) ? first : undefined;
}

function comparisonJson(comparison: Comparison): { version: Version; [key: string]: unknown } {
  const { reference, candidate, settings, overall, counts, geomean = null, warnings } = comparison;
  const scale = sharedScale(comparison);
  return {
    format: "wavekit-comparison",
    version: scale ? 1 : 2,
    verdict: overall,
    reference: { label: reference.label, source: reference.source },
    new: { label: candidate.label, source: candidate.source },
    unit: scale?.unit ?? null,
    higherIsBetter: scale?.higherIsBetter ?? null,
    settings,
    counts,
    geomean,
    holdups: comparison.holdups.map((holdup) => ({
      cause: holdup.cause,
      cases: holdup.cases.map(({ name }) => name),
      message: describeHoldup(holdup, comparison),
    })),
    warnings,
    notes: notesOf([reference, candidate]),
    cases: worstFirst(comparison.cases).flatMap((item) => casesJson(item, comparison)),
  };
}

function baselineJson(set: ResultSet, measure: Measure | undefined): object {
  const { label, source, warnings = [] } = set;
  const cases = set.cases.map((result) => ({
    name: result.name,
    group: result.group,
    rule: result.rule,
    ...scaleOf(result, set),
    ...sideJson(summariseAlone(result, measure)),
  }));
  return { label, source, warnings, notes: notesOf([set]), cases };
}

/** The results for other programs, as docs/compare.md describes them. All but one comparison alone are in a list. */
export function jsonOfPairs(results: Results): object {
  const { comparisons, sets = [], measure } = results;
  const all = comparisons.map(comparisonJson);
  const [first, second] = all;
  if (first && !second) return first;
  return {
    format: "wavekit-comparisons",
    version: Math.max(1, ...all.map(({ version }) => version)),
    verdict: worstOf(comparisons)?.overall ?? (isHeldUp(results) ? NO_ANSWER_VERDICT : "empty"),
    comparisons: all,
    baselines: all.length === 0 ? sets.map((set) => baselineJson(set, measure)) : undefined,
  };
}
