import { join } from "node:path";
import { withVaryingSettings } from "../../core/case_index.ts";
import { asUserError, UserError } from "../../core/errors.ts";
import { type Cause, failure, type Outcome } from "../../core/process_record.ts";
import { processFailure, type ProcessResult } from "../../core/process_result.ts";
import type { CaseResult } from "../../core/result_set.ts";
import { printable, shorten } from "../../core/text.ts";
import { isCounted } from "../../core/unit_table.ts";
import type { ReadOptions } from "../../results/formats/reader.ts";
import { readMetric } from "../../results/metric.ts";
import { type Reading, readKnownFormat } from "../../results/program_output.ts";
import { resultFilesAmong } from "../../results/rounds.ts";
import { findUnreadFigure } from "../../results/unread_figures.ts";
import { readBytes, statOf } from "../../system/files.ts";
import { type Answer, UNREAD_FIGURES } from "../protocol.ts";
import type { FigureSource } from "./job.ts";

/** What a process gave, before it is tied to a side and a work. An outcome with no name is that of the whole process. */
export type Figures = Omit<Answer, "results"> & { outcomes: readonly Outcome[] };

/** What a process left behind. */
export interface Left {
  result: ProcessResult;
  /** The texts that it wrote to `{out}`, by their names in `folder`. Absent where the command has no `{out}`. */
  written?: Readonly<Record<string, string>>;
  folder: string;
  /** The process follows others that were judged by their wall time, which settles how to judge it. */
  isTimedByWall?: boolean;
  /** What Google Benchmark wrote to the file that it was asked for. */
  json?: string;
}

/** Stands in place of a format where the figure is the wall time. */
export const WALL_TIME = "wall time";

function causeOf(outcome: Outcome | undefined): Cause | undefined {
  return outcome && { cause: outcome.cause ?? "unknown", detail: outcome.detail ?? "" };
}

function wallTime(result: ProcessResult): Figures {
  const failed = processFailure(result);
  if (failed) return { outcomes: [failed] };
  return { outcomes: [{ status: "ok", samples: [result.wallMs] }], format: WALL_TIME };
}

function byMetric({ result, written }: Left, source: Extract<FigureSource, { kind: "metric" }>): Figures {
  const { metric, unit, higherIsBetter } = source;
  const failed = processFailure(result);
  const printed = written ? Object.values(written).join("\n") : result.stdout;
  // Half a line could read as a wrong number.
  const whole = (text: string): string => failed ? text.slice(0, text.lastIndexOf("\n") + 1) : text;
  const found = readMetric({ stdout: whole(printed), stderr: written ? "" : whole(result.stderr) }, metric);
  const hasNone = found[0]?.cause === "no_metric";
  const outcomes = (failed && hasNone ? [failed] : found).map((outcome) => {
    // Only a unit that was printed overrides those of the source, or of the plan where the source has none.
    const isOwn = outcome.status === "ok" && outcome.unit !== (metric.unit ?? "");
    return isOwn
      ? outcome
      : { ...outcome, unit: unit ?? (isCounted(metric.unit) ? metric.unit : undefined), higherIsBetter };
  });
  return { outcomes, failure: hasNone ? undefined : causeOf(failed) };
}

/** One process is one observation, even where its program started others, as hyperfine does. */
function toOutcome(item: CaseResult): Outcome {
  const { name, stem, keys, settings, formerName, label, unit, higherIsBetter, timing, observations, failures } = item;
  const facts = { name, stem, keys, settings, formerName, label, unit, higherIsBetter, timing };
  const failed = failures.find(({ status }) => status === "failed") ??
    (observations.length > 0 ? undefined : failures[0]);
  if (failed) return { ...facts, status: failed.status, samples: [], cause: failed.cause, detail: failed.detail };
  return {
    ...facts,
    status: "ok",
    samples: observations.flatMap(({ samples }) => samples),
    step: item.step,
    mixed: item.mixed,
    solver: observations[0]?.solver,
    parts: observations[0]?.parts,
  };
}

