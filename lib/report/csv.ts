import { worstFirst } from "../compare/compare.ts";
import type { Comparison } from "../compare/types.ts";
import { type Cell, formatCsv } from "../core/csv.ts";
import { remarkOf } from "./wording.ts";

const HEADER = [
  ...["name", "group", "verdict", "speedup", "low", "high", "p", "unit"],
  ...["reference", "reference_value", "reference_processes", "new", "new_value", "new_processes", "note"],
];

function rowsOf({ cases, reference, candidate }: Comparison): Cell[][] {
  return worstFirst(cases).map((item) => [
    ...[item.name, item.group, item.verdict, item.speedup, item.low, item.high],
    ...[Number.isNaN(item.p) ? undefined : item.p, reference.unit],
    ...[reference.label, item.reference?.centre, item.reference?.result.observations.length],
    ...[candidate.label, item.candidate?.centre, item.candidate?.result.observations.length],
    remarkOf(item),
  ]);
}

/** A row for each case of each comparison. */
export function formatComparisonCsv(comparisons: readonly Comparison[]): string {
  return formatCsv([HEADER, ...comparisons.flatMap(rowsOf)]);
}
