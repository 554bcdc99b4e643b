// Measuring any benchmark program, as `versus` and `bisect` do.
import type { CompareOptions } from "../compare/types.ts";
import type { JsonRecord } from "../core/json.ts";
import { countUnfinished, type ResultSet } from "../core/result_set.ts";
import type { Combination } from "../core/sweep/parameters.ts";
import { WALL_TIME } from "../run/command/answer.ts";
import { type CommandJob, figureSettings, type FigureSource } from "../run/command/job.ts";
import { type CommandSide, matchesNoCase, planCommands } from "../run/command/plan.ts";
import type { FinishedProcess } from "../run/executor.ts";
import type { Work } from "../run/plan.ts";
import { protocolOfCommands } from "../run/profile/protocol.ts";
import { UNREAD_FIGURES, UnreadError } from "../run/protocol.ts";
import { note } from "../system/terminal.ts";
import { measure, type MeasureOptions, type PlanDraft } from "./measure.ts";
import type { RunSettings } from "./run_settings.ts";

/** How every side is run and read. `--resume` checks all of it but the warm-up. */
export type BenchmarkSettings = {
  /** The values of `--case`. */
  cases: readonly Combination[];
  figures: FigureSource;
  /** A regular expression. Only the cases whose name matches are kept. */
  filter?: string;
  /** Untimed processes of each command, before its first timed one. */
  warmup: number;
};

/** What to measure. Its `settings` are those that the sides were made from. */
export interface CommandPlan extends Omit<PlanDraft<CommandJob>, "work" | "warmup"> {
  sides: readonly CommandSide[];
  benchmark: BenchmarkSettings;
  /** The ids of the cases that are wanted. Default: all. */
  only?: readonly string[];
  extra?: JsonRecord;
}

export interface CommandOptions extends Pick<MeasureOptions<CommandJob>, "specs" | "onFinish"> {
  /** The folder of the journal, with its slash. */
  prefix: string;
  compare?: CompareOptions;
  /** Gives what the journal is to keep of the programs that are about to run. */
  describe?(work: readonly Work<CommandJob>[]): Promise<JsonRecord | undefined>;
}

/** Gives a listener that says, once for each, which format the figures are read from. */
export function tellFormats(): (finished: FinishedProcess) => void {
  const told = new Set<string>();
  return ({ record: { format, work, results } }) => {
    if (format === undefined || told.has(format)) return;
    // The wall time is dropped where the program should have printed cases.
    if (format === WALL_TIME && !results.some((result) => result.case === work)) return;
    told.add(format);
    note(format === WALL_TIME ? "The figure is each process's wall time." : `Reading the figures from ${format}.`);
  };
}

/** Ends the run at its first process with figures that nothing reads, before more GPU time is spent on a guess. */
export function refuseUnread({ record: { results, round } }: FinishedProcess): void {
  const unread = round === 0 ? results.find(({ cause }) => cause === UNREAD_FIGURES) : undefined;
  if (!unread) return;
  throw new UnreadError(
    `The output of ${unread.side} is in no known format, but ${unread.detail}\nTo time the whole process instead, add --format wall`,
  );
}

/** Times the sides in interleaved rounds, and gives a set for each. */
export async function measureCommands(
  { sides, benchmark, only, ...draft }: CommandPlan,
  run: RunSettings,
  { prefix, onFinish = tellFormats(), describe, ...options }: CommandOptions,
): Promise<ResultSet[]> {
  const { cases, figures, warmup, ...others } = benchmark;
  const work = planCommands(sides, { cases, figures, only, ...others });
  // A run that narrows the cases follows one that has said this.
  if (run.where.kind === "local" && /^all$|,/.test(run.where.gpus ?? "") && work.length === 1 && !only) {
    note("All sides and rounds of a benchmark stay on one GPU. With --case, each value can have its own.");
  }
  const settings = { ...draft.settings, ...figureSettings(figures), ...others };
  const described = await describe?.(work);
  const extra = described ? { ...draft.extra, ...described } : draft.extra;
  const jobs = work.flatMap(({ jobs }) => jobs.map(({ data }) => data));
  const measured = await measure({ ...draft, work, warmup, settings, extra }, run, {
    ...options,
    protocol: protocolOfCommands(jobs),
    outputs: [{ prefix, sides: sides.map(({ name }) => name), holdsOneRun: true }],
    describesMachine: true,
    onFinish(finished) {
      onFinish(finished);
      if (!only) refuseUnread(finished);
    },
  });
  const sets = measured.sets();
  const isEmpty = sets.every((set) => set.cases.length === 0) && countUnfinished(sets) === 0;
  if (isEmpty && benchmark.filter !== undefined) throw matchesNoCase(benchmark.filter);
  return sets;
}
