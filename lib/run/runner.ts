import { UserError } from "../core/errors.ts";
import type { Measurement } from "../core/measurement.ts";
import { plural } from "../core/text.ts";
import { type RunHeader, slotKey } from "../results/journal.ts";
import { interruptSignal } from "../system/signals.ts";
import { note } from "../system/terminal.ts";
import { type Executor, type Finished, LeftAsAsked, type Work } from "./executor.ts";
import { executeLocally } from "./local.ts";
import { begin, claim, type Claimed, type Output } from "./output.ts";
import type { Launch, Plan, Protocol, Task } from "./plan.ts";
import { describeFailure, Progress } from "./progress.ts";
import { findResumable, settingsOf } from "./resume.ts";
import { type Slot, Slots } from "./slots.ts";
import { Store } from "./store.ts";

export interface RunOptions<Data> {
  protocol: Protocol<Data>;
  /** Between them they must hold every side of the plan. */
  outputs: readonly Output[];
  /** Continue the outputs' last run. */
  resume?: boolean;
  /** When resuming, run failed processes again too. */
  retryFailed?: boolean;
  /** Default: this machine. */
  executor?: Executor;
  /** Tasks that were done elsewhere, and are no part of this run. */
  skip?(task: Task<Data>): boolean;
  /** Called with the outputs locked and still as they were found. It may refuse, or add to what they hold. */
  prepare?(claimed: readonly Claimed[]): Promise<readonly Claimed[]>;
  /** Called once the outputs are ready, before the first job. */
  onReady?(): void;
  onStart?(task: Task<Data>, launch: Launch): void;
  /** Called once the result is stored. */
  onFinish?(finished: Finished<Data>): void;
}

export interface RunResult {
  id: string;
  /** Every measurement of the run, also those from before it was resumed. */
  measurements: readonly Measurement[];
}

/** Sorts by time, and differs between runs that start together. */
function newRunId(startedAt: string): string {
  return `${startedAt.replace(/[-:.Z]/g, "")}-${crypto.randomUUID().slice(0, 6)}`;
}

function openStores<Data>(
  plan: Plan<Data>,
  claimed: readonly Claimed[],
  resume: boolean,
): { id: string; stores: Store[]; found: Measurement[] } {
  const settings = settingsOf(plan, claimed.flatMap(({ output }) => output.sides));
  const earlier = resume ? findResumable(claimed, settings) : undefined;
  if (resume && !earlier) note("There is no earlier run to resume, so this one starts from the beginning.");
  const { tool, unit = "ms", higherIsBetter, extra } = plan;
  const startedAt = earlier?.startedAt ?? new Date().toISOString();
  const id = earlier?.id ?? newRunId(startedAt);
  const ids = new Set(plan.cases.map((item) => item.id));
  const allSides = plan.cases.flatMap(({ jobs }) => jobs.flatMap((job) => job.sides));
  const found = claimed.map((item) => item.earlier.measurements.filter(({ run }) => run === id));
  const stores = claimed.map((item, i) => {
    const { sides } = item.output;
    const planned = plan.rounds * allSides.filter((side) => sides.includes(side)).length;
    const header: RunHeader = { id, tool, startedAt, sides, planned, unit, higherIsBetter, settings, extra };
    return new Store(item.output, begin(item, header, ids), found[i]!);
  });
  return { id, stores, found: found.flat() };
}

/** Calls `action` on every item, even after an error, and then throws the first error. */
function tryEach<T>(items: readonly T[], action: (item: T) => void): void {
  const errors: unknown[] = [];
  for (const item of items) {
    try {
      action(item);
    } catch (error) {
      errors.push(error);
    }
  }
  if (errors.length > 0) throw errors[0];
}

