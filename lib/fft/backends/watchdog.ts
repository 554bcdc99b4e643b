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
export function createWatchdog(counter: bigint, limitMs: number): Watchdog | undefined {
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
