import type { Transform } from "../fft/problem.ts";

/** Real numbers, or complex ones with their parts side by side. */
export type Floats = Float32Array<ArrayBuffer> | Float64Array<ArrayBuffer>;

/** The buffers of one transform, and the clock of the processor that holds them. */
export interface Stage {
  /** Sets the input that every run starts from. */
  load(input: Floats): void;
  /** Restores the input, then gives the milliseconds that `execute` took. */
  time(execute: () => void): number;
  /** Runs `execute` with no earlier result left in the buffers, and gives its output. */
  outputOf(execute: () => void): Floats;
}

/** One FFT implementation. */
export interface Backend<S extends Stage = Stage> {
  /** Says what is being timed. */
  title: string;
  /** Back ends with the same place share one stage, so that none is luckier with its addresses. */
  place: string;
  /** How long the best time must have stood before warm-up ends. */
  warmupMs: number;
  /** An estimate, which leaves out the input that is given to the stage. */
  hostBytes(transform: Transform): number;
  createStage(transform: Transform): S;
  /** Gives the call that runs the transform. It may overwrite the stage's buffers. */
  plan(transform: Transform, stage: S): () => void;
}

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
