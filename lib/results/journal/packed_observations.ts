import { unpackSamples } from "../../core/packed_results.ts";
import type { Observation } from "../../core/result_set.ts";

/** All of an observation but its samples. The results of a process mostly share one. */
type Origin = Omit<Observation, "samples">;

const BLOCK = 2 ** 13;

/** A growing list of numbers outside V8's heap, which lets garbage pile up to several times what it holds. */
class Column {
  readonly #blocks: (Float64Array | Uint32Array)[] = [];
  readonly #Block: typeof Float64Array | typeof Uint32Array;
  length: number = 0;

  constructor(Block: typeof Float64Array | typeof Uint32Array) {
    this.#Block = Block;
  }

  push(value: number): void {
    const block = this.#blocks[Math.floor(this.length / BLOCK)] ??= new this.#Block(BLOCK);
    block[this.length++ % BLOCK] = value;
  }

  at(index: number): number {
    return this.#blocks[Math.floor(index / BLOCK)]?.[index % BLOCK] ?? NaN;
  }
}

/** Observations as columns of numbers, in an eighth of the memory that they take as objects. */
export class PackedObservations {
  /** An observation without samples for each origin. */
  readonly #models: Observation[] = [];
  readonly #modelIndices: Column = new Column(Uint32Array);
  /** Where the samples of each end. */
  readonly #ends: Column = new Column(Uint32Array);
  readonly #samples: Column = new Column(Float64Array);

  /** Gives the number by which to name an origin. */
  addOrigin({ run, round, host, device, gpu, solver }: Origin): number {
    return this.#models.push({ samples: [], run, round, host, device, gpu, solver }) - 1;
  }

  /** Gives the number by which to ask for the observation. */
  add(samples: readonly number[], origin: number): number {
    for (const value of samples) this.#samples.push(value);
    this.#modelIndices.push(origin);
    this.#ends.push(this.#samples.length);
    return this.#ends.length - 1;
  }

  roundAt(number: number): number | undefined {
    return this.#models[this.#modelIndices.at(number)]?.round;
  }

  at(number: number): Observation {
    const start = number === 0 ? 0 : this.#ends.at(number - 1);
    const samples = unpackSamples(this.#samples, start, this.#ends.at(number));
    return { ...this.#models[this.#modelIndices.at(number)], samples };
  }
}
