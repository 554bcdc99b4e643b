import type { SpecsPart } from "../../system/specs.ts";
import type { Case, Plan, Task } from "../plan.ts";
import type { Slot } from "../slots.ts";
import { isCount, isText, listOf, optional, recordOf, type StoredFormat, storedFormat } from "../../core/stored.ts";

/** What a worker is to do. */
export interface Assignment<Data> {
  plan: Plan<Data>;
  /** The tasks that were done before this shard was made. */
  done: readonly Slot[];
  /** What to tell of the node, where the outputs describe their machine. */
  specs?: SpecsPart;
}

export const IF_DAMAGED = "Mend it, or cancel its jobs with scancel and delete it";

export const ASSIGNMENT: StoredFormat<Assignment<unknown>> = storedFormat({
  name: "wavekit-slurm-shard",
  version: 1,
  fields: {
    plan: recordOf({
      tool: isText,
      rounds: isCount,
      seed: Number.isFinite,
      timeoutMs: Number.isFinite,
      devices: listOf(isText),
      cases: listOf(recordOf({ id: isText, jobs: listOf(recordOf({ sides: listOf(isText) })) })),
    }),
    done: listOf(recordOf({ case: isText, side: isText, round: isCount })),
    specs: optional(isText),
  },
  advice: IF_DAMAGED,
});

/** Names a task by its first side. */
export function slotOf({ case: item, job, round }: Task<unknown>): Slot {
  return { case: item.id, side: job.sides[0]!, round };
}

export function tasksOf<Data>(item: Case<Data>, rounds: number): Task<Data>[] {
  const tasks: Task<Data>[] = [];
  for (let round = 0; round < rounds; round++) for (const job of item.jobs) tasks.push({ case: item, job, round });
  return tasks;
}

/** Deals whole cases to at most `count` shards. Neighbours in a list tend to cost alike, so each goes to another. */
export function dealCases<T>(cases: readonly T[], count: number): T[][] {
  const shards = Array.from({ length: Math.min(count, cases.length) }, (): T[] => []);
  cases.forEach((item, i) => shards[i % shards.length]!.push(item));
  return shards;
}

/** The files of one shard. */
export interface ShardFiles {
  assignment: string;
  /** Begins the names of its journal and of its logs' folder. */
  prefix: string;
  /** The worker's exit status, written once it has ended. */
  exit: string;
  specs: string;
}

/** `stem` is the run's folder and `shard-N`. */
export function shardFiles(stem: string): ShardFiles {
  return { assignment: `${stem}.json`, prefix: `${stem}.`, exit: `${stem}.exit`, specs: `${stem}.specs.txt` };
}

/** The same for every run: all that varies comes as arguments, and the user's commands in the shard's file. */
export const JOB_SCRIPT = `#!/bin/sh
# Arguments: the run's folder, the number of the array's first shard, and the command that starts a worker.
shard=$1/shard-$(($2 + \${SLURM_ARRAY_TASK_ID:-0}))
shift 2
rm -f "$shard.exit"
# Outlast the worker when Slurm ends the job.
trap : TERM
"$@" "$shard"
status=$?
echo $status >"$shard.exit.tmp" && mv "$shard.exit.tmp" "$shard.exit"
exit $status
`;
