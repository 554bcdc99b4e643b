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

/** What is known of the unit of some figures. */
interface Measured extends Pick<CaseResult, "unit" | "printedUnit"> {
  samples: readonly number[];
}

/** Beyond this ratio, a figure without a unit was more likely printed with another prefix. */
const SAME_PREFIX_WITHIN = 10;

/** What `own` figures are multiplied by to be in the unit of `model`, or `undefined` if they measure something else. */
export function factorInto(own: Measured, model: Measured): number | undefined {
  if (own.unit === undefined || model.unit === undefined) return undefined;
  if (own.unit !== "" && model.unit !== "") return conversion(own.unit, model.unit);
  // Commit 091b9df stored the bare number of a metric. It is in the unit that the same program prints today.
  const factor = conversion(own.unit || model.printedUnit || "", model.unit || own.printedUnit || "");
  const ratio = (own.samples[0] ?? NaN) * (factor ?? NaN) / (model.samples[0] ?? NaN);
  return Math.max(ratio, 1 / ratio) < SAME_PREFIX_WITHIN ? factor : undefined;
}

function measuredOf({ unit, printedUnit, observations }: CaseResult): Measured {
  return { unit, printedUnit, samples: observations[0]?.samples ?? [] };
}

/** The case in the unit of another. It comes back as it is where that one measures something else. */
export function inUnitOf<Case extends CaseResult>(model: CaseResult, item: Case): Case {
  const factor = item.unit === model.unit ? undefined : factorInto(measuredOf(item), measuredOf(model));
  if (factor === undefined) return item;
  const observations = item.observations.map((one) => ({
    ...one,
    samples: one.samples.map((value) => value * factor),
  }));
  return { ...item, unit: model.unit, observations, step: item.step && item.step * factor };
}
