import type { GpuReading } from "../../core/gpu_state.ts";
import type { Gpu, GpuFacts } from "../../core/machine.ts";

/** Reads the state of one GPU. */
export interface GpuProbe {
  read(): Promise<GpuReading>;
  /** Present where it is quick enough to be called for every process, and while one runs. */
  listProcesses?(): Promise<number[]>;
}

/** A vendor's program that knows the machine's GPUs. Its calls throw `ToolFailed` or `UnreadableAnswer`. */
export interface VendorTool {
  program: string;
  /** All GPUs, whatever the masks say, in the order in which the runtime numbers them. */
  list(): Promise<Gpu[]>;
  /** `gpu` is the tool's own number for it, or a UUID. */
  describe(gpu: string): Promise<GpuFacts>;
  /** Gives `undefined` if the tool cannot tell a GPU's state. */
  openProbe(gpu: Gpu): Promise<GpuProbe | undefined>;
}
