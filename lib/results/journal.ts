import { groupBy } from "../core/collections.ts";
import { inputError, type Place } from "../core/errors.ts";
import { isRecord, type Json } from "../core/json.ts";
import { checkLineLength } from "../core/limits.ts";
import type { Measurement } from "../core/measurement.ts";
import type { CaseResult } from "../core/result_set.ts";
import { checkVersion, type Fields, isCount, isText, listOf, optional, wrongField } from "../core/stored.ts";
import { joinLines, splitLines } from "../core/text.ts";
import { median } from "../stats/summary.ts";

const FORMAT = "wavekit-journal";
const VERSION = 1;

/** The line that opens a run. */
export interface RunHeader {
  id: string;
  /** The script that wrote it. */
  tool: string;
  startedAt: string;
  /** The sides whose measurements this journal holds. */
  sides: readonly string[];
  /** How many measurements it will hold once the run is complete. */
  planned: number;
  unit: string;
  higherIsBetter?: boolean;
  /** What `--resume` must find unchanged, by the name that users know it by. */
  settings: Readonly<Record<string, Json | undefined>>;
  /** Further facts that only one script reads. */
  extra?: Json;
}

export interface JournalRun extends RunHeader {
  /** All its work was done, and the files made from the journal were written. */
  ended: boolean;
}

/** The runs that wrote to one output, oldest first, and their measurements in the order of finishing. */
export interface Journal {
  runs: readonly JournalRun[];
  measurements: readonly Measurement[];
  /** The last line was cut short, and is left out. */
  torn?: boolean;
}

export function formatRunLine(header: RunHeader): string {
  return JSON.stringify({ format: FORMAT, version: VERSION, type: "run", ...header, ended: undefined });
}

export function formatMeasurementLine(measurement: Measurement): string {
  return JSON.stringify({ type: "measurement", ...measurement });
}

export function formatEndLine(run: string): string {
  return JSON.stringify({ type: "end", run });
}

/** A whole journal, in pieces, since a large one as a single string would double the memory. */
export function* journalPieces({ runs, measurements }: Journal): Generator<string> {
  const byRun = groupBy(measurements, ({ run }) => run);
  const step = 100;
  for (const run of runs) {
    const own = byRun.get(run.id) ?? [];
    yield formatRunLine(run) + "\n";
    for (let at = 0; at < own.length; at += step) yield joinLines(own.slice(at, at + step).map(formatMeasurementLine));
    if (run.ended) yield formatEndLine(run.id) + "\n";
  }
}

export function looksLikeJournal(text: string): boolean {
  return new RegExp(`^\\s*\\{[^\\n]*"format":\\s*"${FORMAT}"`).test(text.slice(0, 4096));
}

/** Names one side of one round of a case. A later measurement with the same key replaces a failed one. */
export function slotKey(slot: Pick<Measurement, "case" | "side" | "round">): string {
  return `${slot.round}\n${slot.side}\n${slot.case}`;
}

/** Whether samples can stand as a figure: none negative, and the median above zero. */
export function usableSamples(samples: unknown): samples is number[] {
  return Array.isArray(samples) && samples.every((value) => Number.isFinite(value) && value >= 0) &&
    (samples.includes(0) ? median(samples) : samples.length) > 0;
}

const optionalText = optional(isText);

const RUN_FIELDS: Fields = {
  id: isText,
  tool: isText,
  unit: isText,
  planned: isCount,
  settings: isRecord,
  sides: listOf(isText),
};
const MEASUREMENT_FIELDS: Fields = {
  run: isText,
  case: isText,
  side: isText,
  round: isCount,
  host: isText,
  samples: Array.isArray,
  name: optionalText,
  group: optionalText,
  device: optionalText,
  solver: optionalText,
  cause: optionalText,
  detail: optionalText,
  log: optionalText,
  extra: optional(isRecord),
  status: (value) => value === "ok" || value === "skipped" || value === "failed",
};

function damaged(place: Place, cause: string): Error {
  return inputError(place, `the journal is damaged: ${cause}`, "Mend or delete that line; the others are not affected");
}

function checked<T>(record: Record<string, unknown>, fields: Fields, place: Place): T {
  const wrong = wrongField(record, fields);
  if (wrong) throw damaged(place, `"${wrong}" is missing or wrong`);
  return record as T;
}

function parseLine(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

/** Reads a journal. A torn last line, as a kill or a full disk leaves it, is passed over; other damage is an error. */
export function parseJournal(text: string, file: string): Journal {
  const runs = new Map<string, JournalRun>();
  const measurements = new Map<string, Measurement>();
  const lines = splitLines(text.trimEnd());
  let torn = false;
  lines.forEach((line, index) => {
    const place = { file, line: index + 1 };
    checkLineLength(line.length, place);
    if (line.trim() === "") return;
    const parsed = parseLine(line);
    if (parsed === undefined && index === lines.length - 1 && /^[{\0]/.test(line)) return void (torn = true);
    if (!isRecord(parsed)) throw damaged(place, "the line is not a JSON object");
    const { type, format, version, ...record } = parsed;
    if (type === "run" && format === FORMAT) {
      checkVersion(version, VERSION, place);
      const header = checked<RunHeader>(record, RUN_FIELDS, place);
      return void runs.set(header.id, { ...header, ended: false });
    }
    const run = typeof record.run === "string" ? runs.get(record.run) : undefined;
    if (!run || (type !== "end" && type !== "measurement")) throw damaged(place, "the line belongs to no run");
    run.ended = type === "end";
    if (run.ended) return;
    const measurement = checked<Measurement>(record, MEASUREMENT_FIELDS, place);
    if (measurement.status === "ok" && !usableSamples(measurement.samples)) throw damaged(place, "a sample is no time");
    const key = `${run.id}\n${slotKey(measurement)}`;
    measurements.delete(key);
    measurements.set(key, measurement);
  });
  return { runs: [...runs.values()], measurements: [...measurements.values()], torn };
}

/** Gathers one side's measurements of one case. `folder` is the journal's, from which log paths start. */
export function toCaseResult(measurements: readonly Measurement[], folder: string): CaseResult & { id: string } {
  const named = measurements.find(({ status }) => status === "ok") ?? measurements[0]!;
  return {
    id: named.case,
    name: named.name ?? named.case,
    group: named.group,
    observations: measurements.filter(({ status }) => status === "ok")
      .map(({ samples, run, round, host, device, solver }) => ({ samples, run, round, host, device, solver })),
    failures: measurements.flatMap(({ status, cause = "unknown", detail, log }) =>
      status === "ok" ? [] : [{ status, cause, detail, log: log && `${folder}/${log}` }]
    ),
  };
}

/** What a reader of results should know about a journal. */
export function journalWarnings({ runs, measurements }: Journal, source: string): string[] {
  const last = runs.at(-1);
  const done = measurements.filter(({ run, unfinished }) => run === last?.id && !unfinished).length;
  if (!last || done >= last.planned) return [];
  return [`The run in ${source} is not complete: it has ${done} of ${last.planned} results. Finish it with --resume.`];
}
