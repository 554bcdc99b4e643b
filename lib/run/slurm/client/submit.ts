import { dirname, resolve } from "node:path";
import { distinct } from "../../../core/collections.ts";
import { UserError } from "../../../core/errors.ts";
import type { Notifier } from "../../../core/notifier.ts";
import type { ProcessResult } from "../../../core/process_result.ts";
import { safeFileName } from "../../../core/text.ts";
import { makeFolder } from "../../../system/files.ts";
import { sleep } from "../../../system/signals.ts";
import { clusterFlag, complaintOf, isAllInService, runSlurm } from "./commands.ts";
import { askQueue, NoAnswer } from "./query.ts";
import type { SlurmJob } from "./status.ts";

export interface Submission {
  /** The job file. Slurm copies it, but no file that it names. */
  script: string;
  /** What messages call it. Default: the job file. */
  title?: string;
  /** The job file's own arguments. No shell sees them. */
  args?: readonly string[];
  /** From {@link uniqueJobName}. */
  name: string;
  /** The job's working folder. Default: ours. */
  cwd?: string;
  /** Gets stdout and stderr, whatever the job file says. For an array, each task's index and `.log` are appended. */
  log: string;
  /** Start only once this job has succeeded, and be cancelled if it fails. Slurm ignores a job that it has purged. */
  after?: SlurmJob;
  /** Makes it an array of so many tasks, counted from 0. */
  array?: { size: number };
  /** The user's own options for sbatch. Those made from the fields above win. */
  sbatch?: readonly string[];
}

/** Slurm said no, so the job is surely not queued. */
export class Refused extends UserError {}

const ATTEMPTS = 3;
const LOOK_AGAIN_MS = 2000;
const IN_DOUBT = /Unable to contact slurm controller|Socket timed out|Zero Bytes were|temporarily un/i;
const NO_NODE_NOW = /^allocation failure: Req(uested|uired) (nodes?|partition) /m;

/** A name by which a job can be found when sbatch has not told its id. */
export function uniqueJobName(stem: string): string {
  return `${safeFileName(stem, 40)}-${crypto.randomUUID().replaceAll("-", "").slice(0, 12)}`;
}

function logPattern({ log, array }: Submission): string {
  const path = resolve(log);
  if (!path.includes("\\")) return path.replaceAll("%", "%%") + (array ? "%a.log" : "");
  throw new Refused(`Slurm cannot write a log to ${path}: the path has a backslash. Choose another folder.`);
}

function runSbatch(submission: Submission, mode: string, signal?: AbortSignal): Promise<ProcessResult> {
  const { script, args = [], name, cwd = ".", after, array, sbatch = [] } = submission;
  const log = logPattern(submission);
  const flags = [mode, `--job-name=${name}`, `--chdir=${resolve(cwd)}`, `--output=${log}`, `--error=${log}`];
  // A requeue would empty the log.
  flags.push("--open-mode=append");
  if (after) flags.push(`--dependency=afterok:${after.id}`, "--kill-on-invalid-dep=yes", ...clusterFlag(after.cluster));
  if (array) flags.push(`--array=0-${array.size - 1}`);
  // Job files often go to $SLURM_SUBMIT_DIR, which is where sbatch ran.
  return runSlurm(["sbatch", ...sbatch, ...flags, resolve(script), ...args], { cwd, signal });
}

function refusal({ script, title = script }: Submission, result: ProcessResult): Refused {
  const advice = result.timedOut || IN_DOUBT.test(result.stderr)
    ? "Try again when the controller answers"
    : "Check the options for sbatch";
  return new Refused(`Slurm did not accept ${title}: ${complaintOf(result)}. ${advice}.`);
}

/** Has Slurm judge a job for real, by queueing it for a far date and cancelling it. A held job would not be judged. */
async function tryInQueue(submission: Submission): Promise<ProcessResult> {
  const trial = {
    ...submission,
    name: uniqueJobName("trial"),
    sbatch: [...submission.sbatch ?? [], "--begin=now+52weeks"],
  };
  const result = await runSbatch(trial, "--parsable");
  for (const cluster of clustersOf(trial.sbatch)) {
    await runSlurm(["scancel", ...clusterFlag(cluster), `--name=${trial.name}`]);
  }
  return result;
}

