import stringWidth from "npm:string-width@9.0.0";
import { printable } from "./text.ts";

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

// Latin text, with µ and ±, takes a column a letter. Nearly every cell is such, and measuring one is slow.
const NARROW = /^[ -~\xa0-\xac\xae-\u02ff]*$/;

/** How many columns of a terminal a text takes: two for a CJK letter or an emoji, none for an accent. */
function widthOf(text: string): number {
  return NARROW.test(text) ? text.length : stringWidth(text);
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

export function right(title: string): { title: string; align: "right" } {
  return { title, align: "right" };
}
