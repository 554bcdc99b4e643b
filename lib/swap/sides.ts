import { type Combination, nameOf } from "../core/sweep/parameters.ts";
import type { EarlyFailure, SweepSide } from "../core/sweep/sides.ts";
import { findBaseline, isTuning, type Sweep } from "../core/sweep/sweep.ts";
import type { Variant } from "./project.ts";
import type { VariantRun } from "./runs.ts";

/** One thing to build and time: a variant, with one value for each parameter. */
export interface VariantSide {
  name: string;
  variant: Variant;
  values: Combination;
  /** It is a baseline whose variant is not swept. */
  isOutsider?: boolean;
}

/** Why a side goes no further. `code` is the exit status of a failed build. */
export type SideFailure = EarlyFailure & { code?: number };

/** A side after its build. */
export interface BuiltSide extends VariantSide {
  /** Present if it was built, and something is to run. Sides with one and the same build command share it. */
  run?: VariantRun;
  failure?: SideFailure;
}

export type ReadySide = BuiltSide & { run: VariantRun };

export function isReady(side: BuiltSide): side is ReadySide {
  return side.run !== undefined && side.failure === undefined;
}

/** Gives the sides again, with the failures that a later step found, by the sides' names. */
export function withFailures(sides: readonly BuiltSide[], failures: ReadonlyMap<string, SideFailure>): BuiltSide[] {
  return sides.map((side) => ({ ...side, failure: side.failure ?? failures.get(side.name) }));
}

/** The reference of a benchmark. */
export interface Baseline {
  variant: Variant;
  /** Its combination, as `--baseline` wrote it. Default: the first. */
  values?: string;
}

/** Each variant with each combination, after the baseline if there is one. */
export function listSides(variants: readonly Variant[], sweep: Sweep, baseline?: Baseline): VariantSide[] {
  const isNamed = !isTuning(sweep) || variants.length > 1;
  const sides: VariantSide[] = variants.flatMap((variant) =>
    sweep.combinations.map((values) => {
      const name = [isNamed ? variant.name : "", nameOf(values)].join(" ").trim();
      return { name, variant, values };
    })
  );
  if (!baseline) return sides;
  const { variant } = baseline;
  const values = baseline.values === undefined ? sweep.combinations[0] ?? {} : findBaseline(sweep, baseline.values);
  const reference = sides.find((side) => side.variant.name === variant.name && side.values === values) ??
    { name: variant.name, variant, values, isOutsider: true };
  return [reference, ...sides.filter((side) => side !== reference)];
}

/** The sides as a sweep's reports know them. `twins` gives the side that was timed in another's place. */
export function toSweepSides(sides: readonly BuiltSide[], twins: ReadonlyMap<string, string>): SweepSide[] {
  const swept = new Set(sides.filter(({ isOutsider }) => !isOutsider).map(({ variant }) => variant));
  return sides.map(({ name, variant, values, isOutsider, failure }) => ({
    name,
    values: isOutsider || swept.size > 1 ? { suffix: variant.name, ...values } : values,
    isOutsider,
    failure,
    sameAs: twins.get(name),
  }));
}
