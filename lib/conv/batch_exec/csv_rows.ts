import { distinct, groupBy } from "../../core/collections.ts";
import { formatCsv } from "../../core/csv.ts";
import { sum } from "../../core/numbers.ts";
import { keepResults, type ProcessRecord, type Result, resultsOf } from "../../core/process_record.ts";
import { standingRecords } from "../../results/journal/standing.ts";
import { median } from "../../stats/summary.ts";
import { ConvError, type Direction, DIRECTIONS } from "../problem.ts";
import { BATCH_HEADER, batchCells, type BatchRow, PENDING, type RowCells } from "../results/csv.ts";
import type { BatchCase } from "./jobs.ts";
import type { ListRow } from "./problems.ts";

/** What is known of one case on one side. */
export interface CaseTime {
  timeMs?: number;
  solver?: string;
  /** Why there is no time, or `pending` while rounds are still to come. */
  cause?: string;
  detail?: string;
  /** For an operation that is no convolution, the time of each pass. */
  passes?: Partial<Record<Direction, number>>;
}

/** One side's figure for a case, or `undefined` if the side does not run it. */
export type CaseTimes = (item: BatchCase) => CaseTime | undefined;

/** Separates the solvers of a case whose rounds did not all use the same. */
export const SOLVER_SEPARATOR = " | ";

function passesOf(rounds: readonly Result[]): CaseTime["passes"] {
  const passes: CaseTime["passes"] = {};
  for (const direction of DIRECTIONS) {
    const times = rounds.map(({ extra }) => extra?.[direction]).filter((value) => typeof value === "number");
    if (times.length > 0) passes[direction] = median(times);
  }
  return passes;
}

/** A failure in any round leaves no time, since the other rounds cannot vouch for it. */
function figureOf(processes: readonly ProcessRecord[], roundsWanted: number): CaseTime {
  const rounds = resultsOf(processes);
  const solvers = distinct(rounds.flatMap(({ solver }) => solver ?? []));
  const solver = solvers.join(SOLVER_SEPARATOR) || undefined;
  const failed = rounds.find(({ status }) => status !== "ok");
  if (failed) {
    const log = processes.find(({ results }) => results.includes(failed))?.log;
    return { solver, cause: failed.cause, detail: log ? `${failed.detail}; log: ${log}` : failed.detail };
  }
  return {
    timeMs: median(rounds.flatMap(({ samples }) => samples)),
    solver,
    cause: rounds.length < roundsWanted ? PENDING : undefined,
    detail: rounds.find(({ detail }) => detail)?.detail,
    passes: passesOf(rounds),
  };
}

/** Sums up a journal's results for one side. A case with fewer rounds than `roundsWanted` is pending. */
export function figuresOf(processes: readonly ProcessRecord[], side: string, roundsWanted: number): CaseTimes {
  const own = standingRecords(keepResults(processes, (result) => result.side === side));
  const figures = new Map<string, CaseTime>();
  for (const [id, ofCase] of groupBy(own, ({ work }) => work)) figures.set(id, figureOf(ofCase, roundsWanted));
  return ({ id, jobs, unconverted }) => {
    if (jobs.some(({ sides }) => sides.includes(side))) return figures.get(id) ?? { cause: PENDING };
    return unconverted && { cause: unconverted.cause, detail: unconverted.message };
  };
}

/** All that a CSV is made from, besides the results. */
export interface CsvLayout {
  rows: readonly ListRow[];
  cases: readonly BatchCase[];
  /** A row shows only the directions that its own line asks for. */
  askedOnly: boolean;
}

const ROWS_A_PIECE = 500;

/** An operation that is no convolution has each pass in that direction's column, and a failure in the first. */
function passCells(figure: CaseTime, calls: number): RowCells {
  const { passes = {} } = figure;
  const timed = DIRECTIONS.filter((direction) => passes[direction] !== undefined);
  if (timed.length === 0) return { fwd: { ...figure, calls } };
  return Object.fromEntries(timed.map((direction) => [direction, { ...figure, calls, timeMs: passes[direction] }]));
}

function fillRow(
  { text: command, problem, calls }: ListRow,
  cases: readonly BatchCase[],
  figures: CaseTimes,
): BatchRow {
  const { operation } = problem;
  if (operation instanceof ConvError) {
    const refused = { cause: "usage" };
    return { command, cells: { fwd: refused, bwd: refused, wrw: refused }, detail: operation.message };
  }
  const cells: RowCells = {};
  const details: string[] = [];
  const costs: number[] = [];
  for (const item of cases) {
    const figure = figures(item);
    if (!figure) continue;
    const { part } = item;
    const { timeMs, detail } = figure;
    const count = calls[part] ?? 0;
    if (detail) details.push(part === "other" ? detail : `${part}: ${detail}`);
    if (timeMs !== undefined) costs.push(count * timeMs);
    const tflops = timeMs && operation.flops && operation.flops / timeMs / 1e9;
    if (part === "other") Object.assign(cells, passCells(figure, count));
    else cells[part] = { ...figure, calls: count, tflops };
  }
  return { command, cells, totalMs: costs.length > 0 ? sum(costs) : undefined, detail: details.join(" | ") };
}

/** One side's CSV, in pieces. A row is worked out twice, for the total and for its line, so that none is kept. */
export function* csvPieces({ rows, cases, askedOnly }: CsvLayout, figures: CaseTimes): Generator<string> {
  const casesByProblem = groupBy(cases, ({ problem }) => problem);
  const fill = (row: ListRow): BatchRow => {
    const all = casesByProblem.get(row.problem) ?? [];
    const shown = askedOnly ? all.filter(({ part }) => row.asked.includes(part)) : all;
    return fillRow(row, shown, figures);
  };
  // Lines of a log that read alike share one `ListRow`.
  const costs = new Map<ListRow, number>();
  const repeatedLines = new Map<ListRow, string | undefined>();
  for (const row of rows) {
    if (costs.has(row)) repeatedLines.set(row, undefined);
    else costs.set(row, fill(row).totalMs ?? 0);
  }
  const totalMs = sum(rows.map((row) => costs.get(row) ?? 0));

  function lineOf(row: ListRow): string {
    const known = repeatedLines.get(row);
    if (known !== undefined) return known;
    const values = fill(row);
    values.share = totalMs > 0 && values.totalMs !== undefined ? values.totalMs / totalMs : undefined;
    const line = formatCsv([batchCells(values)]);
    if (repeatedLines.has(row)) repeatedLines.set(row, line);
    return line;
  }

  yield formatCsv([BATCH_HEADER]);
  for (let start = 0; start < rows.length; start += ROWS_A_PIECE) {
    yield rows.slice(start, start + ROWS_A_PIECE).map(lineOf).join("");
  }
}
