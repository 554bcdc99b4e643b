import { UserError } from "../core/errors.ts";
import { checkNames, nameOf } from "../core/sweep/parameters.ts";
import type { SweepSide } from "../core/sweep/sides.ts";
import { findBaseline, isTuning, type Sweep } from "../core/sweep/sweep.ts";
import type { CommandSide } from "../run/command/sides.ts";

/** Where several commands are swept, this is the parameter that says which. */
const WHICH = "side";

/** Each side with each combination. The one that `baseline` names comes first. */
export function sweepSides(
  sides: readonly CommandSide[],
  sweep: Sweep,
  baseline?: string,
): (CommandSide & SweepSide)[] {
  if (!isTuning(sweep)) {
    if (baseline === undefined) return sides.map((side) => ({ ...side, values: {} }));
    throw new UserError("--baseline names values of --param. Without that, the first command is the reference.");
  }
  const hasSeveral = sides.length > 1;
  if (hasSeveral) checkNames([...sweep.parameters, ...sweep.caseParameters], [WHICH]);
  const first = baseline === undefined ? undefined : findBaseline(sweep, baseline);
  const combinations = first ? [first, ...sweep.combinations.filter((values) => values !== first)] : sweep.combinations;
  return sides.flatMap((side) =>
    combinations.map((values) =>
      hasSeveral
        ? { ...side, name: `${side.name} ${nameOf(values)}`, values: { [WHICH]: side.name, ...values } }
        : { ...side, name: nameOf(values), values }
    )
  );
}
