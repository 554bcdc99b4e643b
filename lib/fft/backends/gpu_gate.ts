import { CannotHold } from "./backend.ts";
import { DEFAULT_STREAM, type Gpu } from "./gpu_runtime.ts";
import { outValue, tryBind } from "./library.ts";
import { createWatchdog, type Watchdog } from "./watchdog.ts";

/** Queueing takes microseconds. A host that takes this long is waiting for the GPU, which is waiting for the host. */
const LIMIT_MS = 100;

const FLAG_BYTES = 64;
const SHUT = 0;
const OPEN = 1;
const AT_LEAST = 0;
const ALL_BITS = 0xffffffff;
const MAPPED = 2;
const HIP_COHERENT = 0x40000000;

const ALLOCATE = { parameters: ["buffer", "u64", "u32"], result: "i32" } as const;
const DEVICE_POINTER = { parameters: ["buffer", "u64", "u32"], result: "i32" } as const;
const CUDA_MEMORY = { HostAlloc: ALLOCATE, HostGetDevicePointer: DEVICE_POINTER } as const;
// The first version of this call works only where the driver was started with an option for it.
const CUDA_WAIT = { StreamWaitValue32_v2: { parameters: ["u64", "u64", "u32", "u32"], result: "i32" } } as const;
const HIP_CALLS = {
  HostMalloc: ALLOCATE,
  HostGetDevicePointer: DEVICE_POINTER,
  StreamWaitValue32: { parameters: ["u64", "u64", "u32", "u32", "u32"], result: "i32" },
} as const;

/** The calls that a gate needs, which CUDA and HIP spell differently. Each gives a status. */
interface GateCalls {
  allocate(cell: BigUint64Array<ArrayBuffer>): number;
  findOnGpu(cell: BigUint64Array<ArrayBuffer>, hostAddress: bigint): number;
  waitUntilOpen(gpuAddress: bigint): number;
}

function cudaCalls(runtime: string): GateCalls | undefined {
  const memory = tryBind(runtime, "cuda", CUDA_MEMORY);
  const driver = memory && (tryBind(runtime, "cu", CUDA_WAIT) ?? tryBind("libcuda.so.1", "cu", CUDA_WAIT));
  if (!memory || !driver) return undefined;
  return {
    allocate: (cell) => memory.HostAlloc(cell, BigInt(FLAG_BYTES), MAPPED),
    findOnGpu: (cell, address) => memory.HostGetDevicePointer(cell, address, 0),
    waitUntilOpen: (address) => driver.StreamWaitValue32_v2(DEFAULT_STREAM, address, OPEN, AT_LEAST),
  };
}

function hipCalls(runtime: string): GateCalls | undefined {
  const hip = tryBind(runtime, "hip", HIP_CALLS);
  if (!hip) return undefined;
  return {
    allocate: (cell) => hip.HostMalloc(cell, BigInt(FLAG_BYTES), MAPPED | HIP_COHERENT),
    findOnGpu: (cell, address) => hip.HostGetDevicePointer(cell, address, 0),
    waitUntilOpen: (address) => hip.StreamWaitValue32(DEFAULT_STREAM, address, OPEN, AT_LEAST, ALL_BITS),
  };
}

/**
 * Holds the GPU's stream back while work is queued on it: the stream waits for a flag in the host's memory. Should the
 * host block meanwhile, as on a full queue or under `CUDA_LAUNCH_BLOCKING`, a watchdog raises the flag.
 */
export class Gate {
  readonly #gpu: Gpu;
  readonly #calls: GateCalls;
  readonly #flag: Uint32Array;
  readonly #gpuAddress: bigint;
  readonly #watchdog: Watchdog;

  /** Throws `CannotHold` if the runtime or the system lacks what it takes. */
  constructor(gpu: Gpu) {
    const calls = gpu.prefix === "cuda" ? cudaCalls(gpu.library) : hipCalls(gpu.library);
    if (!calls) throw new CannotHold("the GPU's runtime has no call that makes a stream wait");
    this.#gpu = gpu;
    this.#calls = calls;
    const hostAddress = outValue((cell) => this.#check(calls.allocate(cell)));
    this.#gpuAddress = outValue((cell) => this.#check(calls.findOnGpu(cell, hostAddress)));
    const pointer = Deno.UnsafePointer.create(hostAddress);
    const watchdog = createWatchdog(hostAddress, LIMIT_MS);
    if (!pointer || !watchdog) throw new CannotHold("this system has no timer to guard against a deadlock");
    this.#flag = new Uint32Array(Deno.UnsafePointerView.getArrayBuffer(pointer, FLAG_BYTES)).fill(0);
    this.#watchdog = watchdog;
  }

  #check(status: number): void {
    if (status === 0) return;
    this.#gpu.forgetError();
    throw new CannotHold(`the GPU's runtime refuses to make a stream wait (error ${status})`);
  }

  /**
   * Calls `enqueue` with the stream held, and says whether it stayed held until the end. The stream must have passed the
   * gate of the call before.
   */
  hold(enqueue: () => void): boolean {
    Atomics.store(this.#flag, 0, SHUT);
    this.#watchdog.start();
    try {
      this.#check(this.#calls.waitUntilOpen(this.#gpuAddress));
      enqueue();
      return Atomics.load(this.#flag, 0) === SHUT;
    } finally {
      Atomics.store(this.#flag, 0, OPEN);
      this.#watchdog.stop();
    }
  }
}
