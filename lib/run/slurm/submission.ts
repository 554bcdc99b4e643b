import { join } from "node:path";
import type { Notifier } from "../../core/notifier.ts";
import { plural } from "../../core/text.ts";
import { removeIfPresent, writeAtomic } from "../../system/files.ts";
import { WORKER_FLAG } from "../../system/invocation.ts";
import { selfCommand } from "../../system/programs.ts";
import { concealer } from "../../system/secrets.ts";
import type { SpecsPart } from "../../system/specs.ts";
import type { ActiveRun } from "../executor.ts";
import { casesOf, isUnlisted, type Work } from "../plan.ts";
import { dealWork, JOB_SCRIPT } from "./assignment.ts";
import { readClusterFacts, requireSlurm } from "./client/commands.ts";
import { clustersOf, Refused, type Submission, submitJob, uniqueJobName, validateJob } from "./client/submit.ts";
import type { ArrayRecord, Ledger } from "./ledger.ts";
import { fingerprintUnprepared } from "./rebuilds.ts";
import { arrayLog, nameArrays, type Shard, shardsOf } from "./shard.ts";

/** How to spread a run over a cluster. */
export interface SlurmOptions {
  /** The most shards to make. */
  shards: number;
  sbatch: readonly string[];
  /** Leave once the jobs are queued. */
  detach: boolean;
  /** How long to wait for the files of a job that has ended. */
  graceMs: number;
  /** What the outputs' `specs.txt` describes, if they have one. */
  specs?: SpecsPart;
}

/** The user's options, fitted to the cluster. */
export interface JobOptions {
  sbatch: readonly string[];
  shards: number;
  /** 0 where the cluster has no arrays. */
  arraySize: number;
}

function asksForGpus(sbatch: readonly string[]): boolean {
  return sbatch.some((word) => /^(--gres(=|$)|--gpus|--tres-per|-G)/.test(word)) ||
    Object.keys(Deno.env.toObject()).some((name) => /^SBATCH_(GRES$|GPUS)/.test(name));
}

function withGpu(sbatch: readonly string[], hasGpus: boolean): readonly string[] {
  return hasGpus && !asksForGpus(sbatch) ? ["--gres=gpu:1", ...sbatch] : sbatch;
}

export async function fitToCluster({ sbatch, shards }: SlurmOptions, notifier: Notifier): Promise<JobOptions> {
  const { arraySize, jobCount, hasGpus } = await readClusterFacts(clustersOf(sbatch)[0], notifier);
  if (!hasGpus && !sbatch.some((word) => word.startsWith("--exclusive"))) {
    notifier.warn("this cluster does not hand out GPUs, so jobs on one node may share one. Add --sbatch=--exclusive.");
  }
  // Every task counts, and other users need room too.
  const most = Math.ceil(jobCount / 2);
  if (shards > most) {
    notifier.note(`The cluster holds ${jobCount} jobs in all, so the run takes at most ${most} shards.`);
  }
  return { sbatch: withGpu(sbatch, hasGpus), shards: Math.min(shards, most), arraySize };
}

/** Fails if Slurm would refuse the run's jobs. */
export async function validateJobOptions(
  { sbatch, arraySize }: Omit<JobOptions, "shards">,
  notifier: Notifier,
  prefix = "",
): Promise<void> {
  const script = Deno.makeTempFileSync({ prefix: "wavekit-" });
  const array = arraySize > 0 ? { size: 1 } : undefined;
  writeAtomic(script, JOB_SCRIPT, { durable: false });
  try {
    await validateJob(
      { script, title: "the jobs", name: "wavekit", log: `${prefix}slurm/log`, array, sbatch },
      notifier,
    );
  } finally {
    removeIfPresent(script);
  }
}

/** Fails if Slurm would refuse any run's jobs with the user's options. */
export async function validateOptions(sbatch: readonly string[], notifier: Notifier): Promise<void> {
  requireSlurm();
  const { arraySize, hasGpus } = await readClusterFacts(clustersOf(sbatch)[0], notifier);
  await validateJobOptions({ sbatch: withGpu(sbatch, hasGpus), arraySize }, notifier);
}

function writeAssignment<Data>(shard: Shard, work: Work<Data>[], run: ActiveRun<Data>, specs?: SpecsPart): void {
  const plan = { ...run.plan, work, settings: {}, inputs: undefined, specs: undefined, extra: undefined };
  const done = work.flatMap(({ id }) => run.history.recordsOf(id));
  const failed = work.flatMap(({ id }) => run.history.toRetry.get(id) ?? []);
  const unprepared = fingerprintUnprepared(plan, run.protocol);
  const { secrets } = concealer();
  shard.assign({ plan, done, failed, builds: run.builds.fingerprints, unprepared, secrets, specs });
}

async function submitArray(
  array: ArrayRecord,
  ledger: Ledger,
  { notifier, signal }: Pick<ActiveRun<unknown>, "notifier" | "signal">,
): Promise<void> {
  const { folder } = ledger;
  const { name, first, size, plain, sbatch } = array;
  const submission: Submission = {
    script: join(folder, "job.sh"),
    title: "the jobs",
    name,
    sbatch,
    log: arrayLog(folder, array),
    args: [folder, String(first), ...selfCommand(), WORKER_FLAG],
    array: plain ? undefined : { size },
  };
  ledger.arrays.push(array);
  ledger.save();
  try {
    const { id, cluster } = await submitJob(submission, notifier, signal);
    Object.assign(array, { id, cluster });
  } catch (error) {
    if (error instanceof Refused) array.ended = true;
    throw error;
  } finally {
    ledger.save();
  }
}

/** Queues some work as arrays that fit the cluster. Each array's shards join `open` as soon as it is queued. */
export async function submitWork<Data>(
  work: readonly Work<Data>[],
  context: { run: ActiveRun<Data>; ledger: Ledger; jobOptions: JobOptions; specs?: SpecsPart; open: Set<Shard> },
): Promise<void> {
  const { run, ledger, jobOptions: { sbatch, shards, arraySize }, specs, open } = context;
  const dealt = dealWork(work, shards);
  const step = Math.max(arraySize, 1);
  const queued: Shard[] = [];
  writeAtomic(join(ledger.folder, "job.sh"), JOB_SCRIPT);
  for (let at = 0; at < dealt.length; at += step) {
    const last = ledger.arrays.at(-1);
    const first = last ? last.first + last.size : 0;
    const size = Math.min(step, dealt.length - at);
    const plain = arraySize === 0 || undefined;
    const array = { name: uniqueJobName(run.plan.tool), first, size, plain, sbatch };
    const members = shardsOf(ledger, [array]);
    members.forEach((shard, i) => writeAssignment(shard, dealt[at + i]!, run, specs));
    await submitArray(array, ledger, run);
    for (const shard of members) open.add(shard);
    queued.push(...members);
  }
  const why = dealt.length === 1 && shards > 1 ? " All sides and rounds of a case stay on one GPU." : "";
  const what = plural(work.flatMap(casesOf).length, work.some(isUnlisted) ? "benchmark" : "case");
  run.notifier.note(`Submitted ${what} in ${plural(dealt.length, "shard")}: Slurm ${nameArrays(queued)}.${why}`);
}
