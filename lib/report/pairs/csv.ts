import { worstFirst } from "../../compare/order.ts";
import type { CaseComparison, Comparison } from "../../compare/types.ts";
import type { Cell } from "../../core/csv.ts";
import { type ResultSet, scaleOf } from "../../core/result_set.ts";
import type { Measure } from "../../stats/summary.ts";
import { describePart } from "../parts/steps.ts";
import { remarkOf } from "../wording.ts";
import { describeFailure, summariseAlone } from "./baseline.ts";
import type { Results } from "./types.ts";

// Users' sheets find a column by its place, so new ones go at the end.
const COLUMNS = [
  "name",
  "group",
  "verdict",
  "speedup",
  "low",
  "high",
  "p",
  "unit",
  "reference",
  "reference_value",
  "reference_processes",
  "new",
  "new_value",
  "new_processes",
  "note",
  "higher_is_better",
] as const;

type Row = Partial<Record<typeof COLUMNS[number], Cell>>;

function comparedRows(comparison: Comparison): Row[] {
  const { cases, reference, candidate } = comparison;
  const withParts = (item: CaseComparison): CaseComparison[] => [
    item,
    ...(item.breakdown?.parts ?? []).map((part) => {
      const note = [part.change && describePart(part), part.note].filter(Boolean).join("; ");
      return { ...part, group: item.name, note };
    }),
  ];
  return worstFirst(cases).flatMap(withParts).map((item) => {
    const { name, group, verdict, speedup, low, high, p } = item;
    const { unit, higherIsBetter } = scaleOf(item, comparison.reference);
    // A row has one unit. Where the new side has another, the note names it.
    const hasSameUnit = scaleOf(item.candidate?.result, candidate).unit === unit;
    return {
      name,
      group,
      verdict,
      speedup,
      low,
      high,
      p: Number.isNaN(p) ? undefined : p,
      unit,
      reference: reference.label,
      reference_value: item.reference?.centre,
      reference_processes: item.reference?.observations.length,
      new: candidate.label,
      new_value: hasSameUnit ? item.candidate?.centre : undefined,
      new_processes: item.candidate?.observations.length,
      note: remarkOf(item),
      higher_is_better: Number(higherIsBetter),
    };
  });
}

function baselineRows(set: ResultSet, measure: Measure | undefined): Row[] {
  return set.cases.map((result) => {
    const { unit, higherIsBetter } = scaleOf(result, set);
    return {
      name: result.name,
      group: result.group,
      unit,
      reference: set.label,
      reference_value: summariseAlone(result, measure).centre,
      reference_processes: result.observations.length,
      note: describeFailure(result),
      higher_is_better: Number(higherIsBetter),
    };
  });
}

/** A row for each case of each comparison. Without one, each set stands as a reference. */
export function rowsOfPairs({ comparisons, sets = [], measure }: Results): (readonly Cell[])[] {
  const rows = comparisons.length > 0
    ? comparisons.flatMap(comparedRows)
    : sets.flatMap((set) => baselineRows(set, measure));
  return [COLUMNS, ...rows.map((row) => COLUMNS.map((column) => row[column]))];
}