async function runClaimed<Data>(
  plan: Plan<Data>,
  options: RunOptions<Data>,
  claimed: readonly Claimed[],
): Promise<RunResult> {
  const signal = interruptSignal();
  const { id, stores, found } = openStores(plan, claimed, options.resume ?? false);
  const storeOf = new Map(stores.flatMap((store) => store.output.sides.map((side) => [side, store])));
  const stands = ({ unfinished, status }: Measurement): boolean =>
    !unfinished && !(options.retryFailed && status === "failed");
  const latest = new Slots(found);
  const outdated = new Set(found.filter((measurement) => !stands(measurement)));
  let devices: ReadonlyMap<string, string | undefined> | undefined;
  function isFilled(slot: Slot): boolean {
    const measurement = latest.get(slot);
    return measurement !== undefined && !outdated.has(measurement);
  }
  const isDone = (task: Task<Data>): boolean =>
    task.job.sides.every((side) => isFilled({ case: task.case.id, side, round: task.round })) ||
    (options.skip?.(task) ?? false);

  let total = 0;
  let done = 0;
  for (let round = 0; round < plan.rounds; round++) {
    for (const item of plan.cases) {
      total += item.jobs.length;
      for (const job of item.jobs) if (isDone({ case: item, job, round })) done++;
    }
  }
  if (done > 0) note(`Resuming: ${done} of ${plural(total, "process", "processes")} had finished.`);
  options.onReady?.();
  const progress = new Progress(total, done);
  const told = new Set<string>();

  function record(finished: Finished<Data>): void {
    const measurements = finished.measurements.filter((measurement) => !isFilled(measurement))
      .map((measurement) => storeOf.get(measurement.side)!.withLog(measurement, finished));
    if (measurements.length === 0) return;
    const failed = measurements.find(({ status }) => status === "failed");
    progress.advance(failed !== undefined);
    tryEach(measurements, (measurement) => {
      latest.set(measurement);
      storeOf.get(measurement.side)!.add(measurement);
    });
    options.onFinish?.({ ...finished, measurements });
    // The executor that lost a batch of processes tells of them in one line.
    if (!failed || failed.unfinished) return;
    // The same failure in a later round is only counted.
    const kind = `${failed.cause} ${slotKey({ ...failed, round: 0 })}`;
    if (told.has(kind)) return;
    told.add(kind);
    const log = storeOf.get(failed.side)!.logOf(failed);
    note(describeFailure(failed, { sides: storeOf.size, rounds: plan.rounds, log }));
  }

  const work: Work<Data> = {
    plan,
    protocol: options.protocol,
    run: id,
    signal,
    isDone,
    record,
    deviceOf: (caseId) => (devices ??= new Map(found.map(({ case: id, device }) => [id, device]))).get(caseId),
    started: (task, launch) => options.onStart?.(task, launch),
    report: (status, queued) => progress.report(status, queued),
  };
  let stopped: { error: unknown } | undefined;
  await (options.executor ?? executeLocally)(work).catch((error: unknown) => stopped = { error });
  const summary = progress.finish();
  try {
    tryEach(stores, (store) => store.close(stopped ? undefined : id));
  } catch (error) {
    if (!stopped || stopped.error instanceof LeftAsAsked) stopped = { error };
  }
  if (stopped?.error instanceof LeftAsAsked) throw stopped.error;
  note(
    stopped
      ? `Stopped with ${summary}. Their results are saved: run the same command with --resume to go on.`
      : summary,
  );
  if (stopped) throw stopped.error;
  return { id, measurements: latest.items };
}

/**
 * Runs a plan and stores each result as it comes. A job's failure is a result. What stops the run itself, such as Ctrl-C
 * or a full disk, is thrown once everything finished has been saved.
 */
export async function runPlan<Data>(plan: Plan<Data>, options: RunOptions<Data>): Promise<RunResult> {
  if (plan.cases.length === 0) throw new UserError("There is nothing to run. Check the selection.");
  const claimed: Claimed[] = [];
  try {
    for (const output of options.outputs) claimed.push(await claim(output));
    return await runClaimed(plan, options, await options.prepare?.(claimed) ?? claimed);
  } finally {
    for (const { lock } of claimed) lock.release();
  }
}
