import { inputError, type Place } from "../core/errors.ts";
import { checkVersion } from "../core/format_version.ts";
import { isRecord, isText, type Json } from "../core/json.ts";
import { checkLineLength, LIMITS } from "../core/limits.ts";
import type { Measurement } from "../core/measurement.ts";
import { isCount } from "../core/numbers.ts";
import type { ProcessRecord, Result } from "../core/process_record.ts";
import { usableSamples } from "../core/samples.ts";
import type { Rounds } from "../core/stopping_rule.ts";
import { type Fields, listOf, optional, recordOf, wrongField } from "./plain_checks.ts";

const FORMAT = "wavekit-journal";
const VERSION = 2;

/** The line that opens a run. */
export interface RunHeader {
  id: string;
  /** The script that wrote it. */
  tool: string;
  startedAt: string;
  /** The sides whose results this journal holds. */
  sides: readonly string[];
  /** How many results it will hold once the run is complete; 0 where only running can tell. */
  planned: number;
  /** Of the results that name none of their own. */
  unit: string;
  higherIsBetter?: boolean;
  /** What `--resume` must find unchanged, by the name that users know it by. */
  settings: Readonly<Record<string, Json | undefined>>;
  rounds?: Rounds;
  /** A fingerprint of each program, script and library that the jobs use, by its path. Version 1 has none. */
  builds?: Readonly<Record<string, string>>;
  /** The script's name and arguments, as the user gave them. */
  command?: readonly string[];
  /** A description of the machine, where no `specs.txt` is kept. */
  specs?: string;
  /** The commit that each side measures, where that is known. */
  commits?: Readonly<Record<string, string>>;
  /** Further facts that only one script reads. */
  extra?: Json;
}

export interface JournalRun extends RunHeader {
  /** All its work was done, and the files made from the journal were written. */
  ended: boolean;
}

export function formatRunLine(header: RunHeader): string {
  return JSON.stringify({ format: FORMAT, version: VERSION, type: "run", ...header, ended: undefined });
}

export function formatProcessLine(record: ProcessRecord): string {
  return JSON.stringify({ type: "process", ...record });
}

export function formatEndLine(run: string): string {
  return JSON.stringify({ type: "end", run });
}

export function looksLikeJournal(text: string): boolean {
  return new RegExp(`^\\s*\\{[^\\n]*"format":\\s*"${FORMAT}"`).test(text.slice(0, 4096));
}

const optionalText = optional(isText);
const optionalSwitch = optional((value) => typeof value === "boolean");
const isTextTable = (value: unknown): boolean => isRecord(value) && Object.values(value).every(isText);
const isFixed = recordOf({ kind: (kind) => kind === "fixed", count: isCount });
const isAuto = recordOf({
  kind: (kind) => kind === "auto",
  stopping: recordOf({ name: isText, significance: Number.isFinite, threshold: Number.isFinite }),
  comparisons: isCount,
  maxRounds: isCount,
  maxTimeMs: optional(Number.isFinite),
});

export function isRounds(value: unknown): boolean {
  return isFixed(value) || isAuto(value);
}

const RUN_FIELDS: Fields = {
  id: isText,
  tool: isText,
  unit: isText,
  startedAt: optionalText,
  higherIsBetter: optionalSwitch,
  planned: isCount,
  settings: isRecord,
  sides: listOf(isText),
  rounds: optional(isRounds),
  builds: optional(isTextTable),
  command: optional(listOf(isText)),
  specs: optionalText,
  commits: optional(isTextTable),
};

function isCaseFacts(entry: unknown): boolean {
  return Array.isArray(entry) && isText(entry[0]) && isText(entry[1]) && isCount(entry[2]);
}

/** A run of convolutions has each case's id, label and number of calls. */
const CONVOLUTION_FIELDS: Fields = { extra: optional(recordOf({ cases: optional(listOf(isCaseFacts)) })) };

const RESULT_FIELDS: Fields = {
  case: isText,
  side: isText,
  status: (value) => value === "ok" || value === "skipped" || value === "failed",
  samples: Array.isArray,
  name: optionalText,
  label: optionalText,
  group: optionalText,
  unit: optionalText,
  higherIsBetter: optionalSwitch,
  timing: optionalText,
  solver: optionalText,
  cause: optionalText,
  detail: optionalText,
  extra: optional(isRecord),
};

