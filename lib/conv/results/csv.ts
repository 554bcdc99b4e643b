import { groupBy, type NonEmpty } from "../../core/collections.ts";
import { type Cell, type CsvRow, parseCsv } from "../../core/csv.ts";
import { inputError, type Place } from "../../core/errors.ts";
import { checkLineLength } from "../../core/limits.ts";
import { formatPythonFloat, parseNumber, provesDecimalComma, sum } from "../../core/numbers.ts";
import type { CaseResult, Failure, Observation, ResultSet } from "../../core/result_set.ts";
import { listSome, plural, quoted, splitLines } from "../../core/text.ts";
import { findCommand } from "../command_line.ts";
import { caseLabel, caseName, type Operation, operationOf, type Part } from "../operation.ts";
import { ConvError, type Direction, DIRECTIONS, orRefusal } from "../problem.ts";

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
function findBatchHeader(text: string): { index: number; delimiter: string } | undefined {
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
function parseBatchRows(text: string, file: string): ReadRow[] {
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

/** Whether the text has the header of batch_exec's CSV, ours or the original's. */
export function looksLikeBatchCsv(text: string): boolean {
  return findBatchHeader(text) !== undefined;
}

/** What one row says about one case. */
interface RowCase extends DirectionCells {
  operation: Operation;
  part: Part;
  row: ReadRow;
  /** Tells apart the jobs of one name. */
  job: string;
}

/** An operation that is no convolution is one case, though its time may stand in two columns. */
function wholeOf({ cells }: ReadRow): DirectionCells {
  const all = Object.values(cells);
  const times = all.flatMap(({ timeMs }) => timeMs ?? []);
  return {
    timeMs: times.length > 0 ? sum(times) : undefined,
    cause: all.find(({ cause }) => cause)?.cause,
    calls: all.find(({ calls }) => calls !== undefined)?.calls,
  };
}

function entriesOf(row: ReadRow, operation: Operation, program = ""): RowCase[] {
  const parts: readonly Part[] = operation.conv ? DIRECTIONS : operation.parts;
  return parts.flatMap((part) => {
    const cells = part === "other" ? wholeOf(row) : row.cells[part];
    const entry = { operation, part, row, ...cells };
    if (!row.hasStatus) {
      const cause = cells.timeMs === undefined ? "no_time" : undefined;
      const calls = Number(operation.asked.includes(part));
      return { ...entry, cause, calls, job: `${program} ${operation.verify}` };
    }
    // `calls` is filled in for each direction that was asked for, so calls without a time mean a failure.
    const cause = cells.cause ?? (cells.timeMs === undefined && cells.calls !== undefined ? "no_time" : undefined);
    if (cells.timeMs === undefined && (cause ?? PENDING) === PENDING) return [];
    // Our rows of one job repeat its figure, whichever program each line named.
    return { ...entry, cause, job: `${cells.timeMs} ${cause}` };
  });
}

function caseOf(entries: NonEmpty<RowCase>, copy: number): CaseResult {
  const [{ operation, part, row }] = entries;
  const observations: Observation[] = [];
  const failures: Failure[] = [];
  // The original started a process for every row.
  for (const { timeMs, solver, cause = PENDING } of row.hasStatus ? entries.slice(0, 1) : entries) {
    if (cause !== PENDING) failures.push({ status: "failed", cause, detail: row.detail });
    else if (timeMs !== undefined) observations.push({ samples: [timeMs], solver });
  }
  const calls = entries.some((entry) => entry.calls !== undefined) ? sum(entries.map((e) => e.calls ?? 0)) : undefined;
  const name = caseName(operation, part, copy);
  const label = caseLabel(operation, part, copy);
  return { name, label, group: part, observations, failures, calls };
}

/** Reads batch_exec's CSV, ours or the original's. Its cases have the names that they have in a journal. */
export function parseBatchCsv(text: string, file: string): ResultSet {
  const rows = parseBatchRows(text, file);
  const entries: RowCase[] = [];
  const unread: number[] = [];
  const rewritten: number[] = [];
  for (const [written, same] of groupBy(rows, ({ command }) => command)) {
    const command = findCommand(written);
    const operation = command && orRefusal(() => operationOf(command));
    for (const row of same) {
      if (!operation || operation instanceof ConvError) unread.push(row.line);
      else if (!row.hasStatus && !operation.conv) rewritten.push(row.line);
      else entries.push(...entriesOf(row, operation, command.program));
    }
  }
  const cases = [...groupBy(entries, ({ operation, part }) => caseName(operation, part)).values()]
    .flatMap((named) => [...groupBy(named, ({ job }) => job).values()].map((job, i) => caseOf(job, i + 1)));
  const leftOut = (lines: readonly number[], why: string): string[] =>
    lines.length === 0
      ? []
      : [`${file}: ${plural(lines.length, "row")} left out (line ${listSome(lines.map(String))}): ${why}.`];
  const unfinished = rows.filter(({ cells }) => DIRECTIONS.some((way) => cells[way].cause === PENDING)).length;
  const warnings = [
    ...leftOut(unread, "no command can be read there"),
    ...leftOut(rewritten, "the original script changed the -F of operations that are no convolution"),
    ...(unfinished > 0 ? [`${file} has ${plural(unfinished, "unfinished row")}. Finish the run with --resume.`] : []),
  ];
  return {
    label: file,
    source: file,
    kind: "conv",
    unit: "ms",
    cases,
    warnings,
    ...unfinished > 0 && { isCutShort: true },
  };
}
