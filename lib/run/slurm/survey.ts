import { distinct } from "../../core/collections.ts";
import { listSome } from "../../core/text.ts";
import { queryJobs } from "../../slurm/query.ts";
import { isLive, succeeded } from "../../slurm/status.ts";
import { findJobs } from "../../slurm/submit.ts";
import type { Ledger } from "./ledger.ts";
import type { Shard } from "./shard.ts";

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
  const statuses = await queryJobs(asked.map(({ job }) => job!));
  asked.forEach((shard, i) => shard.status = statuses[i]);
  // One that has just succeeded has written its exit status since the first look.
  return new Set(
    asked.filter((shard) => isLive(shard.status!) || (succeeded(shard.status!) && shard.exitStatus() !== 0)),
  );
}

/** Such as `job 12` or `jobs 12, 16`, by the ids that squeue and scancel take. */
export function nameArrays(shards: readonly Shard[]): string {
  const ids = distinct(shards.map(({ array }) => array.id));
  return `job${ids.length === 1 ? "" : "s"} ${listSome(ids, 20)}`;
}

/** Such as `2 running, 2 pending (Resources)`. */
export function countStates(shards: readonly Shard[]): string {
  const counts = new Map<string, number>();
  for (const { status } of shards) {
    const reason = status?.state === "PENDING" && status.reason
      ? ` (${status.reason}${status.neverStarts ? ", which will not pass" : ""})`
      : "";
    const word = !status
      ? "submitted"
      : isLive(status)
      ? status.state.toLowerCase() + reason
      : "ended, with files to come";
    counts.set(word, (counts.get(word) ?? 0) + 1);
  }
  return [...counts].map(([word, count]) => `${count} ${word}`).join(", ");
}
