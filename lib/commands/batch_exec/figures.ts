import type { Part } from "../../conv/operation.ts";
import { ConvError, DIRECTIONS } from "../../conv/problem.ts";
import { distinct, groupBy } from "../../core/collections.ts";
import type { Measurement } from "../../core/measurement.ts";
import { sum } from "../../core/numbers.ts";
import { type BatchRow, type DirectionCells, PENDING, type RowCells } from "../../results/conv_csv.ts";
import { median } from "../../stats/summary.ts";
import type { BatchCase } from "./jobs.ts";
import type { Side } from "./sides.ts";
import type { Problem, Row } from "./workload.ts";

/** What is known of one case on one side. */
export interface Figure extends DirectionCells {
  detail?: string;
  /** For an operation that is no convolution, the times of its forward and backward passes. */
  passes?: { fwd?: number; bwd?: number; wrw?: number };
}

export interface FigureOptions {
  rounds: number;
  askedOnly: boolean;
}

/** A failure in any round leaves no time, since the other rounds cannot vouch for it. */
function figureOf(measurements: readonly Measurement[], rounds: number): Figure {
  const solver = distinct(measurements.map((item) => item.solver)).join(" | ") || undefined;
  const failed = measurements.find(({ status }) => status !== "ok");
  if (failed) {
    return { solver, cause: failed.cause, detail: failed.detail + (failed.log ? `; log: ${failed.log}` : "") };
  }
  const centre = (values: readonly number[]): number | undefined => values.length > 0 ? median(values) : undefined;
  const pass = (name: string): number | undefined =>
    centre(measurements.map(({ extra }) => extra?.[name]).filter((value) => typeof value === "number"));
  return {
    timeMs: centre(measurements.flatMap(({ samples }) => samples)),
    solver,
    cause: measurements.length < rounds ? PENDING : undefined,
    detail: measurements.find(({ detail }) => detail)?.detail,
    passes: { fwd: pass("fwd"), bwd: pass("bwd"), wrw: pass("wrw") },
  };
}

/** One side's results so far, by case and as rows. */
export class Figures {
  readonly side: Side;
  readonly #options: FigureOptions;
  readonly #cases: ReadonlyMap<Problem, readonly BatchCase[]>;
  /** By case and round. */
  readonly #measured = new Map<string, Map<number, Measurement>>();
  readonly #figures = new Map<string, Figure>();

  constructor(side: Side, cases: readonly BatchCase[], options: FigureOptions) {
    this.side = side;
    this.#options = options;
    this.#cases = groupBy(cases, ({ problem }) => problem);
  }

  add(measurement: Measurement): void {
    if (measurement.side !== this.side.name) return;
    const rounds = this.#measured.get(measurement.case) ?? new Map<number, Measurement>();
    this.#measured.set(measurement.case, rounds.set(measurement.round, measurement));
    this.#figures.set(measurement.case, figureOf([...rounds.values()], this.#options.rounds));
  }

  /** Gives `undefined` for a case that this side does not run. */
  of({ id, jobs, unconverted }: BatchCase): Figure | undefined {
    if (jobs.some(({ sides }) => sides.includes(this.side.name))) return this.#figures.get(id) ?? { cause: PENDING };
    return unconverted && { cause: unconverted.cause, detail: unconverted.message };
  }

  row({ text: command, problem, calls, asked }: Row): BatchRow {
    const { operation } = problem;
    const cells: RowCells = {};
    const details: string[] = [];
    const costs: number[] = [];
    if (operation instanceof ConvError) {
      for (const direction of DIRECTIONS) cells[direction] = { cause: "usage" };
      return { command, cells, detail: operation.message };
    }
    const wanted = (part: Part): boolean => !this.#options.askedOnly || asked.includes(part);
    for (const item of this.#cases.get(problem) ?? []) {
      const { part } = item;
      const figure = wanted(part) ? this.of(item) : undefined;
      const count = calls[part] ?? 0;
      if (!figure) continue;
      const { timeMs, passes = {} } = figure;
      if (figure.detail) details.push(part === "other" ? figure.detail : `${part}: ${figure.detail}`);
      if (timeMs !== undefined) costs.push(count * timeMs);
      if (part !== "other") {
        cells[part] = { ...figure, calls: count, tflops: timeMs && operation.flops && operation.flops / timeMs / 1e9 };
        continue;
      }
      if (passes.fwd || !(passes.bwd || passes.wrw)) cells.fwd = { ...figure, calls: count, timeMs: passes.fwd };
      if (passes.bwd) cells.bwd = { ...figure, calls: count, timeMs: passes.bwd };
      if (passes.wrw) cells.wrw = { ...figure, calls: count, timeMs: passes.wrw };
    }
    return { command, cells, totalMs: costs.length > 0 ? sum(costs) : undefined, detail: details.join(" | ") };
  }
}
