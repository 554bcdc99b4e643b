import type { Observation } from "../../core/result_set.ts";

/** All of an observation but its samples. The results of a process mostly share one. */
type Origin = Omit<Observation, "samples">;

function haveOneOrigin(a: Origin, b: Origin): boolean {
  return a.round === b.round && a.run === b.run && a.host === b.host && a.device === b.device && a.gpu === b.gpu &&
    a.solver === b.solver;
}

/** Observations as columns of numbers, in a fifth of the memory that they take as objects. */
export class PackedObservations {
  readonly #origins: Origin[] = [];
  /** Where the samples of each end. */
  readonly #ends: number[] = [];
  readonly #samples: number[] = [];

  /** Gives the number by which to ask for it. */
  add(samples: readonly number[], origin: Origin): number {
    const last = this.#origins.at(-1);
    this.#origins.push(last && haveOneOrigin(last, origin) ? last : origin);
    for (const value of samples) this.#samples.push(value);
    return this.#ends.push(this.#samples.length) - 1;
  }

  roundAt(number: number): number | undefined {
    return this.#origins[number]?.round;
  }

  at(number: number): Observation {
    const { run, round, host, device, gpu, solver } = this.#origins[number] ?? {};
    const start = number === 0 ? 0 : this.#ends[number - 1];
    return { samples: this.#samples.slice(start, this.#ends[number]), run, round, host, device, gpu, solver };
  }
}
