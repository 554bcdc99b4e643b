import { UserError } from "../core/errors.ts";
import type { Transform } from "../fft/problem.ts";
import { type Floats, requireMemory, RuntimeFailure, Skipped, type Stage } from "./backend.ts";
import { bufferBytes, bufferLengths, floatsFor } from "./geometry.ts";
import { addressOf, bind } from "./library.ts";

/**
 * The calls that CUDA and HIP share, but for the prefix. Device addresses, events and streams are held as 64-bit
 * integers, so that they can be added to.
 */
const RUNTIME_SIGNATURES = {
  SetDevice: { parameters: ["i32"], result: "i32" },
  MemGetInfo: { parameters: ["buffer", "buffer"], result: "i32" },
  Malloc: { parameters: ["buffer", "u64"], result: "i32" },
  Memcpy: { parameters: ["u64", "u64", "u64", "i32"], result: "i32" },
  Memset: { parameters: ["u64", "i32", "u64"], result: "i32" },
  EventCreate: { parameters: ["buffer"], result: "i32" },
  EventRecord: { parameters: ["u64", "u64"], result: "i32" },
  EventSynchronize: { parameters: ["u64"], result: "i32" },
  EventElapsedTime: { parameters: ["buffer", "u64", "u64"], result: "i32" },
  GetErrorString: { parameters: ["i32"], result: "pointer" },
} as const;

const HOST_TO_DEVICE = 1;
const DEVICE_TO_HOST = 2;
const DEVICE_TO_DEVICE = 3;
const OUT_OF_MEMORY = 2;
const DEFAULT_STREAM = 0n;

/** Gives what a C function writes through its pointer argument. */
export function outValue(call: (cell: BigUint64Array<ArrayBuffer>) => void): bigint {
  const cell = new BigUint64Array(1);
  call(cell);
  return cell[0]!;
}

/** One GPU, through the runtime of CUDA or HIP. */
export class Gpu {
  readonly api: Deno.DynamicLibrary<typeof RUNTIME_SIGNATURES>["symbols"];

  constructor(library: string, readonly prefix: "cuda" | "hip", readonly device: number) {
    this.api = bind(library, prefix, RUNTIME_SIGNATURES);
    const code = this.api.SetDevice(device);
    if (code === 0) return;
    throw new UserError(`Cannot use GPU ${device}: ${this.#explain(code)}. Check --device and the GPU's driver.`);
  }

  #explain(code: number): string {
    const text = this.api.GetErrorString(code);
    return text ? Deno.UnsafePointerView.getCString(text) : `error ${code}`;
  }

  check(call: keyof typeof RUNTIME_SIGNATURES, code: number): void {
    if (code !== 0) throw new RuntimeFailure(this.prefix + call, code, this.#explain(code));
  }

  requireFree(bytes: number): void {
    const free = outValue((cell) => this.check("MemGetInfo", this.api.MemGetInfo(cell, new BigUint64Array(1))));
    requireMemory(bytes, Number(free), `GPU ${this.device}`);
  }

  allocate(bytes: number): bigint {
    return outValue((cell) => {
      const code = this.api.Malloc(cell, BigInt(bytes));
      if (code === OUT_OF_MEMORY) throw new Skipped(`Problem size is too large: GPU ${this.device} ran out of memory`);
      this.check("Malloc", code);
    });
  }
}

/** Buffers on a GPU, timed by its events. */
export class GpuStage implements Stage {
  readonly input: bigint;
  readonly output: bigint;
  readonly #original: bigint;
  readonly #inputBytes: bigint;
  readonly #start: bigint;
  readonly #stop: bigint;
  readonly #elapsed = new Float32Array(1);

  constructor(readonly gpu: Gpu, readonly transform: Transform) {
    const bytes = bufferBytes(transform);
    gpu.requireFree(bytes.total + bytes.input);
    this.#inputBytes = BigInt(bytes.input);
    this.#original = gpu.allocate(bytes.input);
    this.input = gpu.allocate(bytes.input);
    this.output = transform.inplace ? this.input : gpu.allocate(bytes.output);
    const createEvent = (): bigint => outValue((cell) => gpu.check("EventCreate", gpu.api.EventCreate(cell)));
    this.#start = createEvent();
    this.#stop = createEvent();
  }

  load(input: Floats): void {
    const { gpu } = this;
    gpu.check("Memcpy", gpu.api.Memcpy(this.#original, addressOf(input.buffer), this.#inputBytes, HOST_TO_DEVICE));
  }

  time(execute: () => void): number {
    const { gpu } = this;
    const { api } = gpu;
    // Always, as rocfft-bench does: the transform is queued behind the copy, so the GPU does not wait for the launch.
    gpu.check("Memcpy", api.Memcpy(this.input, this.#original, this.#inputBytes, DEVICE_TO_DEVICE));
    gpu.check("EventRecord", api.EventRecord(this.#start, DEFAULT_STREAM));
    execute();
    gpu.check("EventRecord", api.EventRecord(this.#stop, DEFAULT_STREAM));
    gpu.check("EventSynchronize", api.EventSynchronize(this.#stop));
    gpu.check("EventElapsedTime", api.EventElapsedTime(this.#elapsed, this.#start, this.#stop));
    return this.#elapsed[0]!;
  }

  outputOf(execute: () => void): Floats {
    const { gpu, transform } = this;
    const output = new (floatsFor(transform))(bufferLengths(transform).output);
    const bytes = BigInt(output.byteLength);
    // All bits set is a NaN in both precisions.
    gpu.check("Memset", gpu.api.Memset(this.output, 0xff, bytes));
    this.time(execute);
    gpu.check("Memcpy", gpu.api.Memcpy(addressOf(output.buffer), this.output, bytes, DEVICE_TO_HOST));
    return output;
  }
}
