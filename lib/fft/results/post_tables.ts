import type { CaseComparison } from "../../compare/types.ts";
import { formatPythonFloat } from "../../core/numbers.ts";
import type { CaseResult } from "../../core/result_set.ts";
import { bootstrapInterval, deviationInterval } from "../../stats/intervals.ts";
import { centreOf, type Measure } from "../../stats/summary.ts";
import { type Brick, countDevices, parseToken } from "../token.ts";
import { formatMetaTable, type Meta } from "./dat.ts";

export type Confidence = "bootstrap" | "stdev";

/** One token's times, with their centre and its interval. */
export interface TokenSummary {
  token: string;
  timesMs: readonly number[];
  centre: number;
  low: number;
  high: number;
}

/** With rounds, the interval comes from the processes' figures, since their samples are not independent. */
export function summariseToken(
  { name, observations }: CaseResult,
  measure: Measure,
  confidence: Confidence,
): TokenSummary {
  const hasRounds = observations.length > 1;
  const timesMs = hasRounds ? observations.flatMap(({ samples }) => samples) : observations[0]?.samples ?? [];
  const values = hasRounds ? observations.map(({ samples }) => centreOf(samples, measure)) : timesMs;
  const centre = centreOf(timesMs, measure);
  if (confidence === "stdev") return { token: name, timesMs, centre, ...deviationInterval(values) };
  const { low, high } = bootstrapInterval(values, measure);
  return { token: name, timesMs, centre, low: Math.min(low, centre), high: Math.max(high, centre) };
}

const CENTRE_COLUMNS = ["median_sample", "median_low", "median_high"];

function centreCells({ centre, low, high }: TokenSummary): string[] {
  return [centre, low, high].map(formatPythonFloat);
}

export function formatMdat(meta: Meta, summaries: readonly TokenSummary[]): string {
  return formatMetaTable(meta, [
    ["token", ...CENTRE_COLUMNS],
    ...summaries.map((row) => [row.token, ...centreCells(row)]),
  ]);
}

/** The split type and the x, y and z of a grid, from the distinct corners of its bricks. */
function gridCells(bricks: readonly Brick[], end: "input" | "output"): (string | number)[] {
  const [x = 1, y = 1, z = 1] = [1, 2, 3].map((axis) => new Set(bricks.map(({ lower }) => lower[axis])).size || 1);
  const slow = end === "input" ? (x > 1 && "SLOW_IN") : (z > 1 && x === 1 && "SLOW_OUT");
  return [x > 1 && y > 1 && z > 1 ? "PENCIL_3D" : slow || "UNKNOWN", x, y, z];
}

const PROBLEM_COLUMNS = ["suite", "token", "precision", "transform type", "placeness", "dimension"];
const COUNT_COLUMNS = ["nbatch", "nprocs", "ngpus_per_node", "nnodes"];

/** The table for AMD's performance tracking. It holds only rocFFT's tokens, and is `undefined` without any. */
export function formatPtsdat(meta: Meta, summaries: readonly TokenSummary[]): string | undefined {
  const parsed = summaries.flatMap((summary) => {
    const token = parseToken(summary.token);
    return token ? [{ summary, token }] : [];
  });
  if (parsed.length === 0) return undefined;
  // The format has no quoting.
  const words = (meta.title ?? "").replace(/[ ,]/g, "_").split("_");
  const suite = words.slice(0, -4).join("_");
  const precision = words.slice(-4, -3).join("_");
  const type = words.slice(-3, -1).join("_");
  const placeness = words.slice(-1).join("_");
  const dimensions = parsed.reduce((most, { token }) => Math.max(most, token.length.length), 1);
  const axes = ["x", "y", "z"].slice(0, dimensions);
  const gridColumns = (
    end: string,
  ): string[] => [`${end}put_split_type`, `${end}grid_x`, `${end}grid_y`, `${end}grid_z`];
  const header = [
    ...PROBLEM_COLUMNS,
    ...axes.map((axis) => `${axis}length`),
    ...COUNT_COLUMNS,
    ...gridColumns("in"),
    ...gridColumns("out"),
    ...CENTRE_COLUMNS,
    "nsample",
    "samples",
  ];
  const rows = parsed.map(({ summary, token }) => {
    const { ranks, gpusPerRank } = countDevices(token);
    const problem = [suite, summary.token, precision, type, placeness, token.length.length];
    const lengths = axes.map((_, axis) => token.length[axis] ?? 1);
    const counts = [token.batch, ranks, gpusPerRank, Math.ceil(ranks / gpusPerRank)];
    const grids = [...gridCells(token.inputBricks, "input"), ...gridCells(token.outputBricks, "output")];
    const times = [...centreCells(summary), summary.timesMs.length, ...summary.timesMs.map(formatPythonFloat)];
    return [...problem, ...lengths, ...counts, ...grids, ...times].map(String);
  });
  return formatMetaTable(meta, [header, ...rows], ",");
}

type SpeedupRow = Pick<CaseComparison, "name" | "speedup" | "low" | "high" | "p">;

export function formatSdat(meta: Meta, rows: readonly SpeedupRow[]): string {
  const cell = (value = NaN): string => formatPythonFloat(value);
  const cells = rows.map(({ name, speedup, low, high, p }) => [name, ...[speedup, low, high, p].map(cell)]);
  return formatMetaTable(meta, [["token", "speedup", "speedup_low", "speedup_high", "speedup_pval"], ...cells]);
}
