import { inputError } from "../../core/errors.ts";
import { provesDecimalComma } from "../../core/numbers.ts";
import { quoted, splitLines } from "../../core/text.ts";
import { cutShortWarning, type Input } from "./reader.ts";

export interface CsvLine {
  /** Counts from 1. */
  line: number;
  cells: string[];
  /** It is the last line and has no line end, so it may be cut short. */
  isOpen: boolean;
}

/** A header, and every line up to the next header. The reader decides which of those lines are rows. */
export interface CsvTable {
  header: string[];
  line: number;
  lines: CsvLine[];
}

const DELIMITERS = [",", ";", "\t"];
const DECIMAL_COMMA = /^[+-]?\d+,\d+(e[+-]?\d+)?$/i;

/** The position of the quote that closes the one at `start`, or -1. A doubled quote closes nothing. */
function closingQuote(line: string, start: number): number {
  let at = line.indexOf('"', start + 1);
  while (at >= 0 && line[at + 1] === '"') at = line.indexOf('"', at + 2);
  return at;
}

/** Splits one line. A parser of whole files would let a stray quote in a log line swallow the rows after it. */
function splitCells(line: string, delimiter: string): string[] {
  if (!line.includes('"')) return line.split(delimiter).map((cell) => cell.trim());
  const cells: string[] = [];
  for (let start = 0; start <= line.length;) {
    while (line[start] === " ") start++;
    const close = line[start] === '"' ? closingQuote(line, start) : -1;
    const next = line.indexOf(delimiter, Math.max(start, close));
    const end = next < 0 ? line.length : next;
    const cell = line.slice(start, end).trim();
    cells.push(close >= 0 && cell.endsWith('"') ? cell.slice(1, -1).replaceAll('""', '"').trim() : cell);
    start = end + 1;
  }
  return cells;
}

/** Spreadsheets that separate with semicolons or tabs may write 1,5 for 1.5. */
function mendDecimalCommas(lines: readonly CsvLine[], source: string): void {
  const isProven = lines.some(({ cells }) => cells.some(provesDecimalComma));
  for (const { line, cells } of lines) {
    cells.forEach((cell, i) => {
      if (!DECIMAL_COMMA.test(cell)) return;
      if (!isProven) {
        const cause = `the comma in ${quoted(cell)} could mark decimals or thousands`;
        throw inputError({ file: source, line }, cause, "Save the numbers with a decimal point and no other mark");
      }
      cells[i] = cell.replace(",", ".");
    });
  }
}

/** Finds the tables in a text that may hold other things too. Only a line that matches `hint` is tried as a header. */
export function findTables(input: Input, hint: RegExp, isHeader: (names: string[]) => boolean): CsvTable[] {
  const lines = splitLines(input.text);
  const openLine = /[\r\n]$/.test(input.text.slice(-1)) ? 0 : lines.length;
  const tables: CsvTable[] = [];
  const withoutCommas: CsvLine[] = [];
  let delimiter = ",";
  lines.forEach((text, index) => {
    const line = index + 1;
    const own = hint.test(text) ? DELIMITERS.find((candidate) => isHeader(splitCells(text, candidate))) : undefined;
    if (own !== undefined) {
      delimiter = own;
      const header = splitCells(text, delimiter);
      while (header.at(-1) === "") header.pop();
      tables.push({ header, line, lines: [] });
      return;
    }
    const table = tables.at(-1);
    if (!table) return;
    const cells = splitCells(text, delimiter);
    if (cells.every((cell) => cell === "")) return;
    while (cells.length > table.header.length && cells.at(-1) === "") cells.pop();
    const row = { line, cells, isOpen: line === openLine };
    table.lines.push(row);
    if (delimiter !== ",") withoutCommas.push(row);
  });
  mendDecimalCommas(withoutCommas, input.source);
  return tables;
}

/** A row's cells by the names of their columns. */
export function byColumn(header: readonly string[], cells: readonly string[]): Map<string, string> {
  return new Map(header.map((name, i) => [name, cells[i] ?? ""]));
}

/** A row of a table, with its cells by the names of their columns. */
export interface CsvRecord {
  line: number;
  cells: ReadonlyMap<string, string>;
}

/**
 * The rows of a table from a program that ends every line. `isRow` tells them from other text. A row that cannot be
 * trusted to be whole is left out, with a warning.
 */
export function wholeRows(
  { header, lines }: CsvTable,
  { source, origin }: Input,
  isRow: (cells: ReadonlyMap<string, string>) => boolean,
): { rows: CsvRecord[]; warnings: string[] } {
  const rows: CsvRecord[] = [];
  const warnings: string[] = [];
  for (const { line, cells, isOpen } of lines) {
    const named = byColumn(header, cells);
    const fits = cells.length === header.length;
    if (isOpen && (origin === "output" || !fits)) warnings.push(cutShortWarning(source));
    else if (!isRow(named)) continue;
    else if (!fits) warnings.push(`${source}:${line}: the row does not fit its header, and was left out.`);
    else {
      // Editors drop the last line end too.
      if (isOpen) warnings.push(`${source}:${line}: the last row has no line end. Check that it is not cut short.`);
      rows.push({ line, cells: named });
    }
  }
  return { rows, warnings };
}
