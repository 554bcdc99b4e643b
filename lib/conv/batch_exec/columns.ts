// What the summary's tables share.
import type { Column } from "../../core/table.ts";
import { formatMs } from "../../core/units.ts";
import type { Figure } from "./figures.ts";

export function rightColumns(...titles: string[]): Column[] {
  return titles.map((title) => ({ title, align: "right" }));
}

/** A time, or the cause that stands in its place. */
export function formatFigure(figure: Figure | undefined): string {
  return figure?.timeMs === undefined ? `(${figure?.cause ?? "none"})` : formatMs(figure.timeMs);
}

/** A `top` of 0 means all. */
export function firstRows<T>(rows: readonly T[], top: number): readonly T[] {
  return top === 0 ? rows : rows.slice(0, top);
}
