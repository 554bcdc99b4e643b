import { distinct, groupBy } from "../../core/collections.ts";
import { keepResults, type ProcessRecord, type Result, resultsOf } from "../../core/process_record.ts";
import { standingRecords } from "../../results/journal/standing.ts";
import { median } from "../../stats/summary.ts";
import { type Direction, DIRECTIONS } from "../problem.ts";
import { PENDING } from "../results/csv.ts";
import type { BatchCase } from "./jobs.ts";

/** What is known of one case on one side. */
export interface Figure {
  timeMs?: number;
  solver?: string;
  /** Why there is no time, or `pending` while rounds are still to come. */
  cause?: string;
  detail?: string;
  /** For an operation that is no convolution, the time of each pass. */
  passes?: Partial<Record<Direction, number>>;
}

/** One side's figure for a case, or `undefined` if the side does not run it. */
export type Figures = (item: BatchCase) => Figure | undefined;

/** Separates the solvers of a case whose rounds did not all use the same. */
export const SOLVER_SEPARATOR = " | ";

function passesOf(rounds: readonly Result[]): Figure["passes"] {
  const passes: Figure["passes"] = {};
  for (const direction of DIRECTIONS) {
    const times = rounds.map(({ extra }) => extra?.[direction]).filter((value) => typeof value === "number");
    if (times.length > 0) passes[direction] = median(times);
  }
  return passes;
}

/** A failure in any round leaves no time, since the other rounds cannot vouch for it. */
function figureOf(processes: readonly ProcessRecord[], roundsWanted: number): Figure {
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
export function figuresOf(processes: readonly ProcessRecord[], side: string, roundsWanted: number): Figures {
  const own = standingRecords(keepResults(processes, (result) => result.side === side));
  const figures = new Map<string, Figure>();
  for (const [id, ofCase] of groupBy(own, ({ work }) => work)) figures.set(id, figureOf(ofCase, roundsWanted));
  return ({ id, jobs, unconverted }) => {
    if (jobs.some(({ sides }) => sides.includes(side))) return figures.get(id) ?? { cause: PENDING };
    return unconverted && { cause: unconverted.cause, detail: unconverted.message };
  };
}
