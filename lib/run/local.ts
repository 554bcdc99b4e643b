import { tmpdir } from "node:os";
import { join } from "node:path";
import type { ProcessRecord } from "../core/process_record.ts";
import { processFailure, type ProcessResult } from "../core/process_result.ts";
import { concealQuotes } from "../results/journal/concealing.ts";
import { attempt } from "../system/file_errors.ts";
import { removeIfPresent } from "../system/files.ts";
import type { GpuReport } from "../system/gpu_monitor.ts";
import { findGpu, identifyGpu } from "../system/gpus.ts";
import { runProcess } from "../system/process.ts";
import { concealer } from "../system/secrets.ts";
import { sleep } from "../system/signals.ts";
import { accountFor, placeInPlan } from "./accounting.ts";
import { drive } from "./drive.ts";
import type { ActiveRun, FinishedProcess } from "./executor.ts";
import { GpuWatch } from "./gpu_watch.ts";
import type { Job, Task } from "./plan.ts";
import type { Answer, Launch, Seat } from "./protocol.ts";
import { RunTools } from "./run_tools.ts";

const KILLED_BY_SIGTERM = 143;

/**
 * A scheduler signals us and the job together, and that end is not the job's own result, even where a wrapper script
 * goes on to exit with 0. This is how long to wait for our own signal; quick jobs are not slowed by it.
 */
function signalLagMs({ code, timedOut, wallMs }: ProcessResult): number {
  if (code === KILLED_BY_SIGTERM && !timedOut) return 500;
  return wallMs < 1000 ? 0 : Math.min(wallMs / 200, 200);
}

function writeScratch(scratch: string, files: NonNullable<Launch["files"]>): void {
  attempt("write", scratch, () => {
    Deno.mkdirSync(scratch, { mode: 0o700 });
    for (const [name, text] of Object.entries(files)) {
      if (name.endsWith("/")) Deno.mkdirSync(join(scratch, name));
      else Deno.writeTextFileSync(join(scratch, name), text);
    }
  });
}

/** A process that has ended, and what its protocol made of it. */
interface Ended {
  launch: Launch;
  result: ProcessResult;
  answer: Answer;
  startedAt: string;
  gpu?: GpuReport;
}

/** Runs the tasks of one run as processes of this machine. */
class LocalProcesses<Data> {
  readonly #run: ActiveRun<Data>;
  readonly #host = Deno.hostname();
  readonly #temporary = tmpdir();
  /** Inside a Slurm job, whose signals reach our children too. Ctrl-C does not: they have their own sessions. */
  readonly #isScheduled = Deno.env.get("SLURM_JOB_ID") !== undefined;
  readonly #clockStartMs: number;
  readonly #warmed = new Set<Job<Data>>();

  constructor(
    run: ActiveRun<Data>,
    private readonly signal: AbortSignal,
    private readonly watch: GpuWatch,
    private readonly tools: RunTools,
  ) {
    this.#run = run;
    this.#clockStartMs = performance.now() - run.history.clockMs;
  }

  async #spawn(argv: readonly string[], launch: Launch, endDaemons = false): Promise<ProcessResult> {
    const signal = this.signal;
    const { timeoutMs } = this.#run.plan;
    const { env, cwd, renewsLimit, maxOutputBytes, launcher } = launch;
    const options = { env, cwd, renewsLimit, maxOutputBytes, launcher, timeoutMs, signal, endDaemons };
    const result = await runProcess(argv, options);
    const lagMs = this.#isScheduled ? signalLagMs(result) : 0;
    if (lagMs > 0) await sleep(lagMs, signal);
    if (this.#isScheduled || result.code !== 0) signal.throwIfAborted();
    return { ...result, stdout: concealer().text(result.stdout), stderr: concealer().text(result.stderr) };
  }

