import { distinct, groupBy, zip } from "../../core/collections.ts";
import { listSome } from "../../core/text.ts";
import { queryJobs } from "./client/query.ts";
import { isLive, succeeded } from "./client/status.ts";
import { findJobs } from "./client/submit.ts";
import type { Ledger } from "./ledger.ts";
import { jobsOf, type Shard } from "./shard.ts";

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
