import { distinct, groupBy, zip } from "../../../core/collections.ts";
import { UserError } from "../../../core/errors.ts";
import type { Notifier } from "../../../core/notifier.ts";
import { listSome } from "../../../core/text.ts";
import { sleep } from "../../../system/signals.ts";
import { clusterFlag, complaintOf, runSlurm } from "./commands.ts";
import {
  isLive,
  jobLabel,
  type JobRow,
  type JobStatus,
  parseSacct,
  parseSqueue,
  SACCT_FORMAT,
  type SlurmJob,
  SQUEUE_FORMAT,
  UNKNOWN,
} from "./status.ts";

/** Slurm did not answer, which says nothing about the jobs. */
export class NoAnswer extends UserError {}

/** The jobs that the controller remembers, of those that `filter` selects. */
export async function askQueue(filter: string, cluster: string | undefined, signal?: AbortSignal): Promise<JobRow[]> {
  const flags = ["--noheader", "--array", "--all", "--states=all", `--Format=${SQUEUE_FORMAT}`];
  const result = await runSlurm(["squeue", ...clusterFlag(cluster), ...flags, filter], { signal });
  if (result.code === 0 || /Invalid job id specified/.test(result.stderr)) return parseSqueue(result.stdout);
  throw new NoAnswer(`Cannot ask Slurm about the jobs: ${complaintOf(result)}. Try again when squeue answers.`);
}

function idsFlag(jobs: readonly SlurmJob[]): string {
  return `--jobs=${distinct(jobs.map(({ id }) => id)).join(",")}`;
}

/** How purged jobs ended: from accounting, or else from the completion log, which knows no array's tasks. */
async function askHistory(jobs: readonly SlurmJob[], signal?: AbortSignal): Promise<JobRow[]> {
  const ask = (...flags: string[]) =>
    runSlurm(["sacct", "--noheader", "--parsable2", `--format=${SACCT_FORMAT}`, idsFlag(jobs), ...flags], { signal });
  let result = await ask("--allocations", ...clusterFlag(jobs[0]?.cluster));
  if (result.code !== 0 && jobs.some(({ task }) => task === undefined)) result = await ask("--completion");
  // Many clusters keep no accounts.
  if (result.code !== 0) return [];
  // Records lag, and a job that the controller has forgotten is not running.
  return parseSacct(result.stdout).filter(({ status }) => !isLive(status));
}

/**
 * The status of each job, in order, from one query for each cluster, and one more if some were purged. Throws
 * {@link NoAnswer} if the controller cannot be reached.
 */
export async function queryJobs(jobs: readonly SlurmJob[], signal?: AbortSignal): Promise<JobStatus[]> {
  const found = new Map<SlurmJob, JobStatus>();
  const learn = (asked: readonly SlurmJob[], rows: readonly JobRow[]): SlurmJob[] => {
    const known = new Map(rows.map(({ label, name, status }) => [`${label} ${name}`, status]));
    for (const job of asked) found.set(job, known.get(`${jobLabel(job)} ${job.name}`) ?? UNKNOWN);
    return asked.filter((job) => found.get(job) === UNKNOWN);
  };
  for (const [cluster, members] of groupBy(jobs, (job) => job.cluster)) {
    const purged = learn(members, await askQueue(idsFlag(members), cluster, signal));
    if (purged.length > 0) learn(purged, await askHistory(purged, signal));
  }
  return jobs.map((job) => found.get(job) ?? UNKNOWN);
}

// The longest pause stays well below the 300 s for which Slurm remembers a finished job by default.
const FIRST_PAUSE_MS = 2000;
const LONGEST_PAUSE_MS = 30_000;

/** Queries that spare the controller: ever further apart, and out of step with other users'. */
export class Poller {
  #pauseMs = FIRST_PAUSE_MS;
  #nextAt = 0;
  #warned = false;

  constructor(private readonly notifier: Notifier) {}

  /** The time until the next query is due. */
  get waitMs(): number {
    return Math.max(0, this.#nextAt - performance.now());
  }

  /** As {@link queryJobs}, but no answer gives a warning and `undefined`. */
  async poll(jobs: readonly SlurmJob[], signal?: AbortSignal): Promise<JobStatus[] | undefined> {
    try {
      const statuses = await queryJobs(jobs, signal);
      this.#warned = false;
      return statuses;
    } catch (error) {
      if (!(error instanceof NoAnswer)) throw error;
      if (!this.#warned) this.notifier.warn(error.message.replace(/Try again.*/, "Still waiting for them."));
      this.#warned = true;
      return undefined;
    } finally {
      this.#nextAt = performance.now() + this.#pauseMs * (0.8 + 0.4 * Math.random());
      this.#pauseMs = Math.min(this.#pauseMs * 1.25, LONGEST_PAUSE_MS);
    }
  }
}

/** Whether a second look could still change the picture: a requeue may follow, a record may lag, a reason may pass. */
function needsSecondLook({ state, neverStarts = false }: JobStatus): boolean {
  return neverStarts || state === "PREEMPTED" || state === "NODE_FAIL" || state === UNKNOWN.state;
}

/** Whether waiting longer is of no use, given a job's last two statuses. */
export function isSettled(status: JobStatus, before: JobStatus | undefined): boolean {
  if (!needsSecondLook(status)) return !isLive(status);
  return before !== undefined && needsSecondLook(before);
}

export interface FollowOptions {
  /** Stops the waiting, not the jobs. The signal's reason is thrown. */
  signal?: AbortSignal;
  /** Called after each answer, with every job's status. */
  onUpdate?(statuses: readonly JobStatus[]): void;
}

/** Waits until every job has ended or can never start, and gives their statuses. The latter kind is still queued. */
export async function followJobs(
  jobs: readonly SlurmJob[],
  notifier: Notifier,
  { signal, onUpdate }: FollowOptions = {},
): Promise<JobStatus[]> {
  const poller = new Poller(notifier);
  const latest = new Map<SlurmJob, JobStatus>();
  const all = (): JobStatus[] => jobs.map((job) => latest.get(job) ?? UNKNOWN);
  for (let open = jobs; open.length > 0;) {
    await sleep(poller.waitMs, signal);
    const statuses = await poller.poll(open, signal);
    if (!statuses) continue;
    const answers = zip(open, statuses);
    open = answers.filter(([job, status]) => !isSettled(status, latest.get(job))).map(([job]) => job);
    for (const [job, status] of answers) latest.set(job, status);
    onUpdate?.(all());
  }
  return all();
}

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
