import { worstFirst } from "../compare/compare.ts";
import type { CaseComparison, Comparison, Side } from "../compare/types.ts";
import type { Json } from "../core/json.ts";
import { solverOf, worstOf } from "./wording.ts";

function sideJson(side: Side | undefined): Json {
  if (!side) return null;
  const { observations, failures, calls } = side.result;
  return {
    value: side.centre ?? null,
    processes: observations.length,
    calls,
    solver: solverOf(side),
    failures: failures.map((item) => ({ ...item })),
  };
}

function caseJson(item: CaseComparison): Json {
  const { name, verdict, speedup = null, low = null, high = null, p = null, group, nowFails, roundsNeeded, note } =
    item;
  const sides = { reference: sideJson(item.reference), new: sideJson(item.candidate) };
  return { name, verdict, speedup, low, high, p, group, nowFails, roundsNeeded, note, ...sides };
}

function comparisonJson(comparison: Comparison): object {
  const { reference, candidate, settings, overall, counts, geomean = null, warnings } = comparison;
  return {
    format: "wavekit-comparison",
    version: 1,
    verdict: overall,
    reference: { label: reference.label, source: reference.source },
    new: { label: candidate.label, source: candidate.source },
    unit: reference.unit,
    higherIsBetter: reference.higherIsBetter ?? false,
    settings,
    counts,
    geomean,
    warnings,
    cases: worstFirst(comparison.cases).map(caseJson),
  };
}

/** Comparisons for other programs, as docs/compare.md describes them. Several are wrapped in a list. */
export function formatJson(...comparisons: readonly Comparison[]): string {
  const all = comparisons.map(comparisonJson);
  const verdict = worstOf(comparisons)?.overall ?? "empty";
  const document = all.length === 1 ? all[0] : { format: "wavekit-comparisons", version: 1, verdict, comparisons: all };
  return JSON.stringify(document, null, 2) + "\n";
}