/** Fails if Slurm would refuse the job. It leaves nothing queued, and the log's folder need not exist. */
export async function validateJob(submission: Submission, notifier: Notifier, signal?: AbortSignal): Promise<void> {
  let result = await runSbatch(submission, "--test-only", signal);
  // This test says the same of a job that fits no node, and of one whose nodes are drained for now, which sbatch takes.
  const mayBeDrained = NO_NODE_NOW.test(result.stderr) &&
    !await isAllInService(clustersOf(submission.sbatch)[0], signal);
  if (mayBeDrained) result = await tryInQueue(submission);
  if (result.code !== 0) throw refusal(submission, result);
  if (mayBeDrained) {
    notifier.note("No node that fits is in service now, so the jobs will wait in the queue until one is.");
  }
}

/** The clusters that the user's options may send a job to; `undefined` stands for the usual one. */
export function clustersOf(sbatch: readonly string[] = []): (string | undefined)[] {
  const named = [...sbatch.join(" ").matchAll(/(?:^| )(?:-M ?|--clusters?[= ])(\S+)/g)].at(-1)?.[1];
  return (named ?? Deno.env.get("SBATCH_CLUSTERS"))?.split(",") ?? [undefined];
}

/** The jobs of a name that Slurm remembers, oldest first. An array counts as one. */
export async function findJobs(
  { name, sbatch }: Pick<Submission, "name" | "sbatch">,
  signal?: AbortSignal,
): Promise<SlurmJob[]> {
  const jobs: SlurmJob[] = [];
  for (const cluster of clustersOf(sbatch)) {
    const rows = await askQueue(`--name=${name}`, cluster, signal);
    jobs.push(...distinct(rows.map(({ label }) => label.split("_")[0])).map((id) => ({ id, name, cluster })));
  }
  return jobs.sort((a, b) => Number(a.id) - Number(b.id));
}

/** The job that sbatch names. A site's wrapper may drop `--parsable`, and answer in words. */
export function parseSbatch(stdout: string): Pick<SlurmJob, "id" | "cluster"> | undefined {
  const answers = stdout.matchAll(/^(?:Submitted batch job )?(\d+)(?:(?:;| on cluster )(\S+))?[ \t]*$/gm);
  const [, id, cluster] = [...answers].at(-1) ?? [];
  return id === undefined ? undefined : { id, cluster };
}

/** A controller that was slow may queue the job a little after it has answered again. */
async function lookFor(submission: Submission, signal?: AbortSignal): Promise<SlurmJob | undefined> {
  let answers = 0;
  for (let look = 1; answers < 2; look++) {
    if (look > 1) await sleep(LOOK_AGAIN_MS, signal);
    try {
      const [job] = await findJobs(submission, signal);
      if (job) return job;
      answers++;
    } catch (error) {
      if (!(error instanceof NoAnswer)) throw error;
      if (look <= ATTEMPTS) continue;
      throw new NoAnswer(
        `Slurm does not answer, and may have queued the job. Look for it with \`squeue --name=${submission.name}\`.`,
      );
    }
  }
  return undefined;
}

async function cancelTwins(job: SlurmJob, submission: Submission, notifier: Notifier): Promise<void> {
  const twins = await findJobs(submission).catch(() => {
    notifier.warn(`the job may be queued twice. Look with \`squeue --name=${submission.name}\`.`);
    return [];
  });
  for (const { id, cluster } of twins) if (id !== job.id) await runSlurm(["scancel", ...clusterFlag(cluster), id]);
}

/**
 * Queues a job, once, and creates its log's folder. Where sbatch leaves doubt, the job is looked up by its name before
 * another try. Throws {@link Refused}, or {@link NoAnswer} if the job may be queued.
 */
export async function submitJob(submission: Submission, notifier: Notifier, signal?: AbortSignal): Promise<SlurmJob> {
  makeFolder(dirname(submission.log));
  for (let attempt = 1;; attempt++) {
    signal?.throwIfAborted();
    // Ending sbatch half way would leave a job whose id nobody knows.
    const result = await runSbatch(submission, "--parsable");
    const named = parseSbatch(result.stdout);
    const told = result.code === 0 && named ? { ...named, name: submission.name } : undefined;
    // After `#SBATCH --wait` the status is the job's own, and an id comes with it.
    const mayBeQueued = result.code === 0 || named || result.timedOut || IN_DOUBT.test(result.stderr);
    if (!mayBeQueued) throw refusal(submission, result);
    if (result.code !== 0) notifier.warn(`sbatch: ${complaintOf(result)}. Looking whether the job was queued.`);
    const job = told ?? await lookFor(submission, signal);
    if (job && attempt > 1) await cancelTwins(job, submission, notifier);
    if (job) return job;
    if (result.code === 0) throw new Refused("sbatch gave no job id and queued nothing. Check its options.");
    if (attempt === ATTEMPTS) throw refusal(submission, result);
  }
}
