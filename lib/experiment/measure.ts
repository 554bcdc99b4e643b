import { stoppingRuleOf } from "../compare/stopping.ts";
import type { CompareOptions } from "../compare/types.ts";
import type { Measurement } from "../core/measurement.ts";
import { sum } from "../core/numbers.ts";
import type { ProcessRecord } from "../core/process_record.ts";
import type { ResultSet } from "../core/result_set.ts";
import type { Goal, Rounds } from "../core/stopping_rule.ts";
import { measurementsOf } from "../results/journal/journal.ts";
import { setsOfJournal } from "../results/journal/sets.ts";
import { journalPath } from "../run/output.ts";
import { casesOf, type Plan } from "../run/plan.ts";
import { type RunOptions, runPlan, type StoredRun } from "../run/runner.ts";
import { hasLink } from "../run/slurm/link.ts";
import { selectGpus } from "../system/gpus.ts";
import { invocation } from "../system/invocation.ts";
import type { SpecsPart } from "../system/specs.ts";
import { checkRunSettings, maxTimeMsOf, RUN_DEFAULTS, type RunSettings } from "./run_settings.ts";

/** A plan without what the settings and the outputs decide. `devices` applies where `--gpus` is not given. */
export type PlanDraft<Data> = Omit<Plan<Data>, "sides" | "rounds" | "seed" | "timeoutMs" | "devices"> & {
  devices?: readonly string[];
  /** What `--rounds auto` must settle. Default: each side's change against the reference. */
  goal?: Goal;
};

export interface MeasureOptions<Data>
  extends Omit<RunOptions<Data>, "resume" | "retryFailed" | "executor" | "prepare" | "doneElsewhere"> {
  /** Give it where each output has a `specs.txt`. Under Slurm that file then describes the nodes, not this machine. */
  specs?: SpecsPart;
  /** The significance and the threshold, by which `--rounds auto` knows that a case is settled. */
  compare?: CompareOptions;
}

/** What a run has measured, also before it was resumed. */
export interface Measured {
  processes: readonly ProcessRecord[];
  /** One for each side, the reference first. They are what `compare` makes of the same journals. */
  sets(): ResultSet[];
  /** A flat list of the results that stand. */
  measurements(): Measurement[];
}

function roundsOf(draft: PlanDraft<unknown>, settings: RunSettings, compare: CompareOptions): Rounds {
  const { rounds, maxRounds = RUN_DEFAULTS.maxRounds } = settings;
  if (rounds !== "auto") return { kind: "fixed", count: rounds };
  const inWork = draft.work.map((work) => {
    const candidates = work.jobs.flatMap(({ sides }) => sides).length - 1;
    // In a ranking, any pair may turn out to be the leader and its rival.
    const pairs = draft.goal === "ranking" ? candidates * (candidates + 1) / 2 : candidates;
    return casesOf(work).length * Math.max(1, pairs);
  });
  const stopping = stoppingRuleOf(compare);
  return {
    kind: "auto",
    stopping,
    goal: draft.goal,
    comparisons: sum(inWork),
    maxRounds,
    maxTimeMs: maxTimeMsOf(settings),
  };
}

/**
 * Refuses a new run whose outputs are in use by Slurm jobs, or whose options Slurm would refuse. Call it before a build
 * that precedes {@link measure}. `prefixes` are those of the outputs.
 */
export async function checkCluster(settings: RunSettings, prefixes: readonly string[]): Promise<void> {
  if (settings.resume || settings.cancel) return;
  const outputs = prefixes.map((prefix) => ({ prefix, sides: [] }));
  if (outputs.some(hasLink)) await (await import("../run/slurm/takeover.ts")).checkIdle(outputs);
  if (settings.slurm) await (await import("../run/slurm/submission.ts")).validateOptions(settings.sbatch ?? []);
}

/** Loads the code for Slurm only if an earlier run has left jobs or results in the outputs. */
function runLocally<Data>(plan: Plan<Data>, options: RunOptions<Data>): Promise<StoredRun[]> {
  return runPlan(plan, {
    ...options,
    async prepare(found) {
      if (!options.outputs.some(hasLink)) return found;
      const { takeOver } = await import("../run/slurm/takeover.ts");
      return (await takeOver(found, "other")).claimed;
    },
  });
}

async function runWhereAsked<Data>(
  plan: Plan<Data>,
  settings: RunSettings,
  { specs, ...others }: MeasureOptions<Data>,
): Promise<StoredRun[]> {
  const options = { command: invocation(), ...others, resume: settings.resume, retryFailed: settings.retryFailed };
  if (settings.cancel) return await (await import("../run/slurm/cancel.ts")).cancelRun(plan, options);
  if (!settings.slurm) return await runLocally(plan, options);
  const { shards = RUN_DEFAULTS.shards, sbatch = [], detach = false, slurmGrace = RUN_DEFAULTS.slurmGrace } = settings;
  const { runOnSlurm } = await import("../run/slurm/executor.ts");
  return await runOnSlurm(plan, options, { shards, sbatch, detach, graceMs: slurmGrace * 1000, specs });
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
  checkRunSettings(settings, draft.devices);
  const selected = settings.gpus === undefined ? [] : await selectGpus(settings.gpus);
  const plan: Plan<Data> = {
    ...draft,
    sides: options.outputs.flatMap(({ sides }) => sides),
    rounds: roundsOf(draft, settings, options.compare ?? {}),
    seed: settings.seed,
    waitIdle: settings.waitIdle || undefined,
    timeoutMs: settings.timeout * 1000,
    devices: selected.length > 0 ? selected : draft.devices ?? [],
  };
  const stored = await runWhereAsked(plan, settings, options);
  const processes = stored.flatMap(({ journal }) => journal.processes);
  let measurements: Measurement[] | undefined;
  return {
    processes,
    sets: () => stored.flatMap(({ output, journal }) => setsOfJournal(journal, journalPath(output))),
    measurements: () => measurements ??= measurementsOf(processes),
  };
}
