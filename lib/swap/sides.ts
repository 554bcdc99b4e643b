import { distinct } from "../core/collections.ts";
import { UserError } from "../core/errors.ts";
import { type Combination, nameOf } from "../core/sweep/parameters.ts";
import { type EarlyFailure, findBaseline, isTuning, type Sweep, type SweepSide } from "../core/sweep/sweep.ts";
import { typable } from "../system/invocation.ts";
import { BASELINE } from "./choices.ts";
import type { SwapFlags } from "./flags.ts";
import { checkName } from "./names.ts";
import { checkKernels, hasFolder, listUsableVariants, type Project, readVariant, type Variant } from "./project.ts";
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
interface Baseline {
  variant: Variant;
  /** Its combination, as `--baseline` wrote it. Default: the first. */
  values?: string;
}

/** Each variant with each combination, after the baseline if there is one. */
function listSides(variants: readonly Variant[], sweep: Sweep, baseline?: Baseline): VariantSide[] {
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

/** `baseline` is absent where there is no benchmark. */
type SideChoices = Pick<SwapFlags, "suffixes" | "all" | "baseline">;

/** Finds the variants, and gives their sides. With a benchmark, the baseline comes first. */
export function readSides(project: Project, sweep: Sweep, { suffixes, all, baseline }: SideChoices): VariantSide[] {
  if (suffixes.length === 0 && !all && !isTuning(sweep)) {
    const script = typable("kernel_swap");
    throw new UserError(`Usage: ${script} <suffix>... [--test] [--nsys] [--ncu]. See \`${script} --help\`.`);
  }
  const values = isTuning(sweep) && baseline?.includes("=") ? baseline : undefined;
  const reference = baseline === undefined || values !== undefined ? [] : [baseline];
  [...reference, ...suffixes].forEach(checkName);
  const named = [...suffixes, ...all ? listUsableVariants(project) : []];
  const built = named.length > 0 ? named : [BASELINE];

  function variantOf(name: string): Variant {
    const isAsItStands = (baseline !== undefined || isTuning(sweep)) && name === BASELINE && !hasFolder(project, name);
    return isAsItStands ? { name, files: [], ignored: [] } : readVariant(project, name);
  }
  const known = distinct([...reference, ...built]).map(variantOf);
  // A sweep of the project as it stands swaps nothing, and so needs no folder of kernels.
  if (known.some(({ folder }) => folder !== undefined) || !isTuning(sweep)) checkKernels(project);
  const variants = known.filter(({ name }) => built.includes(name));
  const [first] = known;
  return listSides(variants, sweep, baseline !== undefined && first ? { variant: first, values } : undefined);
}

export function variantsOf(sides: readonly VariantSide[]): Variant[] {
  return distinct(sides.map(({ variant }) => variant));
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
