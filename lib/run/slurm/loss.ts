import { failure, type Outcome } from "../../core/process_record.ts";
import { printable, shorten, splitLines } from "../../core/text.ts";
import { describeStatus, type JobStatus, succeeded, UNKNOWN } from "./client/status.ts";

/** What is known of a shard that ended with work undone. */
export interface Evidence {
  /** Such as `Slurm job 12_3`. */
  label: string;
  status: JobStatus;
  /** The worker's own exit status, where it got to write one. */
  exitStatus?: number;
  /** Slurm's log of the job, where there is one. */
  log?: string;
}

const CAUSES: Readonly<Record<string, string>> = {
  CANCELLED: "cancelled",
  TIMEOUT: "job_time_limit",
  DEADLINE: "job_time_limit",
  OUT_OF_MEMORY: "out_of_memory",
  NODE_FAIL: "node_failure",
  BOOT_FAIL: "node_failure",
  PREEMPTED: "preempted",
};

/** The outcome of each process that a shard did not get to finish. */
export function explainLoss({ label, status, exitStatus, log }: Evidence): Outcome {
  if (status.neverStarts) {
    return failure("never_started", `${label} could never start (${status.reason}), and was cancelled; check --sbatch`);
  }
  const ending = `${label} ended as ${describeStatus(status)}`;
  const cause = CAUSES[status.state];
  if (cause === "job_time_limit") return failure(cause, `${ending}; ask for more with --sbatch=--time=MINUTES`);
  if (cause) return failure(cause, ending);
  if (succeeded(status) || exitStatus === 0) {
    return failure("lost", `${label} succeeded, but its results have not shown up; try a longer --slurm-grace`);
  }
  if (status.state === UNKNOWN.state && exitStatus === undefined) {
    return failure("lost", `${label} is gone, and Slurm has no record of how it ended`);
  }
  const how = status.state === UNKNOWN.state ? `${label} ended with exit status ${exitStatus}` : ending;
  if (log === undefined) return failure("job_failed", `${how} and left no log; can the nodes write to the output?`);
  // A worker that was killed said nothing about it.
  const said = status.signal || (exitStatus ?? 0) > 128 ? "" : splitLines(log.trim()).at(-1);
  return failure("job_failed", said ? `${how}: ${printable(shorten(said, 300))}` : how);
}
