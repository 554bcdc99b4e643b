import { basename, dirname, join, relative } from "node:path";
import { UserError } from "../../core/errors.ts";
import type { Measurement } from "../../core/measurement.ts";
import { jobLabel, type JobStatus, type SlurmJob } from "../../slurm/status.ts";
import { makeFolder, readBytes, readText, statOf, writeAtomic } from "../../system/files.ts";
import { warn } from "../../system/terminal.ts";
import { journalPath, type Output } from "../output.ts";
import { ASSIGNMENT, type ShardFiles, shardFiles } from "./assignment.ts";
import { JournalTail } from "./journal_tail.ts";
import type { ArrayRecord, Ledger } from "./ledger.ts";

/** What sbatch is given as an array's log. */
export function arrayLog(folder: string, { first, plain }: ArrayRecord): string {
  return join(folder, `array-${first}.${plain ? "0.log" : ""}`);
}

/** One task of an array, as the submitter sees it. */
export class Shard {
  readonly array: ArrayRecord;
  readonly number: number;
  readonly files: ShardFiles;
  /** What Slurm kept of the job's output. */
  readonly slurmLog: string;
  /** Slurm's latest word on it. */
  status: JobStatus | undefined;
  readonly #run: string;
  readonly #tail: JournalTail;
  #held: Measurement[] = [];

  constructor({ folder, run }: Ledger, array: ArrayRecord, task: number) {
    this.array = array;
    this.number = array.first + task;
    this.files = shardFiles(join(folder, `shard-${this.number}`));
    this.slurmLog = arrayLog(folder, array) + (array.plain ? "" : `${task}.log`);
    this.#run = run;
    this.#tail = new JournalTail(journalPath(this.files));
  }

  get job(): SlurmJob | undefined {
    const { id, name, cluster, plain, first } = this.array;
    return id === undefined ? undefined : { id, name, cluster, task: plain ? undefined : this.number - first };
  }

  get label(): string {
    return this.job ? `Slurm job ${jobLabel(this.job)}` : `shard ${this.number}`;
  }

  /** Its journal has been read to the closing line, so the worker did all its tasks. */
  get complete(): boolean {
    return this.#tail.ended && this.#held.length === 0;
  }

  exitStatus(): number | undefined {
    return statOf(this.files.exit) && Number.parseInt(readText(this.files.exit));
  }

  caseIds(): string[] {
    return ASSIGNMENT.parse(readText(this.files.assignment), this.files.assignment).plan.cases.map(({ id }) => id);
  }

  /** A worker has a run id of its own, and names logs from its own folder. */
  #read(): Measurement[] {
    const measurements = this.#tail.read();
    const firsts = new Map<string, Measurement>();
    for (const measurement of measurements) {
      // The rounds of a case share one copy of its long names.
      const first = firsts.get(measurement.case) ?? measurement;
      firsts.set(measurement.case = first.case, first);
      if (measurement.name === first.name) measurement.name = first.name;
      if (measurement.group === first.group) measurement.group = first.group;
      measurement.run = this.#run;
      if (measurement.log) measurement.log = join(dirname(this.files.prefix), measurement.log);
    }
    return measurements;
  }

  /** Its new measurements, each with the whole path of its log. One whose log has not shown up yet is held back. */
  readNew(): Measurement[] {
    const ready: Measurement[] = [];
    const found = [...this.#held, ...this.#read()];
    this.#held = [];
    for (const measurement of found) {
      (measurement.log && !statOf(measurement.log) ? this.#held : ready).push(measurement);
    }
    return ready;
  }

  /** All that {@link readNew} has not given, for a shard that will write no more. It may repeat some that it has. */
  readRest(): Measurement[] {
    const read = this.readNew();
    if (this.#tail.damaged === 0) return [...read, ...this.#held.splice(0)];
    this.#tail.rewind();
    this.#held = [];
    const all = this.#read();
    if (this.#tail.damaged > 0) warn(`${journalPath(this.files)} has damaged lines. Their results count as missing.`);
    return all;
  }
}

export function shardsOf(ledger: Ledger, arrays: readonly ArrayRecord[] = ledger.arrays): Shard[] {
  return arrays.flatMap((array) => Array.from({ length: array.size }, (_, task) => new Shard(ledger, array, task)));
}

/** Copies a log to where a local run would keep it, and gives its path from the journal's folder. */
export function bringLog(source: string | undefined, output: Output, run: string): string | undefined {
  if (source === undefined || !statOf(source)) return undefined;
  const folder = join(`${output.prefix}logs`, run);
  const path = join(folder, basename(source));
  try {
    makeFolder(folder);
    writeAtomic(path, readBytes(source), { durable: false });
    return relative(dirname(journalPath(output)), path);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    warn(error.message);
    return undefined;
  }
}
