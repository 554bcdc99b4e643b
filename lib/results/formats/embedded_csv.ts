import { parseCsvRow } from "../../core/csv.ts";
import { numberedNames, splitLines } from "../../core/text.ts";
import { cutShortWarning, endsOpen, type Input } from "./reader.ts";
import { withPlainNumbers } from "./spreadsheet_numbers.ts";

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

/** Splits one line. Parsing the whole text would let a stray quote in a log line swallow the rows after it. */
function splitCells(line: string, delimiter: string): string[] {
  const cells = line.includes('"') ? parseCsvRow(line, delimiter) : undefined;
  return (cells ?? line.split(delimiter)).map((cell) => cell.trim());
}

/** The cells of a line, without the empty ones that a spreadsheet adds beyond `width`. */
function cellsOf(line: string, delimiter: string, width = 0): string[] {
  const cells = splitCells(line, delimiter);
  while (cells.length > width && cells.at(-1) === "") cells.pop();
  return cells;
}

/** A quoted cell may hold this many line ends. */
const MOST_BREAKS = 10;

function hasOpenQuote(text: string): boolean {
  return text.includes('"') && text.split('"').length % 2 === 0;
}

/** How many further lines the row at `index` takes, because a quoted cell holds line ends. A stray quote takes none. */
function countContinuations(lines: readonly string[], index: number, delimiter: string, width: number): number {
  let row = lines[index] ?? "";
  if (!hasOpenQuote(row)) return 0;
  for (const [i, line] of lines.slice(index + 1, index + 1 + MOST_BREAKS).entries()) {
    row += `\n${line}`;
    if (!hasOpenQuote(row)) return parseCsvRow(row, delimiter, { strict: true })?.length === width ? i + 1 : 0;
  }
  return 0;
}

/** Gives a function that spells the `known` headings as their program does, in whatever case they come. */
export function spelledAs(known: readonly string[]): (heading: string) => string {
  const spellings = new Map(known.map((heading) => [heading.toLowerCase(), heading]));
  return (heading) => spellings.get(heading.toLowerCase()) ?? heading;
}

/** Finds the tables in a text that may hold other things too. Only a line that matches `hint` is tried as a header. */
export function findTables(
  input: Input,
  hint: RegExp,
  isHeader: (names: string[]) => boolean,
  spell: (heading: string) => string = (heading) => heading,
): CsvTable[] {
  const headingsOf = (text: string, delimiter: string): string[] => cellsOf(text, delimiter).map(spell);
  const lines = splitLines(input.text);
  const openLine = endsOpen(input.text) ? lines.length : 0;
  const tables: CsvTable[] = [];
  let delimiter = ",";
  for (let index = 0; index < lines.length; index++) {
    const text = lines[index] ?? "";
    const line = index + 1;
    const own = hint.test(text) ? DELIMITERS.find((candidate) => isHeader(headingsOf(text, candidate))) : undefined;
    const table = tables.at(-1);
    if (own !== undefined) {
      delimiter = own;
      tables.push({ header: headingsOf(text, delimiter), line, lines: [] });
    } else if (table) {
      const more = countContinuations(lines, index, delimiter, table.header.length);
      const row = more === 0 ? text : lines.slice(index, index + more + 1).join("\n");
      const cells = cellsOf(row, delimiter, table.header.length);
      if (cells.some((cell) => cell !== "")) table.lines.push({ line, cells, isOpen: line + more === openLine });
      index += more;
    }
  }
  return tables.map((table) => ({ ...table, lines: withPlainNumbers(table, delimiter, input.source) }));
}

/** Names a row's cells. A heading that stands again is `Noise (2)`, and so on. */
export function byColumn(header: readonly string[], cells: readonly string[]): Map<string, string> {
  const named = new Map(header.map((name, i) => [name, cells[i] ?? ""]));
  return named.size === header.length ? named : new Map(numberedNames(header).map((name, i) => [name, cells[i] ?? ""]));
}

/** A row's cells by the names of their columns. */
export type Cells = ReadonlyMap<string, string>;

export interface CsvRecord {
  line: number;
  cells: Cells;
}

/**
 * The rows of a table from a program that ends every line. `isRow` tells them from other text. A row that cannot be
 * trusted to be whole is left out, with a warning.
 */
export function wholeRows(
  { header, lines }: CsvTable,
  { source, origin }: Input,
  isRow: (cells: Cells) => boolean,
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
      // This is only a warning, since an editor may have dropped the last line end.
      if (isOpen) warnings.push(`${source}:${line}: the last row has no line end. Check that it is not cut short.`);
      rows.push({ line, cells: named });
    }
  }
  return { rows, warnings };
}

/** {@link wholeRows} of several tables together. */
export function wholeRowsOfAll(
  tables: readonly CsvTable[],
  input: Input,
  isRow: (cells: Cells) => boolean,
): { rows: CsvRecord[]; warnings: string[] } {
  const found = tables.map((table) => wholeRows(table, input, isRow));
  return { rows: found.flatMap(({ rows }) => rows), warnings: found.flatMap(({ warnings }) => warnings) };
}
