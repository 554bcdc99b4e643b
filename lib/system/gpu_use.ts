// Finds out whether a run's processes use the GPU at all. If they do not, a neighbour there cannot disturb them.
import type { GpuReading } from "../core/gpu_state.ts";
import { sleep } from "./signals.ts";
import type { GpuProbe } from "./vendors/vendor_tool.ts";

const PAUSE_MS = 20;
/** Making a context, using it and ending it takes a program longer than this, so it cannot hide between two looks. */
const LONGEST_GAP_MS = 150;
/** The client of an MPS server is not listed, nor is a program that only draws. Both take more memory than this. */
const TAKEN_MEBIBYTES = 32;

/** What the processes that ran beside a neighbour have shown. In doubt, they use the GPU. */
export class GpuUse {
  #state: "unknown" | "unused" | "used" = "unknown";

  constructor(private readonly probe: GpuProbe) {}

  get isUsed(): boolean {
    return this.#state === "used";
  }

  get isUnused(): boolean {
    return this.#state === "unused";
  }

  /** Call it when one of the run's processes has been seen on the GPU. */
  seen(): void {
    this.#state = "used";
  }

  /** Looks closely until the process has `ended`. `neighbours` and `before` tell what was there before it. */
  async watch(ended: AbortSignal, neighbours: readonly number[], before: GpuReading | undefined): Promise<void> {
    // Where a container hides ids, or gives all processes the same, ours would not stand out.
    if (neighbours.some((pid) => pid <= 1)) return this.seen();
    const times = [performance.now()];
    ended.addEventListener("abort", () => times.push(performance.now()), { once: true });
    while (!ended.aborted && !this.isUsed) {
      const { pids, usedMebibytes = 0 } = await this.probe.read();
      if (!ended.aborted) times.push(performance.now());
      const hasTakenMemory = usedMebibytes - (before?.usedMebibytes ?? Infinity) >= TAKEN_MEBIBYTES;
      if (hasTakenMemory || pids.some((pid) => !neighbours.includes(pid))) this.seen();
      await sleep(PAUSE_MS, ended);
    }
    const hasGap = times.some((time, i) => time - (times[i - 1] ?? time) > LONGEST_GAP_MS);
    if (this.#state === "unknown" && !hasGap) this.#state = "unused";
  }
}
