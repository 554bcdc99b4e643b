import { groupBy, zip } from "../../../core/collections.ts";
import { UserError } from "../../../core/errors.ts";
import { listSome } from "../../../core/text.ts";
import { sleep } from "../../../system/signals.ts";
import { clusterFlag, complaintOf, runSlurm } from "./commands.ts";
import { queryJobs } from "./query.ts";
import { isLive, jobLabel, type JobStatus, type SlurmJob, UNKNOWN } from "./status.ts";

// Slurm gives a job 30 s by default between SIGTERM and SIGKILL.
const CONFIRM_MS = 120_000;

function liveOf(jobs: readonly SlurmJob[], statuses: readonly JobStatus[]): SlurmJob[] {
  return zip(jobs, statuses).filter(([, status]) => isLive(status)).map(([job]) => job);
}

/** A task that is cancelled while it waits leaves no record. */
function finalStatus(before: JobStatus, now: JobStatus): JobStatus {
  if (now !== UNKNOWN) return now;
  return isLive(before) ? { state: "CANCELLED" } : before;
}

/** Cancels those of the jobs that are live, waits until they have stopped, and gives the status of each. */
export async function cancelJobs(jobs: readonly SlurmJob[], signal?: AbortSignal): Promise<JobStatus[]> {
  const before = await queryJobs(jobs, signal);
  const doomed = liveOf(jobs, before);
  if (doomed.length === 0) return before;
  let refusal = "";
  for (const [cluster, members] of groupBy(doomed, (job) => job.cluster)) {
    const result = await runSlurm(["scancel", ...clusterFlag(cluster), ...members.map(jobLabel)], { signal });
    if (result.code !== 0) refusal = ` (${complaintOf(result)})`;
  }
  // scancel's status proves nothing, so look.
  const deadline = performance.now() + CONFIRM_MS;
  for (let pauseMs = 500;; pauseMs = Math.min(pauseMs * 2, 10_000)) {
    await sleep(pauseMs, signal);
    const now = await queryJobs(jobs, signal);
    const live = liveOf(jobs, now);
    if (live.length === 0) return zip(before, now).map(([first, last]) => finalStatus(first, last));
    if (performance.now() < deadline && !(refusal && pauseMs > 2000)) continue;
    throw new UserError(`Slurm has not stopped job ${listSome(live.map(jobLabel))}${refusal}. Check with squeue.`);
  }
}
