import { distinct } from "../../../core/collections.ts";
import { UserError } from "../../../core/errors.ts";
import type { ProcessResult } from "../../../core/process_result.ts";
import { printable, shorten, splitLines } from "../../../core/text.ts";
import { runProcess } from "../../../system/process.ts";
import { findProgram } from "../../../system/programs.ts";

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
