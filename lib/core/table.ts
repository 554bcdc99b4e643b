import { printable } from "./text.ts";

export interface Column {
  title: string;
  align?: "left" | "right";
}

// A longer cell pushes the rest of its own row aside, and leaves the other rows readable.
const WIDEST = 160;

/** Lays out a header and rows in aligned columns, one line each. */
export function formatTable(columns: readonly Column[], rows: readonly (readonly string[])[]): string[] {
  const cells = [columns.map((column) => column.title), ...rows].map((row) => row.map(printable));
  const room = (cell = ""): number => cell.length > WIDEST ? 0 : cell.length;
  const widths = columns.map((_, i) => cells.reduce((widest, row) => Math.max(widest, room(row[i])), 0));
  const pad = (cell: string, i: number): string => {
    const width = widths[i] ?? 0;
    if (columns[i]?.align === "right") return cell.padStart(width);
    return i < columns.length - 1 ? cell.padEnd(width) : cell;
  };
  return cells.map((row) => columns.map((_, i) => pad(row[i] ?? "", i)).join("  ").trimEnd());
}
