import type { Place } from "../../core/errors.ts";
import { checkVersion } from "../../core/format_version.ts";
import { isRecord, tryParseJson } from "../../core/json.ts";
import { checkLineLength, LIMITS } from "../../core/limits.ts";
import type { ProcessRecord, Result } from "../../core/process_record.ts";
import { Concealer, type Seal } from "../../core/secrets.ts";
import type { Subject } from "../subject.ts";
import { checkProcess, checkRun, damaged } from "./checks.ts";
import { concealHeader, concealRecord, secretsOfRun } from "./concealing.ts";
import { JOURNAL_FORMAT, JOURNAL_VERSION, type JournalRun } from "./lines.ts";

/** Version 1 has a line for each result, with the facts of its process. Its work is always one case. */
type Version1Line = Result & Omit<ProcessRecord, "work" | "sides" | "results"> & { type?: string };

function fromVersion1(line: Version1Line): ProcessRecord {
  const { type: _type, run, round, host, device, startedAt, wallMs, log, unfinished, ...rest } = line;
  const result: Result = rest;
  const sides = [result.side];
  return { run, work: result.case, sides, round, host, device, startedAt, wallMs, log, unfinished, results: [result] };
}

/**
 * Reads a journal of any version line by line, so that a large one need not be held in memory. A torn last line, as a
 * kill or a full disk leaves it, is passed over; other damage is an error.
 */
export class JournalReader {
  readonly #file: string;
  readonly #subjects: readonly Subject[];
  readonly #runs = new Map<string, JournalRun>();
  readonly #seal: Seal | undefined;
  /** For each run that was stored with its secrets. */
  readonly #concealers = new Map<string, Concealer>();
  #line = 0;
  #tornAt: Place | undefined;

  /** Each of the `subjects` checks what its tool keeps with a run. Give `seal` if a run may be resumed. */
  constructor(file: string, subjects: readonly Subject[] = [], seal?: Seal) {
    this.#seal = seal;
    this.#file = file;
    this.#subjects = subjects;
  }

  /** The runs so far, oldest first. */
  get runs(): JournalRun[] {
    return [...this.#runs.values()];
  }

  get torn(): boolean {
    return this.#tornAt !== undefined;
  }

  #openRun({ type: _type, format: _format, version, ...header }: Record<string, unknown>, place: Place): void {
    if (version !== 1) checkVersion(version, JOURNAL_VERSION, place);
    checkRun(header, place, this.#subjects);
    const run = { ...header, ended: false } as JournalRun;
    const concealer = new Concealer(secretsOfRun(run));
    if (concealer.secrets.length > 0) this.#concealers.set(run.id, concealer);
    this.#runs.set(run.id, concealHeader(run, concealer, this.#seal));
  }

  /** Takes the next line, and gives its record if it tells of a process. */
  read(line: string): ProcessRecord | undefined {
    const place = { file: this.#file, line: ++this.#line };
    checkLineLength(line.length, place, LIMITS.journalLineLength);
    const parsed = tryParseJson(line);
    if (parsed === undefined && line.trim() === "") return undefined;
    if (this.#tornAt) throw damaged(this.#tornAt, "the line is not a JSON object");
    if (parsed === undefined && /^[{\0]/.test(line)) {
      this.#tornAt = place;
      return undefined;
    }
    if (!isRecord(parsed)) throw damaged(place, "the line is not a JSON object");
    const { type } = parsed;
    if (type === "run" && parsed.format === JOURNAL_FORMAT) {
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
    const record = type === "process" ? unchecked as ProcessRecord : fromVersion1(unchecked as Version1Line);
    checkProcess(record, place);
    // One copy of the run's id serves all its records.
    record.run = run.id;
    const concealer = this.#concealers.get(run.id);
    return concealer ? concealRecord(record, concealer) : record;
  }
}
