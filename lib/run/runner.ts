import { UserError } from "../core/errors.ts";
import type { Notifier } from "../core/notifier.ts";
import { sum } from "../core/numbers.ts";
import { hasFailed, onSides, type ProcessRecord } from "../core/process_record.ts";
import { plural } from "../core/text.ts";
import type { ProcessJournal } from "../results/journal/journal.ts";
import type { RunHeader } from "../results/journal/lines.ts";
import { concealer } from "../system/secrets.ts";
import { interruptSignal } from "../system/signals.ts";
import { concealInherited, hashRunVariables } from "../system/variables.ts";
import { Builds, RebuiltError } from "./builds.ts";
import { type ActiveRun, type Executor, type FinishedProcess, LeftAsAsked } from "./executor.ts";
import { finishedRecords, History } from "./history.ts";
import { executeLocally } from "./local.ts";
import { begin, claim, type Claimed, type Output } from "./output.ts";
import { casesOf, isUnlisted, mostRounds, type Plan, type Task } from "./plan.ts";
import { FailureNotes, Forecast, Progress } from "./progress.ts";
import { type Launch, type Protocol, UnreadError } from "./protocol.ts";
import { checkRepeat, checkVariables, findResumable, type Identity, identityOf } from "./resume.ts";
import { hasTasks, knownTasks } from "./schedule.ts";
import { Store } from "./store.ts";

export interface RunOptions<Data> {
  protocol: Protocol<Data>;
  notifier: Notifier;
  /** Between them they must hold every side of the plan. */
  outputs: readonly Output[];
  /** The script's name and arguments, so that reports can say how to go on. */
  command?: readonly string[];
  /** Continue the outputs' last run. */
  resume?: boolean;
  /** Start afresh, but refuse other arguments than those of the outputs' last run. */
  isRepeat?: boolean;
  /** When resuming, run failed processes again too. */
  retryFailed?: boolean;
  /** Default: this machine. */
  executor?: Executor;
  /** Processes that ran elsewhere. The schedule counts them, but they are not stored here. */
  doneElsewhere?: readonly ProcessRecord[];
  /** Processes that failed elsewhere, and are to be run again here. */
  failedElsewhere?: readonly ProcessRecord[];
  /** Called with the outputs locked and still as they were found. It may refuse, or add to what they hold. */
  prepare?(claimed: readonly Claimed[], identity: Identity): Promise<readonly Claimed[]>;
  /** Called once the outputs are ready, before the first job. */
  onReady?(): void;
  onStart?(task: Task<Data>, launch: Launch): void;
  /** Called once the process is stored. */
  onFinish?(finished: FinishedProcess): void;
}

/** What one output holds of a run, also from before it was resumed. */
export interface StoredRun {
  output: Output;
  journal: ProcessJournal;
}

/** Sorts by time, and differs between runs that start together. */
function newRunId(startedAt: string): string {
  return `${startedAt.replace(/[-:.Z]/g, "")}-${crypto.randomUUID().slice(0, 6)}`;
}

/** How many results some sides will have, or 0 where only running can tell. */
function countPlanned({ work: all, rounds }: Plan<unknown>, sides: readonly string[]): number {
  if (rounds.kind !== "fixed" || all.some(isUnlisted)) return 0;
  let inRound = 0;
  for (const work of all) {
    for (const job of work.jobs) {
      inRound += job.sides.filter((side) => sides.includes(side)).length * casesOf(work).length;
    }
  }
  return rounds.count * inRound;
}

