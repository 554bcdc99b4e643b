import type { Precision, Transform } from "./problem.ts";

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
