import type { Transform } from "../problem.ts";
import type { Timing } from "../timing.ts";

/** Real numbers, or complex ones with their parts side by side. */
export type Floats = Float32Array<ArrayBuffer> | Float64Array<ArrayBuffer>;

/** The buffers of one transform, and the clock of the processor that holds them. */
export interface Stage {
  /** How a GPU is timed. A CPU has only one way. */
  readonly timing?: Timing;
  /** Sets the input that every run starts from. */
  load(input: Floats): void;
  /** Sets the input to noise, in the quickest way. It is good for timing, but not always for checking the output. */
  loadNoise(): void;
  /** Runs a plan with no earlier result left in the buffers, and gives its output. */
  outputOf(plan: Plan): Floats;
  free(): void;
}

/** A transform that is ready to run on its stage. */
export interface Plan {
  /** Runs the transform on the stage's input, and gives the milliseconds that it took. */
  time(): number;
  free(): void;
}

/** How long the best time must have stood before warm-up ends. */
export interface Warmup {
  /** For the first problem of a process, which finds the processor idle. */
  firstMs: number;
  laterMs: number;
}

/** One FFT implementation. */
export interface Backend<S extends Stage = Stage> {
  /** Says what is being timed. */
  title: string;
  /** Back ends with the same place share one stage, so that none is luckier with its addresses. */
  place: string;
  warmup: Warmup;
  /** An estimate. */
  hostBytes(transform: Transform): number;
  createStage(transform: Transform, timing: Timing): S;
  /** It may overwrite the stage's buffers. */
  plan(transform: Transform, stage: S): Plan;
}

/** The GPU's stream cannot be held, so only the `launch` way of timing is left. The message says why. */
export class CannotHold extends Error {}

/** The problem is sound, but this back end or this machine cannot do it. */
export class Skipped extends Error {}

/** A call to the GPU's runtime failed. */
export class RuntimeFailure extends Error {
  constructor(readonly call: string, readonly code: number, text: string) {
    super(text);
  }
}

export function requireMemory(bytes: number, freeBytes: number, where: string): void {
  if (bytes <= freeBytes) return;
  const gib = (size: number): string => `${Number((size / 2 ** 30).toPrecision(3))} GiB`;
  throw new Skipped(`Problem size (${gib(bytes)}) is more than the ${gib(freeBytes)} free on ${where}`);
}