  async #launch(task: Task<Data>, launch: Launch, seat: Seat): Promise<Ended> {
    const { protocol, builds } = this.#run;
    if (launch.prepare) {
      const startedAt = new Date().toISOString();
      const result = await this.#spawn(launch.prepare, launch);
      const failed = processFailure(result);
      const failure = { cause: "prepare", detail: `--prepare failed: ${failed?.detail}` };
      if (failed) {
        return { launch: { ...launch, argv: launch.prepare }, result, answer: { results: [], failure }, startedAt };
      }
      builds.watchPrepared(task.job, launch, this.#run.history.recordsOf(task.work.id));
    }
    const argv = await this.tools.commandFor(launch, this.signal);
    const timed = { ...launch, env: { ...launch.env, ...launch.timedEnv } };
    const where = { device: seat.device, env: launch.env, isRepeat: task.repeat > 0 };
    const [{ startedAt, result }, gpu] = await this.watch.during(where, async () => {
      builds.check(task.job);
      return { startedAt: new Date().toISOString(), result: await this.#spawn(argv, timed, true) };
    });
    // A program can load its code at any time while it runs.
    builds.check(task.job);
    return { launch, result, answer: await protocol.read(task, result, { ...seat, launch }), startedAt, gpu };
  }

  async #runOnce(task: Task<Data>, device: string | undefined, onStart?: (launch: Launch) => void): Promise<Ended> {
    const scratch = join(this.#temporary, `wavekit-${crypto.randomUUID()}`);
    const seat = { device, scratch, tools: this.tools.folder };
    const launch = this.#run.protocol.launch(task, seat);
    this.signal.throwIfAborted();
    onStart?.(launch);
    if (!launch.files) return await this.#launch(task, launch, seat);
    try {
      writeScratch(seat.scratch, launch.files);
      return await this.#launch(task, launch, seat);
    } finally {
      removeIfPresent(seat.scratch, { recursive: true });
    }
  }

  async #warmUp(task: Task<Data>, device: string | undefined): Promise<void> {
    const { warmup = 0 } = this.#run.plan;
    if (warmup === 0 || this.#warmed.has(task.job)) return;
    this.#warmed.add(task.job);
    for (let done = 0; done < warmup; done++) {
      // The timed process will show the failure.
      if ((await this.#runOnce(task, device)).result.code !== 0) return;
    }
  }

  async run(task: Task<Data>, device: string | undefined): Promise<FinishedProcess> {
    const { id, plan, history } = this.#run;
    await this.#warmUp(task, device);
    const onStart = (launch: Launch): void => this.#run.started(task, launch);
    const { launch, result, answer, startedAt, gpu } = await this.#runOnce(task, device, onStart);
    const { results, failure } = accountFor(task, answer, {
      reference: plan.sides[0],
      records: history.of(task.work.id),
    });
    const number = (await findGpu(device, launch.env))?.number ?? device;
    const warnings = [...answer.warnings ?? [], ...gpu?.doubt ? [gpu.doubt] : []];
    const record: ProcessRecord = {
      run: id,
      ...placeInPlan(task),
      host: this.#host,
      device: number,
      seat: number === device ? undefined : device,
      gpu: await identifyGpu(device, launch.env),
      gpuState: gpu?.gpuState,
      disturbed: gpu?.disturbed,
      startedAt,
      wallMs: Math.round(result.wallMs * 1000) / 1000,
      clockMs: plan.rounds.kind === "fixed" ? undefined : Math.round(performance.now() - this.#clockStartMs),
      builds: this.#run.builds.preparedFor(task.job),
      exit: result.code || undefined,
      failure,
      format: answer.format,
      warnings: warnings.length > 0 ? warnings : undefined,
      results,
    };
    return { record: concealQuotes(record, concealer()), process: { launch, result, kept: answer.kept } };
  }
}

/** Runs a plan on this machine. An error on one device stops the others. */
export async function executeLocally<Data>(run: ActiveRun<Data>): Promise<void> {
  const stop = new AbortController();
  const forward = (): void => stop.abort(run.signal.reason);
  const watch = new GpuWatch(run.plan.waitIdle ?? false, stop.signal, run.notifier);
  if (run.plan.devices.length > 1) await watch.lookAt(run.plan.devices);
  run.signal.throwIfAborted();
  run.signal.addEventListener("abort", forward);
  const tools = new RunTools(run.protocol, run.notifier);
  const processes = new LocalProcesses(run, stop.signal, watch, tools);
  let failed = false;
  const halt = (error: unknown): void => {
    failed = true;
    stop.abort(error);
  };
  const devices = drive(run.plan, run.history, async (task, device) => run.record(await processes.run(task, device)));
  await Promise.all(devices.map((served) => served.catch(halt)));
  await tools.close();
  run.signal.removeEventListener("abort", forward);
  if (failed) throw stop.signal.reason;
  await watch.close();
}
