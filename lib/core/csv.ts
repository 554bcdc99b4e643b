import { CsvError, parse } from "npm:csv-parse@7.0.3/sync";
import { stringify } from "npm:csv-stringify@6.9.0/sync";
import { inputError, messageOf } from "./errors.ts";
import { isRecord } from "./json.ts";
import { printable, shorten } from "./text.ts";

export interface CsvRow {
  cells: string[];
  /** The line on which the row ends. */
  line: number;
}

export type Cell = string | number | undefined;

// A leading apostrophe keeps a formula text. Text that already looks guarded gets one more, so that it reads back.
const NEEDS_GUARD = /^'*[=+\-@\t\r]/;

/** Undoes the apostrophe that {@link formatCsv} puts before text that a spreadsheet would run. */
export function unguardCell(cell: string): string {
  return cell.startsWith("'") && NEEDS_GUARD.test(cell) ? cell.slice(1) : cell;
}

/** Reads rows of any width, without the blank ones. An error names the line. */
export function parseCsv(text: string, file: string, delimiter: string): CsvRow[] {
  const rows: CsvRow[] = [];
  try {
    parse(text, {
      delimiter,
      record_delimiter: ["\r\n", "\n", "\r"],
      relax_column_count: true,
      relax_quotes: true,
      on_record: (cells: string[], { lines }) => {
        if (cells.some((cell) => cell.trim() !== "")) rows.push({ cells: cells.map(unguardCell), line: lines });
        return null;
      },
    });
  } catch (error) {
    const unclosed = isRecord(error) && error.code === "CSV_QUOTE_NOT_CLOSED";
    const cause = unclosed ? "a quote is never closed" : printable(shorten(messageOf(error), 120));
    throw inputError(
      { file, line: (rows.at(-1)?.line ?? 0) + 1 },
      cause,
      "Mend the row, or save the file again as CSV",
    );
  }
  return rows;
}

/**
 * The cells of a text that is one row, or undefined if it is not. Blanks around a cell are dropped. Unless `strict`, a
 * quote within a cell is a letter like any other.
 */
export function parseCsvRow(text: string, delimiter: string, { strict = false } = {}): string[] | undefined {
  try {
    const rows = parse(text, { delimiter, record_delimiter: "\n", relax_quotes: !strict, trim: true });
    return rows.length === 1 ? rows[0] : undefined;
  } catch (error) {
    if (error instanceof CsvError) return undefined;
    throw error;
  }
}

/** Writes rows with CRLF ends. Text stays text in a spreadsheet; pass numbers as numbers. */
export function formatCsv(rows: readonly (readonly Cell[])[]): string {
  const guard = (cell: Cell): Cell => typeof cell === "string" && NEEDS_GUARD.test(cell) ? `'${cell}` : cell;
  return stringify(rows.map((row) => row.map(guard)), { record_delimiter: "windows", quoted_match: /[\r\n]/ });
}
