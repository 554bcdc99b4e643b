import type { Transform } from "../problem.ts";
import type { Timing } from "../timing.ts";
import { CannotHold, type Floats, type Plan, type Stage } from "./backend.ts";
import { bufferBytes, bufferLengths, floatsFor, overwritesInput } from "./geometry.ts";
import { StreamHold } from "./gpu_hold.ts";
import { DEFAULT_STREAM, type Gpu } from "./gpu_runtime.ts";
import { noiseFor } from "./input.ts";
import { addressOf, outValue } from "./library.ts";

/** Queues work on the GPU. */
export type Launch = () => void;

/** Times launches between two events. One serves all the problems of a process. */
export class GpuClock {
  readonly #start: bigint;
  readonly #stop: bigint;
  readonly #elapsed = new Float32Array(1);
  #stream: StreamHold | undefined;

  constructor(readonly gpu: Gpu) {
    const createEvent = (): bigint => outValue((cell) => gpu.check("EventCreate", gpu.api.EventCreate(cell)));
    this.#start = createEvent();
    this.#stop = createEvent();
  }

  #enqueue(launches: readonly Launch[]): void {
    const { gpu } = this;
    gpu.check("EventRecord", gpu.api.EventRecord(this.#start, DEFAULT_STREAM));
    for (const launch of launches) launch();
    gpu.check("EventRecord", gpu.api.EventRecord(this.#stop, DEFAULT_STREAM));
  }

  #waitForTime(): number {
    const { gpu } = this;
    gpu.check("EventSynchronize", gpu.api.EventSynchronize(this.#stop));
    gpu.check("EventElapsedTime", gpu.api.EventElapsedTime(this.#elapsed, this.#start, this.#stop));
    return this.#elapsed[0] ?? NaN;
  }

  /** The milliseconds that the launches take, with any time in which the GPU waits for the host. */
  time(launches: readonly Launch[]): number {
    this.#enqueue(launches);
    return this.#waitForTime();
  }

  /**
   * The milliseconds that the launches take once all are queued, or `undefined` if the GPU had to start sooner.
   * `prepare` queues work that comes just before them, and is not timed.
   */
  timeHeld(prepare: Launch, launches: readonly Launch[]): number | undefined {
    this.#stream ??= new StreamHold(this.gpu);
    const wasHeld = this.#stream.hold(() => {
      prepare();
      this.#enqueue(launches);
    });
    const timeMs = this.#waitForTime();
    return wasHeld ? timeMs : undefined;
  }
}

/** Several times the L2 cache of the largest GPUs. */
const FLUSH_BYTES = 256 << 20;

/** A held CUDA stream takes about 1,000 kernels before the host blocks, and one launch may be a dozen of them. */
const LAUNCHES_PER_HOLD = 64;

/** A hold may also break because the host was busy with something else, so it gets more than one try. */
const TRIES = 3;

/** Buffers on a GPU. */
export class GpuStage implements Stage {
  readonly input: bigint;
  readonly output: bigint;
  readonly #gpu: Gpu;
  readonly #inputBytes: number;
  /** What the input is restored from before each trial. It is the input itself where that needs no restoring. */
  readonly #original: bigint;
  /** Written before each trial, to drive the problem's data out of the cache. */
  readonly #flush: bigint | undefined;
  readonly #allocated: bigint[] = [];

  constructor(private readonly clock: GpuClock, readonly transform: Transform, readonly timing: Timing) {
    const bytes = bufferBytes(transform);
    // The `launch` way always copies, as rocfft-bench does: a launch that is queued behind a long copy costs nothing.
    const restores = overwritesInput(transform) || timing === "launch";
    const flushes = timing === "cold";
    this.#gpu = clock.gpu;
    this.#inputBytes = bytes.input;
    this.#gpu.requireFree(bytes.total + (restores ? bytes.input : 0) + (flushes ? FLUSH_BYTES : 0));
    try {
      this.#original = this.allocate(bytes.input);
      this.input = restores ? this.allocate(bytes.input) : this.#original;
      this.output = transform.inplace ? this.input : this.allocate(bytes.output);
      this.#flush = flushes ? this.allocate(FLUSH_BYTES) : undefined;
    } catch (error) {
      this.free();
      throw error;
    }
  }

  /** Memory that is freed with the stage. */
  allocate(bytes: number): bigint {
    const address = this.#gpu.allocate(bytes);
    this.#allocated.push(address);
    return address;
  }

  free(): void {
    for (const address of this.#allocated.splice(0)) this.#gpu.free(address);
  }

  load(input: Floats): void {
    this.#gpu.copy("toGpu", addressOf(input.buffer), this.#original, input.byteLength);
  }

  loadNoise(): void {
    const { start, copies } = noiseFor(this.transform);
    const size = start.BYTES_PER_ELEMENT;
    const addressAt = (index: number): bigint => this.#original + BigInt(index * size);
    this.load(start);
    for (const { from, to, count } of copies) this.#gpu.copy("withinGpu", addressAt(from), addressAt(to), count * size);
  }

  #prepareTrial(): void {
    if (this.input !== this.#original) this.#gpu.copy("withinGpu", this.#original, this.input, this.#inputBytes);
    if (this.#flush !== undefined) this.#gpu.fill(this.#flush, 0, FLUSH_BYTES);
  }

  /** Adds up the times of the parts of a trial. Gives `undefined` if a hold broke. */
  #timeParts(parts: readonly (readonly Launch[])[]): number | undefined {
    let totalMs = 0;
    for (const part of parts) {
      const prepare = part === parts[0] ? () => this.#prepareTrial() : () => {};
      const timeMs = this.clock.timeHeld(prepare, part);
      if (timeMs === undefined) return undefined;
      totalMs += timeMs;
    }
    return totalMs;
  }

  #timeHeld(parts: readonly (readonly Launch[])[]): number {
    for (let tries = 0; tries < TRIES; tries++) {
      const timeMs = this.#timeParts(parts);
      if (timeMs !== undefined) return timeMs;
    }
    throw new CannotHold("a launch waits for the GPU, as it does under a profiler or CUDA_LAUNCH_BLOCKING");
  }

  /** Gives the call that runs one trial of some launches, and says how many milliseconds they took. */
  timer(launches: readonly Launch[]): () => number {
    const parts: Launch[][] = [];
    for (let i = 0; i < launches.length; i += LAUNCHES_PER_HOLD) parts.push(launches.slice(i, i + LAUNCHES_PER_HOLD));
    let hasRun = false;
    return () => {
      // A plan's first run loads its kernels, which waits for the GPU. It is part of the warm-up.
      if (hasRun && this.timing !== "launch") return this.#timeHeld(parts);
      hasRun = true;
      this.#prepareTrial();
      return this.clock.time(launches);
    };
  }

  outputOf(plan: Plan): Floats {
    const output = new (floatsFor(this.transform))(bufferLengths(this.transform).output);
    // All bits set is a NaN in both precisions.
    this.#gpu.fill(this.output, 0xff, output.byteLength);
    plan.time();
    this.#gpu.copy("toHost", this.output, addressOf(output.buffer), output.byteLength);
    return output;
  }
}
