import type { OwnJobs } from "../core/gpu_state.ts";
import type { Gpu } from "../core/machine.ts";
import type { Notifier } from "../core/notifier.ts";
import { GpuMonitor, type GpuReport } from "../system/gpu_monitor.ts";
import { findGpu, machineGpus } from "../system/gpus.ts";
import { sleep } from "../system/signals.ts";
import { isToolProblem } from "../system/vendors/inventory.ts";
import type { Launch } from "./protocol.ts";

const IDLE_POLL_MS = 1000;
/** How long a repeat waits for a neighbour to leave, lest a brief visit use up all the repeats of a short round. */
const PATIENCE_MS = 3000;

/** The latest job on one of the plan's devices. */
interface OwnJob {
  gpu: Gpu;
  /** Its mask keeps it from the other GPUs. A HIP program opens them all, whatever HIP's mask says. */
  isConfined: boolean;
  /** Infinite while it runs. */
  endedAt: number;
}

/** Where a process is about to run. */
export interface WatchedSeat {
  device: string | undefined;
  env: Launch["env"];
  /** The process belongs to a round that is run again, which must not be spent on an old reading. */
  isRepeat: boolean;
}

/** Notices what disturbs the GPUs of a run. Where no tool can read a GPU, it does nothing. */
export class GpuWatch {
  readonly #monitors = new Map<Gpu, Promise<GpuMonitor | undefined>>();
  readonly #jobs = new Map<string | undefined, OwnJob>();
  /** For each GPU that is in use, when repeats stop waiting for it. */
  readonly #patienceEnds = new Map<Gpu, number>();
  #hasSaidBlind = false;

  constructor(
    private readonly waitIdle: boolean,
    private readonly signal: AbortSignal,
    private readonly notifier: Notifier,
  ) {}

  #ownJobsSince(gpu: Gpu, since: number): OwnJobs {
    const jobs = [...this.#jobs.values()].filter(({ endedAt }) => endedAt > since);
    if (jobs.some((job) => job.gpu === gpu)) return "on this GPU";
    return jobs.every(({ isConfined }) => isConfined) ? "none" : "on other GPUs";
  }

  /** A tool that stops answering must not stop the run, nor pass for a quiet GPU. */
  async #guarded<T>(gpu: Gpu, action: () => Promise<T>): Promise<T | undefined> {
    try {
      return await action();
    } catch (error) {
      if (!isToolProblem(error)) throw error;
      this.notifier.warn(`${error.message} So a disturbance of GPU ${gpu.toolIndex} will not be noticed.`);
      this.#monitors.set(gpu, Promise.resolve(undefined));
      return undefined;
    }
  }

  async #open(gpu: Gpu): Promise<GpuMonitor | undefined> {
    const probe = await (await machineGpus()).tool?.openProbe(gpu);
    if (!probe) return undefined;
    const monitor = new GpuMonitor(probe, (since) => this.#ownJobsSince(gpu, since));
    await monitor.look(true);
    if (monitor.user && !this.waitIdle) {
      const advice = "Add --wait-idle to wait until it is free.";
      this.notifier.warn(`GPU ${gpu.toolIndex} is in use by ${monitor.user}, which can spoil the times. ${advice}`);
    }
    return monitor;
  }

  #monitorOf(gpu: Gpu): Promise<GpuMonitor | undefined> {
    const monitor = this.#monitors.get(gpu) ?? this.#guarded(gpu, () => this.#open(gpu));
    this.#monitors.set(gpu, monitor);
    return monitor;
  }

  async #getReady(monitor: GpuMonitor, gpu: Gpu, isRepeat: boolean): Promise<void> {
    if (isRepeat) await monitor.look(true);
    if (this.waitIdle && monitor.user) {
      this.notifier.note(`Waiting for GPU ${gpu.toolIndex}, which is in use by ${monitor.user}.`);
    }
    if (!monitor.user) this.#patienceEnds.delete(gpu);
    else if (isRepeat && !this.#patienceEnds.has(gpu)) this.#patienceEnds.set(gpu, performance.now() + PATIENCE_MS);
    while (monitor.user && (this.waitIdle || performance.now() < (this.#patienceEnds.get(gpu) ?? 0))) {
      await sleep(IDLE_POLL_MS, this.signal);
      this.signal.throwIfAborted();
      await monitor.look(true);
    }
  }

  /** Takes a first look at several GPUs before any job runs, while all that is on them must be somebody else's. */
  async lookAt(devices: readonly string[]): Promise<void> {
    for (const device of devices) {
      const gpu = (await findGpu(device))?.gpu;
      if (gpu) await this.#monitorOf(gpu);
    }
  }

  /** Call it when the run's work is done. */
  async close(): Promise<void> {
    for (const [gpu, opened] of this.#monitors) {
      const doubt = await this.#guarded(gpu, async () => await (await opened)?.close());
      if (doubt) this.notifier.warn(doubt);
    }
  }

  /** Runs `work`, which starts a process, and says what became of its GPU meanwhile. */
  async during<T>({ device, env, isRepeat }: WatchedSeat, work: () => Promise<T>): Promise<[T, GpuReport?]> {
    const gpu = (await findGpu(device, env))?.gpu;
    const monitor = gpu && await this.#monitorOf(gpu);
    if (!gpu || !monitor) {
      if (this.waitIdle && !this.#hasSaidBlind) {
        this.notifier.warn("--wait-idle cannot tell whether the GPU is in use, and goes on.");
      }
      this.#hasSaidBlind = true;
      return [await work()];
    }
    await this.#guarded(gpu, () => this.#getReady(monitor, gpu, isRepeat));
    const isConfined = gpu.vendor === "nvidia" && env?.CUDA_VISIBLE_DEVICES?.includes(",") === false;
    const job = { gpu, isConfined, endedAt: Infinity };
    this.#jobs.set(device, job);
    monitor.begin();
    const ended = new AbortController();
    const polling = this.#guarded(gpu, () => monitor.poll(ended.signal));
    const value = await work().finally(() => ended.abort());
    job.endedAt = performance.now();
    await polling;
    const isStillRead = await this.#monitorOf(gpu) !== undefined;
    return [value, isStillRead ? await this.#guarded(gpu, () => monitor.end()) : undefined];
  }
}
