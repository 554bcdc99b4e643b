import type { Arguments, Values } from "../cli/command.ts";
import { UserError } from "../core/errors.ts";
import type { Plan } from "../run/plan.ts";
import type { RunOptions, RunResult } from "../run/runner.ts";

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
} as const satisfies Arguments;

export type RunFlags = Values<typeof RUN_ARGUMENTS>;

/** A plan without what the shared flags decide. `devices` applies where `--gpus` is not given. */
export type PlanDraft<Data> = Omit<Plan<Data>, "rounds" | "seed" | "timeoutMs" | "devices"> & {
  devices?: readonly string[];
};

/** Runs a plan as the shared flags ask. */
export async function runAsAsked<Data>(
  draft: PlanDraft<Data>,
  flags: RunFlags,
  options: Omit<RunOptions<Data>, "resume" | "retryFailed" | "executor">,
): Promise<RunResult> {
  const { rounds, seed, timeout, gpus, resume, retryFailed } = flags;
  if (retryFailed && !resume) throw new UserError("--retry-failed needs --resume.", { exitCode: 2 });
  const [{ runPlan }, { selectGpus }] = await Promise.all([import("../run/runner.ts"), import("../system/gpus.ts")]);
  const selected = gpus === undefined ? [] : await selectGpus(gpus);
  const devices = selected.length > 0 ? selected : draft.devices ?? [];
  return await runPlan({ ...draft, rounds, seed, timeoutMs: timeout * 1000, devices }, {
    ...options,
    resume,
    retryFailed,
  });
}
