import { dirname, join } from "node:path";
import type { Notifier } from "../../core/notifier.ts";
import type { ProcessRecord } from "../../core/process_record.ts";
import { readText, statOf, writeAtomic } from "../../system/files.ts";
import { journalPath } from "../output.ts";
import { ASSIGNMENT, type Assignment, type ShardFiles, shardFiles } from "./assignment.ts";
import { jobLabel, type JobStatus, type SlurmJob } from "./client/status.ts";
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
  #workIds: string[] | undefined;
  #held: ProcessRecord[] = [];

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

  workIds(): string[] {
    const path = this.files.assignment;
    this.#workIds ??= ASSIGNMENT.parse(readText(path), path).plan.work.map(({ id }) => id);
    return this.#workIds;
  }

  assign(assignment: Assignment<unknown>): void {
    writeAtomic(this.files.assignment, ASSIGNMENT.format(assignment));
    this.#workIds = assignment.plan.work.map(({ id }) => id);
  }

  /** A worker has a run id of its own, and names logs from its own folder. */
  #read(): ProcessRecord[] {
    const records = this.#tail.read();
    for (const record of records) {
      record.run = this.#run;
      if (record.log) record.log = join(dirname(this.files.prefix), record.log);
    }
    return records;
  }

  /** Its new processes, each with the whole path of its log. One whose log has not shown up yet is held back. */
  readNew(): ProcessRecord[] {
    const ready: ProcessRecord[] = [];
    const found = [...this.#held, ...this.#read()];
    this.#held = [];
    for (const record of found) (record.log && !statOf(record.log) ? this.#held : ready).push(record);
    return ready;
  }

  /** All that {@link readNew} has not given, for a shard that will write no more. It may repeat some that it has. */
  readRest(notifier: Notifier): ProcessRecord[] {
    const read = this.readNew();
    if (this.#tail.damaged === 0) return [...read, ...this.#held.splice(0)];
    this.#tail.rewind();
    this.#held = [];
    const all = this.#read();
    if (this.#tail.damaged > 0) {
      notifier.warn(`${journalPath(this.files)} has damaged lines. Their results count as missing.`);
    }
    return all;
  }
}

export function shardsOf(ledger: Ledger, arrays: readonly ArrayRecord[] = ledger.arrays): Shard[] {
  return arrays.flatMap((array) => Array.from({ length: array.size }, (_, task) => new Shard(ledger, array, task)));
}

/** The job of each shard, in order. They must all have been submitted. */
export function jobsOf(shards: readonly Shard[]): SlurmJob[] {
  return shards.map(({ job, number }) => {
    if (!job) throw new Error(`Shard ${number} has no Slurm job`);
    return job;
  });
}
