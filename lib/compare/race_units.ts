// A race is among figures that mean the same: 5 GB/s is not ahead of 10 ms.
import type { CaseResult, Failure } from "../core/result_set.ts";
import { quoted } from "../core/text.ts";

/** The cause given to a side whose figure measures something else than that of the first side. */
export const OTHER_UNIT = "other_unit";

/** Takes out of one case's race each side whose unit or direction is not that of the first with a figure. */
export function inOneUnit(results: readonly CaseResult[]): CaseResult[] {
  const model = results.find(({ observations }) => observations.length > 0);
  return results.map((result) => {
    const { unit, higherIsBetter = false, observations, failures } = result;
    const isAlike = unit === model?.unit && higherIsBetter === (model?.higherIsBetter ?? false);
    if (isAlike || observations.length === 0) return result;
    const detail = `its figure is in ${quoted(unit ?? "")}, which cannot be set against ${quoted(model?.unit ?? "")}`;
    const failure: Failure = { status: "failed", cause: OTHER_UNIT, detail };
    return { ...result, observations: [], failures: [...failures, failure] };
  });
}
