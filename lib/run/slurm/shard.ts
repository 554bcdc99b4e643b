import { dirname, join } from "node:path";
import { distinct, groupBy, zip } from "../../core/collections.ts";
import type { Notifier } from "../../core/notifier.ts";
import type { ProcessRecord } from "../../core/process_record.ts";
import { listSome } from "../../core/text.ts";
import { concealRecord } from "../../results/journal/concealing.ts";
import { removeIfPresent, statOf, writeAtomic } from "../../system/files.ts";
import { concealer } from "../../system/secrets.ts";
import { readText } from "../../system/text_files.ts";
import { journalPath, type Output } from "../output.ts";
import { ASSIGNMENT, type Assignment, type ShardFiles, shardFiles } from "./assignment.ts";
import { queryJobs } from "./client/query.ts";
import { isLive, jobLabel, type JobStatus, type SlurmJob, succeeded } from "./client/status.ts";
import { findJobs } from "./client/submit.ts";
import { JournalTail } from "./journal_tail.ts";
import type { ArrayRecord, Ledger } from "./ledger.ts";

/** What sbatch is given as an array's log. */
export function arrayLog(folder: string, { first, plain }: ArrayRecord): string {
  return join(folder, `array-${first}.${plain ? "0.log" : ""}`);
}

/** One task of an array, as the submitter sees it. */
export class Shard {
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

  constructor({ folder, run }: Ledger, readonly array: ArrayRecord, task: number) {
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
    writeAtomic(this.files.assignment, ASSIGNMENT.format(assignment), { isPrivate: true });
    this.#workIds = assignment.plan.work.map(({ id }) => id);
  }

  /** A worker has a run id of its own, and names logs from its own folder. */
  #read(): ProcessRecord[] {
    // The workers of commit 091b9df left secrets in.
    const records = this.#tail.read().map((record) => concealRecord(record, concealer()));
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

/** Looks up the arrays whose submitter was killed, or left in doubt, before it learned their ids. */
export async function findLostIds(ledger: Ledger): Promise<void> {
  for (const array of ledger.arrays) {
    if (array.id !== undefined || array.ended) continue;
    const [job] = await findJobs(array);
    if (job) Object.assign(array, { id: job.id, cluster: job.cluster });
  }
}

/** The shards that Slurm has to be asked about: those that have neither reported success nor been seen to end. */
export function inDoubt(shards: readonly Shard[]): Shard[] {
  return shards.filter((shard) => shard.job && !shard.array.ended && shard.exitStatus() !== 0);
}

/** The shards that may write more: those that are live, and those that succeeded but whose files have not shown up. */
export async function findOpen(shards: readonly Shard[]): Promise<Set<Shard>> {
  const asked = inDoubt(shards);
  const statuses = await queryJobs(jobsOf(asked));
  const open = new Set<Shard>();
  for (const [shard, status] of zip(asked, statuses)) {
    shard.status = status;
    // One that has just succeeded has written its exit status since the first look.
    if (isLive(status) || (succeeded(status) && shard.exitStatus() !== 0)) open.add(shard);
  }
  return open;
}

/** Such as `job 12` or `jobs 12, 16`, by the ids that squeue and scancel take. */
export function nameArrays(shards: readonly Shard[]): string {
  const ids = distinct(shards.map(({ array }) => array.id));
  return `job${ids.length === 1 ? "" : "s"} ${listSome(ids, 20)}`;
}

function describeState({ status }: Shard): string {
  if (!status) return "submitted";
  if (!isLive(status)) return "ended, with files to come";
  if (status.state !== "PENDING" || !status.reason) return status.state.toLowerCase();
  return `pending (${status.reason}${status.neverStarts ? ", which will not pass" : ""})`;
}

/** Such as `2 running, 2 pending (Resources)`. */
export function countStates(shards: readonly Shard[]): string {
  return [...groupBy(shards, describeState)].map(([state, { length }]) => `${length} ${state}`).join(", ");
}

// A run's specs.txt must describe the nodes that did the work, not the login node.
const NOT_YET_KNOWN = "The run was submitted to Slurm, and no node has described itself yet.\n";

function specsPath({ prefix }: Output): string {
  return `${prefix}specs.txt`;
}

function readSpecs(output: Output): string | undefined {
  return statOf(specsPath(output)) && readText(specsPath(output));
}

export function awaitSpecs(output: Output): void {
  writeAtomic(specsPath(output), NOT_YET_KNOWN);
}

/** For a run that goes on locally, and then describes this machine. */
export function stopAwaitingSpecs(output: Output): void {
  if (readSpecs(output) === NOT_YET_KNOWN) removeIfPresent(specsPath(output));
}

/** Clocks differ from look to look, so they do not tell machines apart. */
function identity(description: string): string {
  return description.replace(/^.*(clock|level):.*$/gm, "");
}

/** Adds the machines that some shards ran on, each once. */
export function addSpecs(shards: readonly Shard[], outputs: readonly Output[]): void {
  const found = distinct(shards.map(({ files }) => statOf(files.specs) && readText(files.specs)));
  if (found.length === 0) return;
  for (const output of outputs) {
    const before = readSpecs(output)?.replace(NOT_YET_KNOWN, "") ?? "";
    const after = found.reduce((text, next) => identity(text).includes(identity(next)) ? text : text + next, before);
    if (after !== before) writeAtomic(specsPath(output), after);
  }
}
