import { type Cell, type CsvRow, parseCsv } from "../../core/csv.ts";
import { inputError, type Place } from "../../core/errors.ts";
import { checkLineLength } from "../../core/limits.ts";
import { formatPythonFloat, parseNumber, provesDecimalComma } from "../../core/numbers.ts";
import { quoted, splitLines } from "../../core/text.ts";
import { type Direction, DIRECTIONS } from "../problem.ts";

/** One direction of a row. */
export interface DirectionCells {
  timeMs?: number;
  /** The word in `status`: a failure's cause, or `pending`. */
  cause?: string;
  solver?: string;
  tflops?: number;
  calls?: number;
}

export type RowCells = Partial<Record<Direction, DirectionCells>>;

export interface BatchRow {
  command: string;
  cells: RowCells;
  /** Calls times time, over the directions. */
  totalMs?: number;
  share?: number;
  detail?: string;
}

export const PENDING = "pending";

/** The original named the backward columns by their `-F`; its `bwd_ms` is their sum. */
const STEMS: Readonly<Record<Direction, string>> = { fwd: "fwd", bwd: "f2", wrw: "f4" };

/** Version 1 of the format. Later versions only add columns at the end. */
export const BATCH_HEADER: readonly string[] = [
  "command",
  "fwd_ms",
  "bwd_ms",
  "f2_ms",
  "f4_ms",
  "status",
  ...DIRECTIONS.flatMap((direction) => ["solver", "tflops", "calls"].map((name) => `${STEMS[direction]}_${name}`)),
  "total_ms",
  "share",
  "detail",
];

export function batchCells({ command, cells, totalMs, share, detail }: BatchRow): Cell[] {
  const [fwd, bwd, wrw] = DIRECTIONS.map((direction) => cells[direction]?.timeMs);
  const times = [fwd, bwd === undefined || wrw === undefined ? undefined : bwd + wrw, bwd, wrw];
  const rounded = (value: number | undefined, digits: number): Cell => value && Number(value.toPrecision(digits));
  const status = DIRECTIONS.flatMap((way) => cells[way]?.cause ? `${way}:${cells[way].cause}` : []).join(" ");
  return [
    command,
    ...times.map((time) => time === undefined ? time : formatPythonFloat(time)),
    status || "ok",
    ...DIRECTIONS.flatMap((way) => [cells[way]?.solver, rounded(cells[way]?.tflops, 6), cells[way]?.calls]),
    rounded(totalMs, 10),
    rounded(share, 4),
    detail,
  ];
}

const TITLE_ROWS = 50;

function columnName(cell: string): string {
  return cell.trim().toLowerCase().replace(/[\s-]+/g, "_");
}

/** The header's line, counted from 0, and the separator in it. */
export function findBatchHeader(text: string): { index: number; delimiter: string } | undefined {
  for (const [index, line] of splitLines(text.slice(0, 2 ** 16)).slice(0, TITLE_ROWS).entries()) {
    for (const delimiter of [",", ";", "\t", "|"]) {
      const names = line.replaceAll('"', "").split(delimiter).map(columnName);
      if (names.includes("command") && names.includes("fwd_ms")) return { index, delimiter };
    }
  }
  return undefined;
}

/** A row as it was read. `hasStatus` tells ours from the original's. */
export interface ReadRow {
  command: string;
  cells: Record<Direction, DirectionCells>;
  hasStatus: boolean;
  detail?: string;
  line: number;
}

