import { UserError } from "../../core/errors.ts";
import { requireMemory, RuntimeFailure, Skipped } from "./backend.ts";
import { bind, outValue, tryBind } from "./library.ts";

/**
 * The calls that CUDA and HIP share, but for the prefix. Device addresses, events and streams are held as 64-bit
 * integers, so that they can be added to.
 */
const RUNTIME_SIGNATURES = {
  SetDevice: { parameters: ["i32"], result: "i32" },
  MemGetInfo: { parameters: ["buffer", "buffer"], result: "i32" },
  Malloc: { parameters: ["buffer", "u64"], result: "i32" },
  Free: { parameters: ["u64"], result: "i32" },
  Memcpy: { parameters: ["u64", "u64", "u64", "i32"], result: "i32" },
  Memset: { parameters: ["u64", "i32", "u64"], result: "i32" },
  EventCreate: { parameters: ["buffer"], result: "i32" },
  EventRecord: { parameters: ["u64", "u64"], result: "i32" },
  EventSynchronize: { parameters: ["u64"], result: "i32" },
  EventElapsedTime: { parameters: ["buffer", "u64", "u64"], result: "i32" },
  GetLastError: { parameters: [], result: "i32" },
  GetErrorString: { parameters: ["i32"], result: "pointer" },
} as const;

const DIRECTIONS = { toGpu: 1, toHost: 2, withinGpu: 3 };
const OUT_OF_MEMORY = 2;

export const DEFAULT_STREAM = 0n;

/**
 * CUDA opens eight queues to the GPU unless told otherwise, and all our work goes through one. On an H200 the others
 * added a tenth to the life of a process, and changed no time. A value that the user has set stays.
 */
function askForOneQueue(): void {
  const libc = tryBind("libc.so.6", "", { setenv: { parameters: ["buffer", "buffer", "i32"], result: "i32" } });
  const cString = (text: string): Uint8Array<ArrayBuffer> => new TextEncoder().encode(`${text}\0`);
  libc?.setenv(cString("CUDA_DEVICE_MAX_CONNECTIONS"), cString("1"), 0);
}

/** One GPU, through the runtime of CUDA or HIP. */
export class Gpu {
  readonly api: Deno.DynamicLibrary<typeof RUNTIME_SIGNATURES>["symbols"];

  constructor(readonly library: string, readonly prefix: "cuda" | "hip", readonly device: number) {
    this.api = bind(library, prefix, RUNTIME_SIGNATURES);
    if (prefix === "cuda") askForOneQueue();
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
      if (code !== OUT_OF_MEMORY) return this.check("Malloc", code);
      this.forgetError();
      throw new Skipped(`Problem size is too large: GPU ${this.device} ran out of memory`);
    });
  }

  /** The status is ignored: freeing fails only after an earlier failure, which is the one to report. */
  free(address: bigint): void {
    this.api.Free(address);
  }

  /** The runtime remembers a failed call, and a library would take that for a failure of its own next launch. */
  forgetError(): void {
    this.api.GetLastError();
  }

  copy(direction: keyof typeof DIRECTIONS, from: bigint, to: bigint, bytes: number): void {
    this.check("Memcpy", this.api.Memcpy(to, from, BigInt(bytes), DIRECTIONS[direction]));
  }

  fill(address: bigint, byte: number, bytes: number): void {
    this.check("Memset", this.api.Memset(address, byte, BigInt(bytes)));
  }
}
