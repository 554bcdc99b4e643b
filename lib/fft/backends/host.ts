import { UserError } from "../../core/errors.ts";
import type { Transform } from "../problem.ts";
import type { Floats, Plan, Stage } from "./backend.ts";
import { bufferLengths, floatsFor, overwritesInput } from "./geometry.ts";
import { makeInput } from "./input.ts";

const ALIGNMENT = 64;
const CLOCK_READINGS = 30_000;
const LARGE_BYTES = 16 << 20;

let isClockReady = false;

export function freeHostBytes(): number {
  const { available, free } = Deno.systemMemoryInfo();
  // The runtime of binaries built offline gives this one figure in KiB.
  return available * (Deno.version.deno.startsWith("1.") ? 1024 : 1) || free;
}

/** Reads the clock until the compiler has made that cheap. Deno 1 rounds it to 2 ms unless it is allowed not to. */
function prepareClock(): void {
  if (isClockReady) return;
  for (let i = 0; i < CLOCK_READINGS; i++) {
    if (!Number.isInteger(performance.now())) isClockReady = true;
  }
  if (isClockReady) return;
  throw new UserError("The clock is too coarse to time anything. Run it again with Deno's --allow-hrtime flag.");
}

/**
 * Gives a large array's memory back at once, so that the next problem finds it free. A small one is left to the garbage
 * collector, because the first buffer that is freed by hand makes all later JavaScript on typed arrays a little slower.
 */
export function freeFloats({ buffer }: Floats): void {
  if (buffer.byteLength >= LARGE_BYTES) buffer.transfer(0);
}

/** Buffers in the host's memory, timed by its clock. */
export class HostStage implements Stage {
  readonly input: Floats;
  readonly output: Floats;
  readonly #restores: boolean;
  #original: Floats = new Float32Array();

  /** With `addressOf`, the buffers start on a cache line, as native SIMD code wants. */
  constructor(private readonly transform: Transform, addressOf: (buffer: ArrayBuffer) => bigint = () => 0n) {
    prepareClock();
    const lengths = bufferLengths(transform);
    const Floats = floatsFor(transform);
    const allocate = (length: number): Floats => {
      const buffer = new ArrayBuffer(length * Floats.BYTES_PER_ELEMENT + 2 * ALIGNMENT);
      return new Floats(buffer, ALIGNMENT - Number(addressOf(buffer) % BigInt(ALIGNMENT)), length);
    };
    this.input = allocate(lengths.input);
    this.output = transform.inplace ? this.input : allocate(lengths.output);
    this.#restores = overwritesInput(transform);
  }

  load(input: Floats): void {
    this.#original = input;
    this.input.set(input);
  }

  loadNoise(): void {
    this.load(makeInput(this.transform));
  }

  /** Restores the input, then gives the milliseconds that `execute` took. */
  time(execute: () => void): number {
    if (this.#restores) this.input.set(this.#original);
    const start = performance.now();
    execute();
    return performance.now() - start;
  }

  outputOf(plan: Plan): Floats {
    this.output.fill(NaN);
    plan.time();
    return this.output;
  }

  free(): void {
    for (const floats of [this.input, this.output, this.#original]) freeFloats(floats);
  }
}