/** Reads each text that is in a known format. Gives `undefined` if none is. */
async function readTexts(
  texts: Readonly<Record<string, string>>,
  { options, folder }: { options: ReadOptions; folder: string },
): Promise<Figures | undefined> {
  function readNamedFile(path: string): Uint8Array | undefined {
    const whole = path.startsWith("/") ? path : join(folder, path);
    return statOf(whole)?.isFile ? readBytes(whole) : undefined;
  }
  const readings: Reading[] = [];
  for (const source of resultFilesAmong(Object.keys(texts))) {
    const text = texts[source] ?? "";
    const reading = await readKnownFormat({ text, source, options, origin: "output", readNamedFile });
    if (reading) readings.push(reading);
  }
  const format = readings.at(-1)?.title;
  if (format === undefined) return undefined;
  const outcomes = withVaryingSettings(readings.map(({ cases }) => cases)).flat().map(toOutcome);
  if (outcomes.length === 0) throw new UserError(`its output is ${format}, but holds no case`);
  return { outcomes, format, warnings: readings.flatMap(({ warnings }) => warnings) };
}

/** Why a process that gave no known format cannot be judged by its wall time, if it cannot. */
function explainNoFormat({ written }: Left, { value, unit, higherIsBetter }: ReadOptions): string | undefined {
  const advice = "Print a case,value,unit table, or use --metric";
  if (written && Object.keys(written).length === 0) return "it wrote nothing to {out}";
  if (written) return `what it wrote to {out} is in no known format. ${advice}`;
  const expectsFigures = value !== undefined || unit !== undefined || higherIsBetter === true;
  return expectsFigures
    ? `its output is in no known format, so --value, --unit and --higher-is-better mean nothing. ${advice}`
    : undefined;
}

async function byFormat(left: Left, options: ReadOptions): Promise<Figures> {
  const { result, written, folder } = left;
  const failed = processFailure(result);
  const printed = { "its output": result.stdout };
  // Many programs write their file only at the end, but print each result as it comes.
  const sources: Record<string, string>[] = !written
    ? [printed, { "its stderr": result.stderr }]
    : failed
    ? [written, printed]
    : [written];
  let unreadable: string | undefined;
  for (const texts of sources) {
    try {
      const found = await readTexts(texts, { options, folder });
      if (found && (unreadable === undefined || written)) return { ...found, failure: causeOf(failed) };
    } catch (error) {
      unreadable ??= asUserError(error).message.replace(/\.$/, "");
    }
  }
  const detail = unreadable ?? explainNoFormat(left, options);
  if (failed) return wallTime(result);
  if (detail !== undefined) return { outcomes: [failure("bad_output", shorten(detail, 500))] };
  const unread = left.isTimedByWall ? undefined : findUnreadFigure(result.stdout) ?? findUnreadFigure(result.stderr);
  if (!unread) return wallTime(result);
  const line = printable(shorten(unread.line.replace(/\s+/g, " "), 160));
  return { outcomes: [failure(UNREAD_FIGURES, `it prints "${line}". To judge that figure, add ${unread.flags}`)] };
}

/** Takes Google Benchmark's figures from its JSON, which has all their digits, and its counters too. */
async function withAllDigits(printed: Figures, left: Left, options: ReadOptions): Promise<Figures> {
  const { json, result } = left;
  const isUnread = printed.format === undefined && !processFailure(result);
  if (!json || !(isUnread || printed.format?.startsWith("Google Benchmark"))) return printed;
  const exact = await byFormat({ ...left, result: { ...result, stdout: json, stderr: "" } }, options);
  if (!exact.format?.startsWith("Google Benchmark")) return printed;
  if (isUnread) return exact;
  // A script may run several programs, and the file is that of the last.
  const byName = new Map(exact.outcomes.map((outcome) => [outcome.name, outcome]));
  const outcomes = printed.outcomes.map((outcome) => {
    const finer = byName.get(outcome.name);
    // A time below the table's last digit is printed as 0.
    const fits = finer?.samples.length === outcome.samples.length || outcome.cause === "no_time";
    return fits && finer?.status === "ok" ? finer : outcome;
  });
  return { ...printed, outcomes };
}

/** Reads a process's figures. What cannot be read is a failure with a cause, and never an error of the run. */
export async function readFigures(left: Left, source: FigureSource): Promise<Figures> {
  if (source.kind === "profile") throw new RangeError("A profile is read by its own protocol");
  if (source.kind === "wall") return wallTime(left.result);
  if (source.kind === "metric") return byMetric(left, source);
  return await withAllDigits(await byFormat(left, source.options), left, source.options);
}
