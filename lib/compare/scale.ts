import type { CaseResult, ResultSet } from "../core/result_set.ts";

/** What a figure means. */
export interface Scale {
  unit: string;
  higherIsBetter: boolean;
}

/** A case's own unit and direction, or else its set's. */
export function scaleOf(own: Pick<CaseResult, "unit" | "higherIsBetter"> | undefined, set: ResultSet): Scale {
  return { unit: own?.unit ?? set.unit, higherIsBetter: own?.higherIsBetter ?? set.higherIsBetter ?? false };
}
