import { CannotHold } from "./backend.ts";
import { DEFAULT_STREAM, type Gpu } from "./gpu_runtime.ts";
import { outValue, tryBind } from "./library.ts";

// Newer C libraries hold the timers themselves, and keep this name for them.
const LIBRARY = "librt.so.1";
const TIMER_SIGNATURES = {
  create: { parameters: ["i32", "buffer", "buffer"], result: "i32" },
  settime: { parameters: ["u64", "i32", "buffer", "u64"], result: "i32" },
} as const;

const CLOCK_MONOTONIC = 1;
const SIGEV_THREAD = 2;

/** Adds 1 to a number in memory when its time is up, also while JavaScript is stuck in a native call. */
export interface Watchdog {
  start(): void;
  stop(): void;
}

/** Linux's `struct sigevent`, asking that a thread be started on a C function of one pointer. */
function callOnThread(address: bigint, argument: bigint): Uint8Array<ArrayBuffer> {
  const event = new Uint8Array(64);
  const fields = new DataView(event.buffer);
  fields.setBigUint64(0, argument, true);
  fields.setInt32(12, SIGEV_THREAD, true);
  fields.setBigUint64(16, address, true);
  return event;
}

/** `struct itimerspec` for one expiry. With 0, it stops the timer. */
function expiryAfter(ms: number): BigInt64Array<ArrayBuffer> {
  return BigInt64Array.of(0n, 0n, BigInt(Math.floor(ms / 1000)), BigInt(ms % 1000 * 1e6));
}

/**
 * A watchdog on the 32-bit number at `counter`, which must begin 32 bytes of zeros. Those bytes are a semaphore to the
 * C library, and a timer of its own posts it. Gives `undefined` where the system has no such timers.
 */
function createWatchdog(counter: bigint, limitMs: number): Watchdog | undefined {
  const timers = tryBind(LIBRARY, "timer_", TIMER_SIGNATURES);
  if (!timers) return undefined;
  const { sem_post } = Deno.dlopen(LIBRARY, { sem_post: { type: "pointer" } }).symbols;
  const event = callOnThread(BigInt(Deno.UnsafePointer.value(sem_post)), counter);
  let status = 0;
  const timer = outValue((cell) => status = timers.create(CLOCK_MONOTONIC, event, cell));
  if (status !== 0) return undefined;
  const limit = expiryAfter(limitMs);
  const never = expiryAfter(0);
  return {
    start: () => void timers.settime(timer, 0, limit, 0n),
    stop: () => void timers.settime(timer, 0, never, 0n),
  };
}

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

/** The calls that a hold needs, which CUDA and HIP spell differently. Each gives a status. */
interface HoldCalls {
  allocate(cell: BigUint64Array<ArrayBuffer>): number;
  findOnGpu(cell: BigUint64Array<ArrayBuffer>, hostAddress: bigint): number;
  waitUntilOpen(gpuAddress: bigint): number;
}

function cudaCalls(runtime: string): HoldCalls | undefined {
  const memory = tryBind(runtime, "cuda", CUDA_MEMORY);
  const driver = memory && (tryBind(runtime, "cu", CUDA_WAIT) ?? tryBind("libcuda.so.1", "cu", CUDA_WAIT));
  if (!memory || !driver) return undefined;
  return {
    allocate: (cell) => memory.HostAlloc(cell, BigInt(FLAG_BYTES), MAPPED),
    findOnGpu: (cell, address) => memory.HostGetDevicePointer(cell, address, 0),
    waitUntilOpen: (address) => driver.StreamWaitValue32_v2(DEFAULT_STREAM, address, OPEN, AT_LEAST),
  };
}

function hipCalls(runtime: string): HoldCalls | undefined {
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
export class StreamHold {
  readonly #calls: HoldCalls;
  readonly #flag: Uint32Array;
  readonly #gpuAddress: bigint;
  readonly #watchdog: Watchdog;

  /** Throws `CannotHold` if the runtime or the system lacks what it takes. */
  constructor(private readonly gpu: Gpu) {
    const calls = gpu.prefix === "cuda" ? cudaCalls(gpu.library) : hipCalls(gpu.library);
    if (!calls) throw new CannotHold("the GPU's runtime has no call that makes a stream wait");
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
    this.gpu.forgetError();
    throw new CannotHold(`the GPU's runtime refuses to make a stream wait (error ${status})`);
  }

  /**
   * Calls `enqueue` with the stream held, and says whether it stayed held until the end. The stream must have passed the
   * hold of the call before.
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
