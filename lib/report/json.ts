import { worstFirst } from "../compare/compare.ts";
import type { CaseComparison, Comparison, Side } from "../compare/types.ts";
import type { Json } from "../core/json.ts";

function sideJson(side: Side | undefined): Json {
  if (!side) return null;
  const { observations, failures } = side.result;
  return {
    value: side.centre ?? null,
    processes: observations.length,
    failures: failures.map((item) => ({ ...item })),
  };
}

function caseJson(item: CaseComparison): Json {
  const { name, verdict, speedup = null, low = null, high = null, p = null, group, nowFails, roundsNeeded, note } =
    item;
  const sides = { reference: sideJson(item.reference), new: sideJson(item.candidate) };
  return { name, verdict, speedup, low, high, p, group, nowFails, roundsNeeded, note, ...sides };
}

/** A comparison for other programs, as docs/formats.md describes it. */
export function formatJson(comparison: Comparison): string {
  const { reference, candidate, settings, overall, counts, geomean = null, warnings } = comparison;
  const document = {
    format: "wavekit-comparison",
    version: 1,
    verdict: overall,
    reference: { label: reference.label, source: reference.source },
    new: { label: candidate.label, source: candidate.source },
    unit: reference.unit,
    ...{ settings, counts, geomean, warnings },
    cases: worstFirst(comparison.cases).map(caseJson),
  };
  return JSON.stringify(document, null, 2) + "\n";
}