const NO_VALUE = /^(?:|-|none|null|nan|n\/a|#n\/a|na)$/i;

/** Reads numbers in the one style that the file's times prove. */
function numberReaders(
  times: readonly string[],
): Record<"time" | "count", (text: string, place: Place) => number | undefined> {
  const comma = times.some(provesDecimalComma);
  const point = !comma && times.some((time) => time.includes("."));
  const refuse = (text: string, place: Place, what: string): Error =>
    inputError(place, `${quoted(text)} ${what}`, "Write plain numbers, with one decimal mark and no grouping");
  return {
    time(text, place) {
      if (NO_VALUE.test(text)) return undefined;
      if (comma ? /^[1-9]\d{0,2}\.\d{3}$/.test(text) : !point && /^\d+,\d+$/.test(text)) {
        throw refuse(text, place, "could have a decimal mark or a thousands separator");
      }
      const grouped = comma ? /^\d{1,3}(?:[.\s']\d{3})+,\d+$/ : /^\d{1,3}(?:[,\s']\d{3})+\.\d+$/;
      const plain = grouped.test(text) ? text.replace(/\D(?=.*\D)/g, "") : text;
      const value = parseNumber(comma ? plain.replace(",", ".") : plain);
      if (value === undefined || value < 0) throw refuse(text, place, "is no time in ms");
      // The original stored the 0 of a run in which nothing ran.
      return value || undefined;
    },
    count(text, place) {
      if (NO_VALUE.test(text)) return undefined;
      const [decimals, groups] = comma ? [/,0+$/, /[.\s'](?=\d{3}(?!\d))/g] : [/\.0+$/, /[,\s'](?=\d{3}(?!\d))/g];
      const value = parseNumber(text.replace(decimals, "").replace(groups, ""));
      if (value === undefined || value < 0 || !Number.isInteger(value)) {
        throw refuse(text, place, "is no count of calls");
      }
      return value;
    },
  };
}

/** Reads our CSV or the original's five columns, also as spreadsheets save them. */
export function parseBatchRows(text: string, file: string): ReadRow[] {
  const found = findBatchHeader(text);
  const lines = splitLines(text);
  if (!found) throw inputError({ file }, "no header names `command` and `fwd_ms`", "Give a CSV from batch_exec");
  lines.forEach(({ length }, i) => checkLineLength(length, { file, line: i + 1 }));
  // Title rows are blanked, not dropped, so that lines keep their numbers.
  const [header, ...all] = parseCsv(lines.fill("", 0, found.index).join("\n"), file, found.delimiter);
  const names = header?.cells.map(columnName) ?? [];
  const hasStatus = names.includes("status");
  const absent = ["command", "fwd_ms", "f2_ms", "f4_ms"].find((name) => names.filter((n) => n === name).length !== 1);
  if (absent) {
    throw inputError({ file, line: header?.line }, `the header needs one column \`${absent}\``, "Put it back");
  }
  const cell = ({ cells }: CsvRow, name: string): string => cells[names.indexOf(name)]?.trim() ?? "";
  const rows = all.filter((row) => columnName(cell(row, "command")) !== "command");
  const read = numberReaders(rows.flatMap((row) => DIRECTIONS.map((way) => cell(row, `${STEMS[way]}_ms`))));
  // Every row may end in a separator that the header lacks.
  const width = names.length + Number(rows.every(({ cells }) => cells.length > names.length));
  return rows.map((row) => {
    const place = { file, line: row.line };
    const status = cell(row, "status").toLowerCase();
    if (row.cells.length > width || row.cells.slice(names.length).some((extra) => extra.trim() !== "")) {
      throw inputError(place, "the row has more cells than the header", "Quote any cell that holds the separator");
    }
    // Our rows always have a status, so without one the last time may have lost digits.
    if (hasStatus && row.cells.length <= names.indexOf("status") && /\s-/.test(cell(row, "command"))) {
      throw inputError(
        place,
        "the row is cut short",
        "Write the CSV again with --resume, or delete the row",
      );
    }
    const cellsOf = (way: Direction): DirectionCells => ({
      timeMs: read.time(cell(row, `${STEMS[way]}_ms`), place),
      cause: new RegExp(`${way}:(\\w+)`).exec(status)?.[1],
      solver: cell(row, `${STEMS[way]}_solver`) || undefined,
      calls: read.count(cell(row, `${STEMS[way]}_calls`), place),
    });
    const cells = { fwd: cellsOf("fwd"), bwd: cellsOf("bwd"), wrw: cellsOf("wrw") };
    return {
      command: cell(row, "command"),
      cells,
      hasStatus,
      detail: cell(row, "detail") || undefined,
      line: row.line,
    };
  });
}
