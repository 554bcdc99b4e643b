import { groupBy } from "../../core/collections.ts";
import { formatCsv } from "../../core/csv.ts";
import { sum } from "../../core/numbers.ts";
import { ConvError, DIRECTIONS } from "../problem.ts";
import { BATCH_HEADER, batchCells, type BatchRow, type RowCells } from "../results/csv.ts";
import type { Figure, Figures } from "./figures.ts";
import type { BatchCase } from "./jobs.ts";
import type { Row } from "./problems.ts";

/** All that a CSV is made from, besides the results. */
export interface CsvLayout {
  rows: readonly Row[];
  cases: readonly BatchCase[];
  /** A row shows only the directions that its own line asks for. */
  askedOnly: boolean;
}

const ROWS_A_PIECE = 500;

/** An operation that is no convolution has each pass in that direction's column, and a failure in the first. */
function passCells(figure: Figure, calls: number): RowCells {
  const { passes = {} } = figure;
  const timed = DIRECTIONS.filter((direction) => passes[direction] !== undefined);
  if (timed.length === 0) return { fwd: { ...figure, calls } };
  return Object.fromEntries(timed.map((direction) => [direction, { ...figure, calls, timeMs: passes[direction] }]));
}

function fillRow({ text: command, problem, calls }: Row, cases: readonly BatchCase[], figures: Figures): BatchRow {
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
export function* csvPieces({ rows, cases, askedOnly }: CsvLayout, figures: Figures): Generator<string> {
  const casesByProblem = groupBy(cases, ({ problem }) => problem);
  const fill = (row: Row): BatchRow => {
    const all = casesByProblem.get(row.problem) ?? [];
    const shown = askedOnly ? all.filter(({ part }) => row.asked.includes(part)) : all;
    return fillRow(row, shown, figures);
  };
  // Lines of a log that read alike share one `Row`.
  const costs = new Map<Row, number>();
  const repeatedLines = new Map<Row, string | undefined>();
  for (const row of rows) {
    if (costs.has(row)) repeatedLines.set(row, undefined);
    else costs.set(row, fill(row).totalMs ?? 0);
  }
  const totalMs = sum(rows.map((row) => costs.get(row) ?? 0));

  function lineOf(row: Row): string {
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
