import type { Confined } from "../../core/confinement.ts";
import { UserError } from "../../core/errors.ts";
import type { JsonRecord } from "../../core/json.ts";
import { GPU_TIME } from "../../core/parts.ts";
import { quoted } from "../../core/text.ts";
import { looksLikeRate } from "../../core/unit_table.ts";
import type { ReadOptions } from "../../results/formats/reader.ts";
import { defineMetric, type Metric } from "../../results/metric.ts";

/** In a command, it stands for a fresh path to which the program writes its results. */
export const OUT = "{out}";

/** The id of the work, where there is only one. A case of that name would be taken for the process itself. */
export const WHOLE_PROCESS = "(the whole process)";

/** Where a process's figures come from. */
export type FigureSource =
  | { kind: "wall" }
  /** The records of its kernels, or of those that it launched in a range. */
  | { kind: "profile"; range?: string }
  /** Without a unit and a direction, those of the plan apply. */
  | { kind: "metric"; metric: Metric; unit?: string; higherIsBetter?: boolean }
  /** A known format. Where the output has none and the user has asked for none, wall time. */
  | { kind: "format"; options: ReadOptions };

/** How a command's kernels are recorded. */
export interface Profiler {
  /** The path of rocprofv3. Without it, CUPTI's collector is injected. */
  rocprof?: string;
  /** What a warm parent imports, where the command can be forked from one. */
  preload?: readonly string[];
}

/** One process of any benchmark program. */
export interface CommandJob extends Pick<Confined, "launcher" | "records"> {
  argv: readonly string[];
  cwd: string;
  env: Readonly<Record<string, string>>;
  /** An untimed command to run before each process. */
  prepare?: readonly string[];
  figures: FigureSource;
  profiler?: Profiler;
  /** Stands before the names of the program's own cases, such as `N=1024`, so that those of two works differ. */
  prefix?: string;
  /** A regular expression. Only the cases whose name matches are kept. */
  filter?: string;
  /** Only the cases with these ids are kept. */
  only?: readonly string[];
}

/** The flags that say how to read a program's output. `format` may also be `wall`. */
export interface FigureFlags extends ReadOptions {
  metric?: string;
  profile?: boolean;
  profileRange?: string;
}

const LOOKS_LIKE_RATE = /\/ ?s(ec)?\b|flops|throughput|bandwidth|per sec/i;

function metricSource(pattern: string, { format, value, unit = "", higherIsBetter }: FigureFlags): FigureSource {
  if (format !== undefined || value !== undefined) {
    throw new UserError("--metric reads the output in place of a format. Leave out --format and --value, or --metric.");
  }
  const defined = defineMetric(pattern, unit, higherIsBetter);
  const direction = defined.higherIsBetter;
  // The wrong direction would turn every verdict round. A unit that follows the number is read with it.
  const label = pattern.replace(/\(\?<value>.*/s, "");
  if (direction === undefined && (LOOKS_LIKE_RATE.test(label) || looksLikeRate(unit))) {
    const what = looksLikeRate(unit) ? `--unit ${quoted(unit)}` : `--metric ${quoted(pattern)}`;
    throw new UserError(
      `${what} looks like a rate. Say which way is better, with --higher-is-better or --no-higher-is-better` +
        `${unit ? "" : ", or name its unit with --unit"}.`,
    );
  }
  return { kind: "metric", metric: defined.metric, unit: defined.unit, higherIsBetter: direction ?? false };
}

function profileSource(
  { profileRange: range, metric, format, value, unit, higherIsBetter }: FigureFlags,
): FigureSource {
  if (range === "") throw new UserError("--profile-range is empty. Name an NVTX range, or cudaProfilerStart.");
  if ((metric ?? format ?? value ?? unit ?? higherIsBetter) === undefined) return { kind: "profile", range };
  throw new UserError(
    "--profile times the program's kernels, and reads nothing that it prints. Leave out --metric, --format, --value, " +
      "--unit and --higher-is-better.",
  );
}

export function figureSourceOf(flags: FigureFlags): FigureSource {
  const { metric, format, value, unit, higherIsBetter, directions } = flags;
  if (flags.profile || flags.profileRange !== undefined) return profileSource(flags);
  if (metric !== undefined) return metricSource(metric, flags);
  if (format !== "wall") return { kind: "format", options: { format, value, unit, higherIsBetter, directions } };
  if (value === undefined && unit === undefined && !higherIsBetter) return { kind: "wall" };
  throw new UserError("--format wall times the whole process. Leave out --value, --unit and --higher-is-better.");
}

/** A source under the names of the flags that choose it, for a plan's settings. */
export function figureSettings(figures: FigureSource): JsonRecord {
  if (figures.kind === "wall") return { format: "wall" };
  if (figures.kind === "profile") return { profile: true, profileRange: figures.range };
  if (figures.kind === "format") return { ...figures.options, directions: undefined };
  const { kind: _kind, metric: { pattern, scale }, unit, ...others } = figures;
  return { metric: pattern, unit: scale === 1 ? unit || undefined : `${scale} ${unit}`, ...others };
}

/** The name of the case that a process is as a whole. */
export function wholeCaseName(figures: FigureSource): string {
  if (figures.kind === "profile") return GPU_TIME;
  if (figures.kind !== "metric") return "wall time";
  const label = figures.metric.pattern.replace(/[\s:=]+$/, "");
  return /^[\w /-]+$/.test(label) ? label : "metric";
}

/** Whether the output may name cases of its own. Otherwise a process is one case. */
export function mayNameCases(figures: FigureSource): boolean {
  return figures.kind === "metric" ? figures.metric.pattern.includes("(?<case>") : figures.kind !== "wall";
}
