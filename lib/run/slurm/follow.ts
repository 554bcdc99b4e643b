import { basename, join } from "node:path";
import { zip } from "../../core/collections.ts";
import type { Outcome, ProcessRecord } from "../../core/process_record.ts";
import { plural } from "../../core/text.ts";
import { listFolder, statOf } from "../../system/files.ts";
import { concealer } from "../../system/secrets.ts";
import { sleep } from "../../system/signals.ts";
import { readText } from "../../system/text_files.ts";
import { failedResults, placeInPlan } from "../accounting.ts";
import type { ActiveRun } from "../executor.ts";
import { journalPath, logFolder } from "../output.ts";
import type { Task, Work } from "../plan.ts";
import { knownTasks, retriesLeft } from "../schedule.ts";
import { cancelJobs, isSettled, Poller } from "./client/query.ts";
import { isLive, UNKNOWN } from "./client/status.ts";
import type { Ledger } from "./ledger.ts";
import { explainLoss } from "./loss.ts";
import { addSpecs, countStates, jobsOf, type Shard } from "./shard.ts";

// Files are looked at often while a run is young, and then less.
const SHORTEST_LOOK_MS = 100;
const LONGEST_LOOK_MS = 5000;
const LOOKS_PER_AGE = 100;

export function explainShard(shard: Shard): Outcome {
  const log = statOf(shard.slurmLog) && concealer().log(readText(shard.slurmLog));
  return explainLoss({ label: shard.label, status: shard.status ?? UNKNOWN, exitStatus: shard.exitStatus(), log });
}

/** Waits for shards, and records their results as they come. */
export class Follower<Data> {
  /** Whether a shard ended with work undone. */
  hasLosses = false;
  readonly #workById: ReadonlyMap<string, Work<Data>>;
  /** When Slurm's word on a shard became final. */
  readonly #endedAt = new Map<Shard, number>();
  readonly #described = new Set<Shard>();

  constructor(
    private readonly run: ActiveRun<Data>,
    private readonly ledger: Ledger,
    private readonly graceMs: number,
  ) {
    this.#workById = new Map(run.plan.work.map((work) => [work.id, work]));
  }

  #record(shard: Shard, arrived: readonly ProcessRecord[]): void {
    this.run.recordArrived(arrived.filter(({ work }) => this.#workById.has(work)));
    if (arrived.length === 0 || this.#described.has(shard)) return;
    this.#described.add(shard);
    addSpecs([shard], this.ledger.outputs);
  }

  #recordLoss(shard: Shard, tasks: readonly Task<Data>[]): void {
    const { id } = this.run;
    const { cause = "lost", detail = "" } = explainShard(shard);
    const log = statOf(shard.slurmLog) && shard.slurmLog;
    const facts = { run: id, host: shard.status?.node ?? "", startedAt: new Date().toISOString(), wallMs: 0, log };
    this.run.recordArrived(tasks.map((task) => {
      const results = failedResults(task, { cause, detail });
      return { ...facts, ...placeInPlan(task), unfinished: true, results };
    }));
    const [output] = this.ledger.outputs;
    const where = log && output ? `; log: ${join(logFolder(output, id), basename(log))}` : "";
    this.run.notifier.note(
      `failed: ${plural(tasks.length, "process", "processes")} not run: ${cause}: ${detail}${where}`,
    );
    this.hasLosses = true;
  }

  /** Whether nothing more can be expected of a shard, whose journal has just been read. */
  #isOver(shard: Shard, exitStatus: number | undefined): boolean {
    if (exitStatus === 0 && shard.complete) return true;
    const endedAt = this.#endedAt.get(shard);
    if (endedAt === undefined) return false;
    const { neverStarts, state, node } = shard.status ?? UNKNOWN;
    const neverRan = neverStarts || (state === "CANCELLED" && !node);
    // A worker's exit status is its last file.
    return neverRan || Boolean(exitStatus) || performance.now() - endedAt >= this.graceMs;
  }

  #close(shard: Shard, isAdopted: boolean): void {
    this.#record(shard, shard.readRest(this.run.notifier));
    addSpecs([shard], this.ledger.outputs);
    // It did all that it was given. Failures from before its time may now be due for a retry, in another shard.
    if (isAdopted && shard.complete) return;
    const { plan, history } = this.run;
    const own = shard.workIds().flatMap((id) => this.#workById.get(id) ?? []);
    const undone = own.flatMap((work) => {
      const known = knownTasks(plan, work, history.of(work.id));
      return [...known, ...retriesLeft(plan, work, history, known)];
    });
    if (undone.length > 0) this.#recordLoss(shard, undone);
  }

  #look(open: Set<Shard>, adopted: ReadonlySet<Shard>): void {
    // Listing the folder also makes NFS drop what it remembers of missing files.
    const present = new Set(listFolder(this.ledger.folder));
    for (const shard of open) {
      const exitStatus = present.has(basename(shard.files.exit)) ? shard.exitStatus() : undefined;
      if (present.has(basename(journalPath(shard.files)))) this.#record(shard, shard.readNew());
      if (!this.#isOver(shard, exitStatus)) continue;
      this.#close(shard, adopted.has(shard));
      open.delete(shard);
    }
  }

  /** One query for all the shards. One that seemed to have ended may turn out to be requeued. */
  async #ask(open: ReadonlySet<Shard>, poller: Poller): Promise<void> {
    const { signal } = this.run;
    const shards = [...open];
    const statuses = await poller.poll(jobsOf(shards), signal);
    if (!statuses) return;
    const stuck: Shard[] = [];
    for (const [shard, status] of zip(shards, statuses)) {
      // A purged job's end is as it was last seen.
      if (this.#endedAt.has(shard) && !isLive(status)) continue;
      if (!isSettled(status, shard.status)) this.#endedAt.delete(shard);
      else this.#endedAt.set(shard, performance.now());
      if (this.#endedAt.has(shard) && status.neverStarts) stuck.push(shard);
      shard.status = { ...status, node: status.node ?? shard.status?.node };
      // A task that is cancelled while it waits leaves no record, and no file either.
      const vanished = status.state === UNKNOWN.state && !shard.status.node && !statOf(shard.slurmLog);
      if (vanished && this.#endedAt.has(shard)) shard.status = { state: "CANCELLED", reason: "it never started" };
    }
    await cancelJobs(jobsOf(stuck), signal);
  }

  /** Returns when `open` is empty. `adopted` has the shards that an earlier process submitted. */
  async follow(open: Set<Shard>, adopted: ReadonlySet<Shard>): Promise<void> {
    const { signal, report, notifier } = this.run;
    const poller = new Poller(notifier);
    const startedAt = performance.now();
    for (this.#look(open, adopted); open.size > 0; this.#look(open, adopted)) {
      signal.throwIfAborted();
      if (poller.waitMs === 0) await this.#ask(open, poller);
      report(`Slurm: ${countStates([...open])}`, [...open].every(({ status }) => status?.state === "PENDING"));
      const age = performance.now() - startedAt;
      await sleep(Math.min(Math.max(age / LOOKS_PER_AGE, SHORTEST_LOOK_MS), LONGEST_LOOK_MS), signal);
    }
    report("", false);
  }
}
