import { zip } from "../core/collections.ts";
import { makeTag, type Precision, type Problem } from "./problem.ts";

export interface RadixOptions {
  radix: number;
  batch: number;
  /** The least and the greatest length of x, y and z. */
  ranges: readonly (readonly [min: number, max: number])[];
  dimensions: readonly number[];
  precisions: readonly Precision[];
}

/** All axes grow together, until any passes its maximum. */
function growingLengths(ranges: RadixOptions["ranges"], radix: number): number[][] {
  const lengths: number[][] = [];
  let length = ranges.map(([min]) => min);
  while (zip(length, ranges).every(([n, [, max]]) => n <= max)) {
    lengths.push(length);
    length = length.map((n) => n * radix);
  }
  return lengths;
}

/** The problems that `run` times when no suite is named, in the original's order. */
export function* radixProblems({ radix, batch, ranges, dimensions, precisions }: RadixOptions): Generator<Problem> {
  for (const dimension of dimensions) {
    const lengths = growingLengths(ranges.slice(0, dimension), radix);
    for (const direction of [-1, 1] as const) {
      for (const precision of precisions) {
        for (const [real, inplace] of [[true, true], [true, false], [false, true], [false, false]] as const) {
          for (const length of lengths) {
            const transform = { length, batch, direction, real, inplace, precision };
            yield { ...transform, tag: makeTag(`radix${radix}`, transform) };
          }
        }
      }
    }
  }
}
