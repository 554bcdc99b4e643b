import { withCaseRules } from "../compare/case_rules.ts";
import { stoppingRuleOf } from "../compare/stopping.ts";
import type { CompareOptions } from "../compare/types.ts";
import { UserError } from "../core/errors.ts";
import { sum } from "../core/numbers.ts";
import type { ProcessRecord } from "../core/process_record.ts";
import type { ResultSet } from "../core/result_set.ts";
import type { Goal, Rounds } from "../core/stopping_rule.ts";
import { setsOfJournal } from "../results/journal/sets.ts";
import type { Subject } from "../results/subject.ts";
import { hasLink, journalPath } from "../run/output.ts";
import { casesOf, type Plan } from "../run/plan.ts";
import { type RunOptions, runPlan, type StoredRun } from "../run/runner.ts";
import { selectGpus } from "../system/gpus.ts";
import { invocation } from "../system/invocation.ts";
import { describeMachine, type SpecsPart } from "../system/specs.ts";
import { TERMINAL } from "../system/terminal.ts";
import { type RoundsSettings, type RunSettings, SLURM_CHOOSES_GPUS, type Where } from "./run_settings.ts";

/** A plan without what the settings and the outputs decide. `devices` applies where `--gpus` is not given. */
export type PlanDraft<Data> = Omit<Plan<Data>, "sides" | "rounds" | "seed" | "timeoutMs" | "devices" | "specs"> & {
  devices?: readonly string[];
  /** What `--rounds auto` must settle. Default: each side's change against the reference. */
  goal?: Goal;
};

export interface MeasureOptions<Data>
  extends
    Omit<RunOptions<Data>, "resume" | "retryFailed" | "executor" | "prepare" | `${string}Elsewhere` | "notifier"> {
  /** Give it where each output has a `specs.txt`. Under Slurm that file then describes the nodes, not this machine. */
  specs?: SpecsPart;
  /** Keep a description of this machine in the journal, if it is the one that does the work. */
  describesMachine?: boolean;
  /** The significance and the threshold, by which `--rounds auto` knows that a case is settled. */
  compare?: CompareOptions;
  /** Completes the sets, as it does for `compare`. */
  subject?: Subject;
}

/** What a run has measured, also before it was resumed. */
export interface Measured {
  processes: readonly ProcessRecord[];
  /** One for each side, the reference first. They are what `compare` makes of the same journals. */
  sets(): ResultSet[];
}

function roundsOf(draft: PlanDraft<unknown>, rounds: RoundsSettings, compare: CompareOptions): Rounds {
  if (rounds.kind === "fixed") return rounds;
  const inWork = draft.work.map((work) => {
    const candidates = work.jobs.flatMap(({ sides }) => sides).length - 1;
    return casesOf(work).length * Math.max(1, candidates);
  });
  return { ...rounds, stopping: stoppingRuleOf(compare), goal: draft.goal, comparisons: sum(inWork) };
}

/** The GPUs that `--gpus` names, if any. It refuses one that is not there, so call it before a long build too. */
export async function gpusOf(where: Where): Promise<string[]> {
  return where.kind === "local" && where.gpus !== undefined ? await selectGpus(where.gpus) : [];
}

/** The text of `specs.txt`: this machine, with the first GPU that `--gpus` names, or else `device`. */
export async function specsOf(where: Where, part: SpecsPart, device = 0): Promise<string> {
  const [first] = await gpusOf(where);
  return await describeMachine(first === undefined ? device : Number(first), part);
}

/**
 * Refuses a new run whose outputs are in use by Slurm jobs, or whose options Slurm would refuse. Call it before a build
 * that precedes {@link measure}. `prefixes` are those of the outputs.
 */
export async function checkCluster({ action, where }: RunSettings, prefixes: readonly string[]): Promise<void> {
  if (action !== "start") return;
  const outputs = prefixes.map((prefix) => ({ prefix, sides: [] }));
  if (outputs.some(hasLink)) await (await import("../run/slurm/takeover.ts")).checkIdle(outputs);
  if (where.kind === "slurm") {
    await (await import("../run/slurm/submission.ts")).validateOptions(where.sbatch, TERMINAL);
  }
}

/** Loads the code for Slurm only if an earlier run has left jobs or results in the outputs. */
function runLocally<Data>(plan: Plan<Data>, options: RunOptions<Data>): Promise<StoredRun[]> {
  return runPlan(plan, {
    ...options,
    async prepare(found) {
      if (!options.outputs.some(hasLink)) return found;
      const { takeOver } = await import("../run/slurm/takeover.ts");
      return (await takeOver(found, "other", options.notifier)).claimed;
    },
  });
}

async function runWhereAsked<Data>(
  plan: Plan<Data>,
  { action, isRepeat, where }: RunSettings,
  { specs, ...others }: MeasureOptions<Data>,
): Promise<StoredRun[]> {
  const options = {
    command: invocation(),
    ...others,
    notifier: TERMINAL,
    resume: action !== "start",
    isRepeat,
    retryFailed: action === "retry",
  };
  if (action === "cancel") return await (await import("../run/slurm/executor.ts")).cancelRun(plan, options);
  if (where.kind === "local") return await runLocally(plan, options);
  if (plan.devices.some((device) => device !== "0")) throw new UserError(SLURM_CHOOSES_GPUS, { exitCode: 2 });
  return await (await import("../run/slurm/executor.ts")).runOnSlurm(plan, options, { ...where, specs });
}

/**
 * Runs a plan as the settings ask. The first side of the first output is the reference. After `--detach` or `--cancel`
 * there is no result to give, so it throws a `UserError` whose exit status is 0.
 */
export async function measure<Data>(
  draft: PlanDraft<Data>,
  settings: RunSettings,
  options: MeasureOptions<Data>,
): Promise<Measured> {
  const { where, rounds, seed, waitIdle, timeoutMs } = settings;
  const gpus = await gpusOf(where);
  const plan: Plan<Data> = {
    ...draft,
    sides: options.outputs.flatMap(({ sides }) => sides),
    rounds: roundsOf(draft, rounds, options.compare ?? {}),
    caseRules: options.compare?.caseRules,
    seed,
    waitIdle,
    timeoutMs,
    devices: gpus.length > 0 ? gpus : draft.devices ?? [],
    specs: options.describesMachine && where.kind === "local" ? await specsOf(where, "default") : undefined,
  };
  const stored = await runWhereAsked(plan, settings, options);
  const processes = stored.flatMap(({ journal }) => journal.processes);
  const subjects = options.subject ? [options.subject] : [];
  return {
    processes,
    sets: () =>
      withCaseRules(stored.flatMap(({ output, journal }) => setsOfJournal(journal, journalPath(output), subjects))),
  };
}
