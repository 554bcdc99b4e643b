import type { Arguments, Values } from "../cli/command.ts";
import { UserError } from "../core/errors.ts";
import type { Plan } from "../run/plan.ts";
import type { RunOptions, RunResult } from "../run/runner.ts";
import type { SpecsPart } from "../system/specs.ts";

const DEFAULT_SHARDS = 4;
const DEFAULT_GRACE_SECONDS = 90;

const SLURM_ARGUMENTS = {
  slurm: { flags: ["--slurm"], type: "switch", help: "run as Slurm jobs, each on one GPU, and wait for them" },
  shards: {
    flags: ["--shards"],
    type: "integer",
    min: 1,
    metavar: "N",
    help: `with --slurm, the most jobs to split the cases over [${DEFAULT_SHARDS}]`,
  },
  sbatch: {
    flags: ["--sbatch"],
    type: "text",
    many: "repeat",
    metavar: "ARG",
    help: "an option for sbatch, as in --sbatch=--time=30; may be repeated",
  },
  detach: { flags: ["--detach"], type: "switch", help: "with --slurm, submit and leave; come back with --resume" },
  cancel: { flags: ["--cancel"], type: "switch", help: "cancel the output's Slurm jobs, and keep what they finished" },
  slurmGrace: {
    flags: ["--slurm-grace"],
    type: "number",
    min: 0,
    metavar: "SECONDS",
    help: `how long to wait for the files of a job that has ended [${DEFAULT_GRACE_SECONDS}]`,
  },
} as const satisfies Arguments;

/** The flags of every command that uses the runner. */
export const RUN_ARGUMENTS = {
  rounds: {
    flags: ["--rounds"],
    type: "integer",
    min: 1,
    max: 10_000,
    default: 1,
    metavar: "N",
    help: "processes for each case and side, interleaved; 10 give a verdict that can be trusted",
  },
  timeout: {
    flags: ["-T", "--timeout"],
    type: "number",
    min: 0,
    default: 600,
    metavar: "SECONDS",
    help: "time limit for each process; 0 means none",
  },
  gpus: {
    flags: ["--gpus"],
    type: "text",
    metavar: "LIST",
    help: "run cases on several GPUs at once: all, or numbers such as 0,1",
  },
  seed: {
    flags: ["--seed"],
    type: "integer",
    default: 1,
    metavar: "N",
    help: "seed of the order in which a case's sides run",
  },
  resume: { flags: ["--resume"], type: "switch", help: "continue the output's last run, with the same arguments" },
  retryFailed: { flags: ["--retry-failed"], type: "switch", help: "with --resume, run failed processes again too" },
  ...SLURM_ARGUMENTS,
} as const satisfies Arguments;

type SlurmFlags = Values<typeof SLURM_ARGUMENTS>;

export type RunFlags = Omit<Values<typeof RUN_ARGUMENTS>, keyof SlurmFlags> & Partial<SlurmFlags>;

/** A plan without what the shared flags decide. `devices` applies where `--gpus` is not given. */
export type PlanDraft<Data> = Omit<Plan<Data>, "rounds" | "seed" | "timeoutMs" | "devices"> & {
  devices?: readonly string[];
};

export interface AskedOptions<Data>
  extends Omit<RunOptions<Data>, "resume" | "retryFailed" | "executor" | "prepare" | "skip"> {
  /** Give it where each output has a `specs.txt`. Under Slurm that file then describes the nodes, not this machine. */
  specs?: SpecsPart;
}

// The runner sets these, or they would keep sbatch from queueing a job and saying so.
const OWN_SBATCH_OPTIONS =
  /^(--(array|output|error|job-name|chdir|open-mode|wait|wrap|quiet|test-only|help|usage|version)(=|$)|-[aoeJDWQhV])/;

