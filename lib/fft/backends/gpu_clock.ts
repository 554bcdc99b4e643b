import { Gate } from "./gpu_gate.ts";
import { DEFAULT_STREAM, type Gpu } from "./gpu_runtime.ts";
import { outValue } from "./library.ts";

/** Queues work on the GPU. */
export type Launch = () => void;

/** Times launches between two events. One serves all the problems of a process. */
export class GpuClock {
  readonly #start: bigint;
  readonly #stop: bigint;
  readonly #elapsed = new Float32Array(1);
  #gate: Gate | undefined;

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
    this.#gate ??= new Gate(this.gpu);
    const wasHeld = this.#gate.hold(() => {
      prepare();
      this.#enqueue(launches);
    });
    const timeMs = this.#waitForTime();
    return wasHeld ? timeMs : undefined;
  }
}
