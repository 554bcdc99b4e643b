// A run keeps every record, and 10,000 cases in 100 rounds make two million results. As objects they take over a
// gigabyte, so a large record keeps only its numbers, and makes its results when they are asked for.
import type { ProcessRecord, Result } from "./process_record.ts";

/** Smaller records stay as they are. */
export const FEWEST_PACKED = 200;

interface Packed {
  /** Each result without its samples. Rounds share these. */
  facts: readonly Result[];
  /** Where each result's samples start, and at the end how many there are. */
  starts: Uint32Array;
  samples: Float64Array;
  /** The number of each case of the run. */
  numbers: ReadonlyMap<string, number>;
  /** By that number: the index of the case's result, plus one. */
  places: Uint32Array;
}

const packedRecords = new WeakMap<ProcessRecord, Packed>();

const ONE_SAMPLE: readonly number[] = [NaN];

/**
 * Some packed samples as a list. What is unpacked is made by copying and not by a literal: if the first few objects from
 * a literal outlive a collection, V8 makes all the rest in its old space, where they pile up.
 */
export function unpackSamples(packed: { at(index: number): number | undefined }, start: number, end: number): number[] {
  const samples = ONE_SAMPLE.slice(0, end - start);
  for (let i = start; i < end; i++) samples[i - start] = packed.at(i) ?? NaN;
  return samples;
}

function resultAt({ facts, starts, samples }: Packed, index: number): Result {
  const start = starts[index] ?? 0;
  const end = starts[index + 1] ?? 0;
  return { ...facts[index] as Result, samples: unpackSamples(samples, start, end) };
}

/** Packs the records of one run. */
export class ResultPacker {
  readonly #numbers = new Map<string, number>();
  /** By their JSON. */
  readonly #facts = new Map<string, Result>();

  #factsOf(result: Result): Result {
    const text = JSON.stringify({ ...result, samples: [] });
    // Parsing drops the fields that are undefined, and frees the output that the names were cut from.
    const facts: Result = this.#facts.get(text) ?? JSON.parse(text);
    this.#facts.set(text, facts);
    if (!this.#numbers.has(facts.case)) this.#numbers.set(facts.case, this.#numbers.size);
    return facts;
  }

  /** Changes a large record in place. It reads as before, but gives new objects each time. */
  pack(record: ProcessRecord): void {
    if (packedRecords.has(record) || record.sides.length !== 1 || record.results.length < FEWEST_PACKED) return;
    const { results } = record;
    const facts = results.map((result) => this.#factsOf(result));
    const starts = new Uint32Array(results.length + 1);
    results.forEach(({ samples }, i) => starts[i + 1] = (starts[i] ?? 0) + samples.length);
    const samples = new Float64Array(starts.at(-1) ?? 0);
    const places = new Uint32Array(this.#numbers.size);
    results.forEach((result, i) => {
      samples.set(result.samples, starts[i]);
      places[this.#numbers.get(result.case) ?? 0] = i + 1;
    });
    keepPacked(record, { facts, starts, samples, numbers: this.#numbers, places });
  }
}

/** A function of its own, so that the getter's closure keeps no result in memory. */
function keepPacked(record: ProcessRecord, packed: Packed): void {
  packedRecords.set(record, packed);
  Object.defineProperty(record, "results", { get: () => packed.facts.map((_, i) => resultAt(packed, i)) });
}

/** The ids of a record's cases. */
export function caseIdsOf(record: ProcessRecord): string[] {
  return (packedRecords.get(record)?.facts ?? record.results).map((result) => result.case);
}

/** A record's results for some cases. */
export function resultsFor(record: ProcessRecord, ids: ReadonlySet<string>): Result[] {
  const packed = packedRecords.get(record);
  if (!packed) return record.results.filter((result) => ids.has(result.case));
  const places = [...ids].map((id) => packed.places[packed.numbers.get(id) ?? -1] ?? 0);
  return places.filter((place) => place > 0).map((place) => resultAt(packed, place - 1));
}
