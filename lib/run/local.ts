import { failure, type Measurement, type Outcome } from "../core/measurement.ts";
import type { ProcessResult } from "../core/process_result.ts";
import { usableSamples } from "../results/journal.ts";
import { runProcess } from "../system/process.ts";
import { sleep } from "../system/signals.ts";
import type { Finished, Work } from "./executor.ts";
import { jobsInOrder, type Task } from "./plan.ts";

const KILLED_BY_SIGTERM = 143;

/**
 * A scheduler signals us and the job together, and that end is not the job's own result, even where a wrapper script
 * goes on to exit with 0. This is how long to wait for our own signal; quick jobs are not slowed by it.
 */
function signalLagMs({ code, timedOut, wallMs }: ProcessResult): number {
  if (code === KILLED_BY_SIGTERM && !timedOut) return 500;
  return wallMs < 1000 ? 0 : Math.min(wallMs / 200, 200);
}

/** Whatever a protocol says, no zero or negative figure is stored as a result. */
function vetted(outcome: Outcome): Outcome {
  if (outcome.status !== "ok" || usableSamples(outcome.samples)) return outcome;
  return {
    ...outcome,
    ...failure("bad_time", `reported ${outcome.samples.slice(0, 3).join(", ") || "nothing"}, which is no measurement`),
  };
}

/** Where and how a task runs. */
interface Seat {
  host: string;
  device: string | undefined;
  signal: AbortSignal;
  /** Inside a Slurm job, whose signals reach our children too. Ctrl-C does not: they have their own sessions. */
  isScheduled: boolean;
}

async function runTask<Data>(
  work: Work<Data>,
  task: Task<Data>,
  { host, device, signal, isScheduled }: Seat,
): Promise<Finished<Data>> {
  const { protocol, plan, run } = work;
  const { job, round, case: { id, name, group } } = task;
  const launch = protocol.launch(job.data, device);
  const startedAt = new Date().toISOString();
  signal.throwIfAborted();
  work.started(task, launch);
  const result = await runProcess(launch.argv, { env: launch.env, cwd: launch.cwd, timeoutMs: plan.timeoutMs, signal });
  const lagMs = isScheduled ? signalLagMs(result) : 0;
  if (lagMs > 0) await sleep(lagMs, signal);
  if (isScheduled || result.code !== 0) signal.throwIfAborted();
  const outcomes = protocol.read(job.data, result, launch);
  const wallMs = Math.round(result.wallMs * 1000) / 1000;
  const measurements = job.sides.map((side, i): Measurement => {
    const outcome = vetted(outcomes[i] ?? outcomes[0]!);
    return {
      run,
      case: id,
      side,
      round,
      group,
      ...outcome,
      name: outcome.name ?? name,
      host,
      device,
      startedAt,
      wallMs,
    };
  });
  return { task, measurements, process: { launch, result } };
}

/** Runs the tasks on this machine, one at a time on each device. A case stays on the device that first takes it. */
export async function executeLocally<Data>(work: Work<Data>): Promise<void> {
  const { cases, rounds, seed, devices } = work.plan;
  const host = Deno.hostname();
  const isScheduled = Deno.env.get("SLURM_JOB_ID") !== undefined;
  const stop = new AbortController();
  const forward = (): void => stop.abort(work.signal.reason);
  work.signal.throwIfAborted();
  work.signal.addEventListener("abort", forward);
  const owners = new Map<string, string | undefined>();
  for (const { id } of cases) if (devices.includes(work.deviceOf(id) ?? "")) owners.set(id, work.deviceOf(id));

  async function serve(device: string | undefined): Promise<void> {
    for (let round = 0; round < rounds; round++) {
      for (const item of cases) {
        if (!owners.has(item.id)) owners.set(item.id, device);
        if (owners.get(item.id) !== device) continue;
        for (const job of jobsInOrder(item, round, seed)) {
          const task = { case: item, job, round };
          if (!work.isDone(task)) {
            work.record(await runTask(work, task, { host, device, signal: stop.signal, isScheduled }));
          }
        }
      }
    }
  }

  let failed = false;
  const halt = (error: unknown): void => {
    failed = true;
    stop.abort(error);
  };
  await Promise.all((devices.length > 0 ? devices : [undefined]).map((device) => serve(device).catch(halt)));
  work.signal.removeEventListener("abort", forward);
  if (failed) throw stop.signal.reason;
}
