import { splitLines } from "../core/text.ts";

/** A job, or one task of an array. Plain JSON, so that it can be stored. */
export interface SlurmJob {
  /** For a task, the id of its array. */
  id: string;
  task?: number;
  /** Ids are reused, and repeat between clusters: a job of another name is not ours. */
  name: string;
  cluster?: string;
}

export interface JobStatus {
  /** Slurm's word, such as `RUNNING` or `TIMEOUT`, or `UNKNOWN` when it has no record of the job. */
  state: string;
  /** Set once the job has ended, unless by a signal. It can be 0 after a failure: use {@link succeeded}. */
  exitCode?: number;
  signal?: number;
  /** Why it waits, or why it ended. */
  reason?: string;
  node?: string;
  /** It waits for something that will not come, and stays queued until it is cancelled. */
  neverStarts?: boolean;
}

export const UNKNOWN: JobStatus = { state: "UNKNOWN" };

const FINAL_STATES = /^(COMPLETED|FAILED|CANCELLED|TIMEOUT|OUT_OF_MEMORY|NODE_FAIL|BOOT_FAIL|DEADLINE|PREEMPTED)$/;
// PartitionNodeLimit is left out: nodes that are down for a while give it too.
const HOPELESS_REASONS =
  /^(Partition(Config|TimeLimit)|DependencyNeverSatisfied|BadConstraints|Invalid(Account|QOS)|(Account|QOS)NotAllowed|(QOS|Assoc)Max\w+PerJob(Limit)?|QOSMin\w+)$/;

/** Whether the job is still queued or running. A state that we do not know counts as live. */
export function isLive({ state }: JobStatus): boolean {
  return state !== UNKNOWN.state && !FINAL_STATES.test(state);
}

export function succeeded({ state }: JobStatus): boolean {
  return state === "COMPLETED";
}

/** The id as Slurm's commands take it: `123`, or `123_4` for a task. */
export function jobLabel({ id, task }: Pick<SlurmJob, "id" | "task">): string {
  return task === undefined ? id : `${id}_${task}`;
}

/** Such as `FAILED (exit status 7)` or `PENDING (PartitionConfig: it can never start)`. */
export function describeStatus({ state, exitCode, signal, reason, neverStarts }: JobStatus): string {
  if (state === UNKNOWN.state) return "UNKNOWN (Slurm has no record of it)";
  const ending = state !== "FAILED" ? undefined : signal ? `signal ${signal}` : exitCode && `exit status ${exitCode}`;
  const why = ending || (neverStarts ? `${reason}: it can never start` : reason);
  return why ? `${state} (${why})` : state;
}

/** One line of an answer. */
export interface Row {
  label: string;
  name: string;
  status: JobStatus;
}

function ending(state: string, exitCode: number, signal: number): Pick<JobStatus, "exitCode" | "signal"> {
  return isLive({ state }) ? {} : signal > 0 ? { signal } : { exitCode };
}

function nodeOf(text: string): string | undefined {
  return /^(|None assigned|\(null\))$/.test(text) ? undefined : text;
}

/** The name comes last, since it may hold the separator. */
export const SQUEUE_FORMAT = "ArrayJobID:|,ArrayTaskID:|,State:|,exit_code:|,NodeList:|,Partition:|,Reason:|,Name:|";

export function parseSqueue(text: string): Row[] {
  return splitLines(text).flatMap((line): Row[] => {
    const fields = /^(\d+)\|(\d+|N\/A)\|(\w+)\|(\d*)\|([^|]*)\|([^|]*)\|([^|]*)\|(.*)\|$/.exec(line.trim());
    if (!fields) return [];
    const [, id = "", task, state = "", wait, node = "", partition = "", why = "", name = ""] = fields;
    const reason = /^(|None|NonZeroExitCode|TimeLimit)$/.test(why) ? undefined : why;
    // With several partitions the reason is that of just one.
    const neverStarts = state === "PENDING" && HOPELESS_REASONS.test(why) && !partition.includes(",");
    const ended = ending(state, (Number(wait) >> 8) & 0xff, Number(wait) & 0x7f);
    const label = task === "N/A" ? id : `${id}_${task}`;
    return [{ label, name, status: { state, ...ended, reason, node: nodeOf(node), neverStarts } }];
  });
}

export const SACCT_FORMAT = "JobID,State,ExitCode,NodeList,JobName";

/** The labels in `12`, `12_3` or `12_[3,5-7%2]`, which is how tasks that never started are listed. */
function unfold(label: string): string[] {
  const [, id, ranges] = /^(\d+)_\[([\d,-]+)(?:%\d+)?\]$/.exec(label) ?? [];
  if (ranges === undefined) return [label];
  return ranges.split(",").flatMap((range) => {
    const [first = 0, last = first] = range.split("-").map(Number);
    // Slurm allows no higher index.
    return last > 4_000_000 ? [] : Array.from({ length: last - first + 1 }, (_, i) => `${id}_${first + i}`);
  });
}

/** A requeued job has several rows, the latest last. */
export function parseSacct(text: string): Row[] {
  return splitLines(text).flatMap((line): Row[] => {
    const fields = /^(\d[^|]*)\|([A-Z_]+)[^|]*\|(\d+):(\d+)\|([^|]*)\|(.*)$/.exec(line.trim());
    if (!fields) return [];
    const [, labels = "", state = "", code, signal, node = "", name = ""] = fields;
    const status = { state, ...ending(state, Number(code), Number(signal)), node: nodeOf(node) };
    return unfold(labels).map((label) => ({ label, name, status }));
  });
}
