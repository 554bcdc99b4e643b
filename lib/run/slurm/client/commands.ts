import { distinct } from "../../../core/collections.ts";
import { UserError } from "../../../core/errors.ts";
import type { Notifier } from "../../../core/notifier.ts";
import type { ProcessResult } from "../../../core/process_result.ts";
import { printable, shorten, splitLines } from "../../../core/text.ts";
import { runProcess } from "../../../system/process.ts";
import { findProgram } from "../../../system/programs.ts";
import { UnreadableAnswer } from "../../../system/tools.ts";

// sbatch blocks for minutes while the queue is full.
const DEADLINE_MS = 60_000;

/** Matches the variables that hide GPUs from a program. */
export const GPU_MASK = /^((CUDA|HIP|ROCR)_VISIBLE_DEVICES|GPU_DEVICE_ORDINAL|ZE_AFFINITY_MASK)$/;

const DROPPED_VARIABLES = [
  // These filter or reshape the answers.
  /^(SQUEUE|SCANCEL|SACCT|SINFO)_/,
  // These would turn a submission into something else.
  /^SBATCH_(WAIT|ARRAY_INX)$/,
  // The masks name our GPUs, not the job's, and Slurm passes HIP's on untouched.
  GPU_MASK,
  // Where we run in a job ourselves, these describe that job.
  /^SLURM_(ARRAY_.*|(JOB|STEP)_GPUS|RESTART_COUNT)$/,
];

/** Fails unless Slurm's commands are installed. It asks the controller nothing. */
export function requireSlurm(commands: readonly string[] = ["sbatch", "squeue", "scancel"]): void {
  const absent = commands.find((name) => !findProgram(name));
  if (absent) {
    throw new UserError(`Cannot use Slurm: ${absent} is not on the PATH. Run this on a cluster's login node.`);
  }
}

/** Runs one of Slurm's commands, without the variables that would mislead it or its job. */
export function runSlurm(
  argv: readonly string[],
  options: { cwd?: string; signal?: AbortSignal } = {},
): Promise<ProcessResult> {
  const dropped = Object.keys(Deno.env.toObject()).filter((name) => DROPPED_VARIABLES.some((form) => form.test(name)));
  const env = Object.fromEntries(dropped.map((name) => [name, undefined]));
  return runProcess(argv, { ...options, env, timeoutMs: DEADLINE_MS });
}

export function clusterFlag(cluster: string | undefined): string[] {
  return cluster === undefined ? [] : [`--clusters=${cluster}`];
}

/** Why a command failed, on one line, without a site's banners where the errors can be told from them. */
export function complaintOf({ stderr, timedOut, code }: ProcessResult): string {
  const lines = splitLines(stderr).map((line) => line.trim()).filter(Boolean);
  const errors = lines.filter((line) => /error|failure|unrecognized|invalid/i.test(line));
  const said = (errors.length > 0 ? errors : lines).slice(-4)
    .map((line) => line.replace(/^s[a-z]+: (error: )?|\.$/g, ""));
  if (timedOut) said.push(`no answer in ${DEADLINE_MS / 1000} s`);
  return printable(shorten(distinct(said).join("; "), 400)) || `exit status ${code}`;
}

/** What a cluster's configuration means for submitting many jobs. */
export interface ClusterFacts {
  /** The most tasks in one array; 0 where arrays are turned off. */
  arraySize: number;
  /** The most jobs that the controller holds, of all users together. */
  jobCount: number;
  /** Whether jobs can ask for GPUs. */
  hasGpus: boolean;
}

/** Reads the output of `scontrol show config`. Slurm's defaults stand in for what it lacks. */
export function parseClusterFacts(text: string): ClusterFacts {
  const setting = (name: string): string | undefined => new RegExp(`^${name} *= *(.*)$`, "m").exec(text)?.[1];
  const count = (value: string | undefined, fallback: number): number => {
    if (value === undefined) return fallback;
    if (/^\d+\s*$/.test(value)) return Number(value);
    throw new UnreadableAnswer("scontrol", value);
  };
  const taskCap = /\bmax_array_tasks=(\d+)/.exec(setting("SchedulerParameters") ?? "")?.[1];
  return {
    arraySize: Math.min(count(setting("MaxArraySize"), 1001), count(taskCap, Infinity)),
    jobCount: count(setting("MaxJobCount"), 10_000),
    hasGpus: (setting("GresTypes") ?? "gpu").split(",").includes("gpu"),
  };
}

/** Where scontrol is absent or fails, Slurm's defaults stand in, and sbatch will refuse what does not fit. */
export async function readClusterFacts(
  cluster: string | undefined,
  notifier: Notifier,
  signal?: AbortSignal,
): Promise<ClusterFacts> {
  const result = await runSlurm(["scontrol", ...clusterFlag(cluster), "show", "config"], { signal });
  if (result.code !== 0) {
    notifier.warn(
      `scontrol did not tell the cluster's limits (${complaintOf(result)}), so Slurm's defaults are assumed.`,
    );
    return parseClusterFacts("");
  }
  if (!/^\w+ *= /m.test(result.stdout)) throw new UnreadableAnswer("scontrol", result.stdout);
  return parseClusterFacts(result.stdout);
}

/** Whether every partition is up and every node can take jobs. It is false if sinfo does not say so. */
export async function isAllInService(cluster: string | undefined, signal?: AbortSignal): Promise<boolean> {
  const { code, stdout } = await runSlurm(["sinfo", ...clusterFlag(cluster), "--noheader", "--format=%a %t"], {
    signal,
  });
  const lines = splitLines(stdout).filter((line) => !line.startsWith("CLUSTER: "));
  return code === 0 && lines.length > 0 && lines.every((line) => /^up (idle|mix|alloc|comp)$/.test(line));
}
