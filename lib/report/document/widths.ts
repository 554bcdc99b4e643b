import { sum } from "../../core/numbers.ts";
import type { Table } from "./types.ts";

const LABEL_LETTERS_A_LINE = 14;

/**
 * Shares `total` among a table's columns, for formats that do not lay tables out themselves. Figures get what they
 * need and the wide columns the rest, but at least a sixth. `measure` gives a cell's width with its padding.
 */
export function columnWidths(
  { columns, rows }: Table,
  total: number,
  measure: (text: string, isBold?: boolean) => number,
): number[] {
  const needs = columns.map(({ title, toned, labelled }, i) => {
    const titleNeed = measure(labelled ? title.slice(0, LABEL_LETTERS_A_LINE) : title, true);
    return rows.reduce((most, { cells }) => Math.max(most, measure(cells[i]!, toned)), titleNeed);
  });
  const needOf = (wide: boolean): number => sum(needs.filter((_, i) => (columns[i]!.wide ?? false) === wide));
  const squeeze = Math.min(1, (total - Math.min(needOf(true), total / 6)) / needOf(false));
  const spare = total - squeeze * needOf(false);
  const wides = sum(needs.map((need, i) => columns[i]!.wide ? Math.sqrt(need) : 0));
  return needs.map((need, i) => columns[i]!.wide ? spare * Math.sqrt(need) / wides : need * squeeze);
}