/** What is wrong with the flags, if anything. */
function findMistake(flags: RunFlags, devices: readonly string[] = []): string | undefined {
  const { slurm, sbatch = [] } = flags;
  if (flags.retryFailed && !flags.resume) return "--retry-failed needs --resume.";
  if (flags.cancel) return undefined;
  if (!slurm) {
    const given = (["shards", "sbatch", "detach", "slurmGrace"] as const).find((name) =>
      name === "sbatch" ? sbatch.length > 0 : flags[name] !== undefined && flags[name] !== false
    );
    return given && `${SLURM_ARGUMENTS[given].flags[0]} needs --slurm.`;
  }
  if (flags.gpus !== undefined || devices.some((device) => device !== "0")) {
    return "With --slurm, Slurm chooses each job's GPU. Choose none, and say with --shards how many to use.";
  }
  const own = sbatch.find((word) => OWN_SBATCH_OPTIONS.test(word));
  if (own !== undefined) return `--sbatch=${own}: the runner decides that itself. Leave it out.`;
  // sbatch would take a bare word for the job file.
  const bare = sbatch.find((word, i) => !/^--?\w/.test(word) && !/^(-\w|--[\w-]+)$/.test(sbatch[i - 1] ?? ""));
  return bare === undefined ? undefined : `--sbatch=${bare}: that is no option. Write it as in --sbatch=--time=30.`;
}

/** Refuses flags that contradict each other. Call it before any long work that precedes {@link runAsAsked}. */
export function checkRunFlags(flags: RunFlags, devices?: readonly string[]): void {
  const mistake = findMistake(flags, devices);
  if (mistake) throw new UserError(mistake, { exitCode: 2 });
}

/**
 * Refuses a new run whose outputs are in use by Slurm jobs, or whose options Slurm would refuse. Call it before a build
 * that precedes {@link runAsAsked}. `prefixes` are those of the outputs.
 */
export async function checkCluster(flags: RunFlags, prefixes: readonly string[]): Promise<void> {
  if (flags.resume || flags.cancel) return;
  const { hasLink } = await import("../run/slurm/link.ts");
  const outputs = prefixes.map((prefix) => ({ prefix, sides: [] }));
  if (outputs.some(hasLink)) await (await import("../run/slurm/takeover.ts")).checkIdle(outputs);
  if (flags.slurm) await (await import("../run/slurm/submission.ts")).validateOptions(flags.sbatch ?? []);
}

/** Loads the code for Slurm only if an earlier run has left jobs or results in the outputs. */
async function runLocally<Data>(plan: Plan<Data>, options: RunOptions<Data>): Promise<RunResult> {
  const [{ runPlan }, { hasLink }] = await Promise.all([import("../run/runner.ts"), import("../run/slurm/link.ts")]);
  return await runPlan(plan, {
    ...options,
    async prepare(found) {
      if (!options.outputs.some(hasLink)) return found;
      return (await (await import("../run/slurm/takeover.ts")).takeOver(found, "other")).claimed;
    },
  });
}

/**
 * Runs a plan as the shared flags ask. After `--detach` or `--cancel` there is no result to give, so it throws a
 * `UserError` whose exit status is 0.
 */
export async function runAsAsked<Data>(
  draft: PlanDraft<Data>,
  flags: RunFlags,
  { specs, ...others }: AskedOptions<Data>,
): Promise<RunResult> {
  const { rounds, seed, timeout, gpus, resume, retryFailed } = flags;
  checkRunFlags(flags, draft.devices);
  const selected = gpus === undefined ? [] : await (await import("../system/gpus.ts")).selectGpus(gpus);
  const devices = selected.length > 0 ? selected : draft.devices ?? [];
  const plan = { ...draft, rounds, seed, timeoutMs: timeout * 1000, devices };
  const options = { ...others, resume, retryFailed };
  if (flags.cancel) return await (await import("../run/slurm/cancel.ts")).cancelRun(plan, options);
  if (!flags.slurm) return await runLocally(plan, options);
  const { shards = DEFAULT_SHARDS, sbatch = [], detach = false, slurmGrace = DEFAULT_GRACE_SECONDS } = flags;
  const { runOnSlurm } = await import("../run/slurm/executor.ts");
  return await runOnSlurm(plan, options, { shards, sbatch, detach, graceMs: slurmGrace * 1000, specs });
}
