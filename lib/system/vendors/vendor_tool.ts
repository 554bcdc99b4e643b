import type { Gpu, GpuFacts } from "../../core/machine.ts";

/** A vendor's program that knows the machine's GPUs. Its calls throw `ToolFailed` or `UnreadableAnswer`. */
export interface VendorTool {
  program: string;
  /** All GPUs, whatever the masks say, in the order in which the runtime numbers them. */
  list(): Promise<Gpu[]>;
  /** `gpu` is the tool's own number for it, or a UUID. */
  describe(gpu: string): Promise<GpuFacts>;
}
