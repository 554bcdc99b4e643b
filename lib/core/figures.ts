// Turning the figures of a case into another unit, and joining their steps.
import type { CaseResult } from "./result_set.ts";
import { conversion } from "./unit_table.ts";

/** The step of figures that were printed in several. `%g` prints 1.50 as 1.5, so the finest one counts. */
export function finestStep(first: number | undefined, second: number | undefined): number | undefined {
  return first === undefined || second === undefined ? undefined : Math.min(first, second);
}

/** The step of the figures of several cases together. */
export function stepOfAll(cases: readonly { step?: number }[]): number | undefined {
  return cases.reduce((finest, { step }) => finestStep(finest, step), cases[0]?.step);
}

/** The case in another unit. It comes back as it is where that unit measures something else. */
export function inUnit(item: CaseResult, unit: string | undefined): CaseResult {
  if (unit === undefined || item.unit === undefined || item.unit === unit) return item;
  const factor = conversion(item.unit, unit);
  if (factor === undefined) return item;
  const observations = item.observations.map((one) => ({
    ...one,
    samples: one.samples.map((value) => value * factor),
  }));
  return { ...item, unit, observations, step: item.step && item.step * factor };
}
