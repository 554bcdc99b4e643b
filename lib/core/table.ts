import { printable } from "./text.ts";
import { widthOf } from "./width.ts";

export interface Column {
  title: string;
  align?: "left" | "right";
}

// A longer cell pushes the rest of its own row aside, and leaves the other rows readable.
const WIDEST = 160;

interface Cell {
  text: string;
  /** Infinity for a text that is too long to be worth measuring. */
  width: number;
}

function measure(raw = ""): Cell {
  const text = printable(raw);
  return { text, width: text.length > WIDEST ? Infinity : widthOf(text) };
}

/** Lays out a header and rows in aligned columns, one line each. */
export function formatTable(columns: readonly Column[], rows: readonly (readonly string[])[]): string[] {
  const cells = [columns.map(({ title }) => title), ...rows].map((row) => columns.map((_, i) => measure(row[i])));
  const room = (cell?: Cell): number => cell && cell.width <= WIDEST ? cell.width : 0;
  const widths = columns.map((_, i) => cells.reduce((widest, row) => Math.max(widest, room(row[i])), 0));
  const pad = ({ text, width }: Cell, i: number): string => {
    const blanks = " ".repeat(Math.max(0, (widths[i] ?? 0) - width));
    return columns[i]?.align === "right" ? blanks + text : text + blanks;
  };
  return cells.map((row) => row.map(pad).join("  ").trimEnd());
}
