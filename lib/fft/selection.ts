import { zip } from "../core/collections.ts";
import { makeTag, type Precision, type Problem, type Transform } from "./problem.ts";

/** Which problems to keep. What is left out keeps all. */
export interface Filter {
  direction?: -1 | 1;
  inplace?: boolean;
  real?: boolean;
  precisions?: readonly Precision[];
  dimensions?: readonly number[];
  /** The least and the greatest length of x, y and z. */
  ranges?: readonly (readonly [min: number | undefined, max: number | undefined])[];
}

export function passes(transform: Transform, filter: Filter): boolean {
  const { precisions, dimensions, ranges } = filter;
  const inRange = (length: number, axis: number): boolean =>
    length >= (ranges?.[axis]?.[0] ?? length) && length <= (ranges?.[axis]?.[1] ?? length);
  return (precisions?.includes(transform.precision) ?? true) &&
    (dimensions?.includes(transform.length.length) ?? true) && transform.length.every(inRange) &&
    (["direction", "inplace", "real"] as const).every((key) => (filter[key] ?? transform[key]) === transform[key]);
}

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
