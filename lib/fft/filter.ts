import type { Precision, Transform } from "./problem.ts";

/** Which problems to keep. What is left out keeps all. */
export interface Filter {
  direction?: -1 | 1;
  inplace?: boolean;
  real?: boolean;
  precisions: readonly Precision[];
  dimensions: readonly number[];
}

export function passes(transform: Transform, filter: Filter): boolean {
  return filter.precisions.includes(transform.precision) && filter.dimensions.includes(transform.length.length) &&
    (["direction", "inplace", "real"] as const).every((key) => (filter[key] ?? transform[key]) === transform[key]);
}