function openStores<Data>(
  plan: Plan<Data>,
  claimed: readonly Claimed[],
  { identity, earlier, resume, command, notifier }: RunOptions<Data> & { identity: Identity; earlier?: RunHeader },
): { id: string; stores: Store[] } {
  if (resume && !earlier) notifier.note("There is no earlier run to resume, so this one starts from the beginning.");
  const startedAt = earlier?.startedAt ?? new Date().toISOString();
  const id = earlier?.id ?? newRunId(startedAt);
  const { tool, unit = "ms", higherIsBetter, rounds, specs, extra } = plan;
  // The checkout may have moved on since the run began.
  const { commits } = earlier ?? plan;
  const variables = earlier?.variables ?? hashRunVariables();
  // They tell which earlier results are replaced, so an empty output and a resumed run need none.
  const replaces = !earlier && claimed.some((item) => item.earlier.processes.length > 0);
  const ids = new Set(replaces ? plan.work.flatMap(casesOf).map((item) => item.id) : []);
  const stores = claimed.map((item) => {
    const { sides } = item.output;
    const facts = { id, tool, startedAt, sides, planned: countPlanned(plan, sides), unit, higherIsBetter };
    const header: RunHeader = {
      ...facts,
      ...identity,
      rounds,
      specs,
      commits,
      variables,
      ...concealer().json({ command, extra }),
    };
    return new Store(item, begin(item, header, ids));
  });
  return { id, stores };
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

function startProgress(plan: Plan<unknown>, history: History, doneBefore: number, notifier: Notifier): Progress {
  if (plan.rounds.kind !== "fixed") {
    if (doneBefore > 0) notifier.note(`Resuming: ${plural(doneBefore, "process", "processes")} had finished.`);
    return new Progress(new Forecast(plan, history), doneBefore, notifier);
  }
  const total = plan.rounds.count * sum(plan.work.map(({ jobs }) => jobs.length));
  if (doneBefore === 0) return new Progress(total, 0, notifier);
  const done = total - sum(plan.work.map((work) => knownTasks(plan, work, history.of(work.id)).length));
  if (done > 0) notifier.note(`Resuming: ${done} of ${plural(total, "process", "processes")} had finished.`);
  return new Progress(total, done, notifier);
}

/** Closes the stores whatever became of the work, says where things stand, and throws what stopped the run. */
function finish(
  stores: readonly Store[],
  summary: string,
  stop: { error: unknown } | undefined,
  notifier: Notifier,
): void {
  let stopped = stop;
  try {
    tryEach(stores, (store) => store.close(stop === undefined));
  } catch (error) {
    if (!stopped || stopped.error instanceof LeftAsAsked) stopped = { error };
  }
  if (!stopped) return notifier.note(summary);
  if (stopped.error instanceof LeftAsAsked) throw stopped.error;
  const advice = stopped.error instanceof RebuiltError || stopped.error instanceof UnreadError
    ? ""
    : ": run the same command with --resume to go on";
  notifier.note(`Stopped with ${summary}. Their results are saved${advice}.`);
  throw stopped.error;
}

async function runClaimed<Data>(
  plan: Plan<Data>,
  options: RunOptions<Data>,
  { claimed, builds, identity }: { claimed: readonly Claimed[]; builds: Builds; identity: Identity },
): Promise<StoredRun[]> {
  const { protocol, notifier, retryFailed = false, doneElsewhere = [], executor = executeLocally } = options;
  const signal = interruptSignal();
  const earlier = options.resume ? findResumable(claimed, identity) : undefined;
  const stored = claimed.flatMap((item) => item.earlier.processes.filter(({ run }) => run === earlier?.id));
  const done = [...doneElsewhere, ...finishedRecords(stored, retryFailed)];
  const history = new History(done, retryFailed ? stored.filter(hasFailed) : options.failedElsewhere);
  // Slurm's executor checks for itself, and its workers have the variables that it had.
  if (earlier && !options.executor && plan.work.some((work) => hasTasks(plan, work, history))) {
    checkVariables(earlier, notifier);
  }
  const { id, stores } = openStores(plan, claimed, { ...options, identity, earlier });
  const progress = startProgress(plan, history, done.length, notifier);
  const failures = new FailureNotes({ sides: plan.sides.length, hasRounds: mostRounds(plan.rounds) > 1 }, notifier);

  function record(finished: FinishedProcess): void {
    const { record, process } = finished;
    const failed = hasFailed(record);
    history.add(record);
    progress.advance(record.work, failed);
    tryEach(stores, (store) => {
      const part = onSides(record, store.output.sides);
      if (!part) return;
      const log = store.add(part, process);
      if (failed) failures.tell(part, log);
    });
    options.onFinish?.(finished);
  }

  function recordArrived(records: readonly ProcessRecord[]): void {
    for (const arrived of records) {
      if (arrived.unfinished || history.isNews(arrived)) record({ record: arrived });
    }
    tryEach(stores, (store) => store.flush());
  }

  const run: ActiveRun<Data> = {
    id,
    resumed: earlier,
    plan,
    protocol,
    history,
    builds,
    notifier,
    signal,
    record,
    recordArrived,
    started: (task, launch) => options.onStart?.(task, launch),
    report: (status, queued) => progress.report(status, queued),
  };
  let stop: { error: unknown } | undefined;
  try {
    options.onReady?.();
    await executor(run);
  } catch (error) {
    stop = { error };
  }
  finish(stores, progress.finish(), stop, notifier);
  return stores.map(({ output, header, processes }) => ({
    output,
    journal: { runs: [{ ...header, ended: true }], processes },
  }));
}

/**
 * Runs a plan and stores each process as it ends. A job's failure is a result. What stops the run itself, such as Ctrl-C
 * or a full disk, is thrown once everything finished has been saved.
 */
export async function runPlan<Data>(plan: Plan<Data>, options: RunOptions<Data>): Promise<StoredRun[]> {
  if (plan.work.length === 0) throw new UserError("There is nothing to run. Check the selection.");
  concealInherited();
  const builds = Builds.of(plan, options.protocol);
  const identity = identityOf(plan, builds.fingerprints);
  const found: Claimed[] = [];
  try {
    for (const output of options.outputs) found.push(await claim(output, options.notifier));
    if (options.isRepeat) checkRepeat(found, identity);
    const claimed = await options.prepare?.(found, identity) ?? found;
    return await runClaimed(plan, options, { claimed, builds, identity });
  } finally {
    for (const { lock } of found) lock.release();
  }
}
