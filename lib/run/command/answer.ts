import { join } from "node:path";
import { asUserError, UserError } from "../../core/errors.ts";
import { type Cause, failure, type Outcome } from "../../core/process_record.ts";
import { processFailure, type ProcessResult } from "../../core/process_result.ts";
import type { CaseResult } from "../../core/result_set.ts";
import { shorten } from "../../core/text.ts";
import type { ReadOptions } from "../../results/formats/reader.ts";
import { arePlainlyDifferent, readMetric } from "../../results/metric.ts";
import { readKnownFormat } from "../../results/program_output.ts";
import { readBytes, statOf } from "../../system/files.ts";
import type { Answer } from "../protocol.ts";
import type { FigureSource } from "./job.ts";

/** What a process gave, before it is tied to a side and a work. An outcome with no name is that of the whole process. */
export type Figures = Omit<Answer, "results"> & { outcomes: readonly Outcome[] };

/** What a process left behind. */
export interface Left {
  result: ProcessResult;
  /** The texts that it wrote to `{out}`, by their names in `folder`. Absent where the command has no `{out}`. */
  written?: Readonly<Record<string, string>>;
  folder: string;
}

/** Stands in place of a format where the figure is the wall time. */
export const WALL_TIME = "wall time";

const POOLED = "--metric finds very different figures in one process, and their median can hide a change in most of " +
  "them. If they are different problems, name each, as in --metric 'size (?<case>\\d+): (?<value>\\S+)'.";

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
  const outcomes = (failed && hasNone ? [failed] : found).map((outcome) => ({ ...outcome, unit, higherIsBetter }));
  const warnings = found.some(({ samples }) => arePlainlyDifferent(samples)) ? [POOLED] : [];
  return { outcomes, failure: hasNone ? undefined : causeOf(failed), warnings };
}

/** One process is one observation, even where its program started others, as hyperfine does. */
function toOutcome(item: CaseResult): Outcome {
  const { name, label, unit, higherIsBetter, timing, observations, failures } = item;
  const facts = { name, label, unit, higherIsBetter, timing };
  const failed = failures.find(({ status }) => status === "failed") ??
    (observations.length > 0 ? undefined : failures[0]);
  if (failed) return { ...facts, status: failed.status, samples: [], cause: failed.cause, detail: failed.detail };
  return {
    ...facts,
    status: "ok",
    samples: observations.flatMap(({ samples }) => samples),
    solver: observations[0]?.solver,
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
  let found: Figures | undefined;
  for (const [source, text] of Object.entries(texts)) {
    const reading = await readKnownFormat({ text, source, options, origin: "output", readNamedFile });
    if (!reading) continue;
    const outcomes = [...found?.outcomes ?? [], ...reading.cases.map(toOutcome)];
    found = { outcomes, format: reading.title, warnings: [...found?.warnings ?? [], ...reading.warnings] };
  }
  if (found?.outcomes.length === 0) throw new UserError(`its output is ${found.format}, but holds no case`);
  return found;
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
  const sources = !written ? [printed] : failed ? [written, printed] : [written];
  let unreadable: string | undefined;
  for (const texts of sources) {
    try {
      const found = await readTexts(texts, { options, folder });
      if (found) return { ...found, failure: causeOf(failed) };
    } catch (error) {
      unreadable = asUserError(error).message.replace(/\.$/, "");
    }
  }
  const detail = unreadable ?? explainNoFormat(left, options);
  if (failed || detail === undefined) return wallTime(result);
  return { outcomes: [failure("bad_output", shorten(detail, 500))] };
}

/** Reads a process's figures. What cannot be read is a failure with a cause, and never an error of the run. */
export function readFigures(left: Left, source: FigureSource): Figures | Promise<Figures> {
  if (source.kind === "wall") return wallTime(left.result);
  return source.kind === "metric" ? byMetric(left, source) : byFormat(left, source.options);
}
