import { zip } from "../core/collections.ts";
import { sum } from "../core/numbers.ts";
import type { Table } from "./blocks.ts";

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
    return rows.reduce((most, { cells }) => Math.max(most, measure(cells[i] ?? "", toned)), titleNeed);
  });
  const sized = zip(columns, needs).map(([{ wide = false }, need]) => ({ wide, need }));
  const wideNeeds = sized.filter(({ wide }) => wide).map(({ need }) => need);
  const narrowNeed = sum(sized.filter(({ wide }) => !wide).map(({ need }) => need));
  const keptForWide = Math.min(sum(wideNeeds), total / 6);
  const squeeze = Math.min(1, (total - keptForWide) / narrowNeed);
  const spare = total - squeeze * narrowNeed;
  // Sharing by square roots keeps one very long name from starving the other wide columns.
  const shares = sum(wideNeeds.map(Math.sqrt));
  return sized.map(({ wide, need }) => wide ? spare * Math.sqrt(need) / shares : need * squeeze);
}