const PROCESS_FIELDS: Fields = {
  run: isText,
  work: isText,
  unlisted: optionalSwitch,
  sides: listOf(isText),
  round: isCount,
  repeat: optional(isCount),
  host: isText,
  device: optionalText,
  gpu: optionalText,
  disturbed: optionalText,
  startedAt: optionalText,
  clockMs: optional(Number.isFinite),
  builds: optional(isTextTable),
  unfinished: optionalSwitch,
  format: optionalText,
  failure: optional(recordOf({ cause: isText, detail: isText })),
  log: optionalText,
  warnings: optional(listOf(isText)),
  comparisons: optional(isCount),
  results: listOf(isRecord),
};

export function isProcessRecord(value: unknown): boolean {
  return isRecord(value) && wrongField(value, PROCESS_FIELDS) === undefined;
}

function damaged(place: Place, cause: string): Error {
  // The first line opens the run to which the others belong.
  const advice = place.line === 1 ? "Mend that line" : "Mend or delete that line; the others are not affected";
  return inputError(place, `the journal is damaged: ${cause}`, advice);
}

function check(value: object, fields: Fields, place: Place): void {
  const wrong = wrongField(value as Record<string, unknown>, fields);
  if (wrong) throw damaged(place, `"${wrong}" is missing or wrong`);
}

function checkProcess(record: ProcessRecord, place: Place): void {
  if (Array.isArray(record.results)) {
    for (const result of record.results) {
      if (!isRecord(result)) continue;
      check(result, RESULT_FIELDS, place);
      if (result.status === "ok" && !usableSamples(result.samples)) throw damaged(place, "a sample is no time");
    }
  }
  check(record, PROCESS_FIELDS, place);
}

/** Version 1 has a line for each result, and its work is always one case. */
function fromVersion1(line: Measurement & { type?: string }): ProcessRecord {
  const { type: _type, run, round, host, device, startedAt, wallMs, log, unfinished, ...rest } = line;
  const result: Result = rest;
  const sides = [result.side];
  return { run, work: result.case, sides, round, host, device, startedAt, wallMs, log, unfinished, results: [result] };
}

function fromVersion2(line: ProcessRecord & { type?: string }): ProcessRecord {
  const { type: _type, ...record } = line;
  return record;
}

function parseOrUndefined(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

/**
 * Reads a journal of any version line by line, so that a large one need not be held in memory. A torn last line, as a
 * kill or a full disk leaves it, is passed over; other damage is an error.
 */
export class JournalReader {
  readonly #file: string;
  readonly #runs = new Map<string, JournalRun>();
  #line = 0;
  #tornAt: Place | undefined;

  constructor(file: string) {
    this.#file = file;
  }

  /** The runs so far, oldest first. */
  get runs(): JournalRun[] {
    return [...this.#runs.values()];
  }

  get torn(): boolean {
    return this.#tornAt !== undefined;
  }

  runOf(record: ProcessRecord): JournalRun | undefined {
    return this.#runs.get(record.run);
  }

  #openRun({ type: _type, format: _format, version, ...header }: Record<string, unknown>, place: Place): void {
    if (version !== 1) checkVersion(version, VERSION, place);
    check(header, RUN_FIELDS, place);
    if (header.tool === "batch_exec") check(header, CONVOLUTION_FIELDS, place);
    const run = { ...header, ended: false } as JournalRun;
    this.#runs.set(run.id, run);
  }

  /** Takes the next line, and gives its record if it tells of a process. */
  read(line: string): ProcessRecord | undefined {
    const place = { file: this.#file, line: ++this.#line };
    checkLineLength(line.length, place, LIMITS.journalLineLength);
    const parsed = parseOrUndefined(line);
    if (parsed === undefined && line.trim() === "") return undefined;
    if (this.#tornAt) throw damaged(this.#tornAt, "the line is not a JSON object");
    if (parsed === undefined && /^[{\0]/.test(line)) {
      this.#tornAt = place;
      return undefined;
    }
    if (!isRecord(parsed)) throw damaged(place, "the line is not a JSON object");
    const { type } = parsed;
    if (type === "run" && parsed.format === FORMAT) {
      this.#openRun(parsed, place);
      return undefined;
    }
    const run = typeof parsed.run === "string" ? this.#runs.get(parsed.run) : undefined;
    const isKnown = type === "process" || type === "measurement" || type === "end";
    if (!run || !isKnown) throw damaged(place, "the line belongs to no run");
    run.ended = type === "end";
    if (run.ended) return undefined;

    // The checks that follow make these casts true.
    const unchecked: unknown = parsed;
    const record = type === "process"
      ? fromVersion2(unchecked as ProcessRecord)
      : fromVersion1(unchecked as Measurement);
    checkProcess(record, place);
    // One copy of the run's id serves all its records.
    record.run = run.id;
    return record;
  }
}
