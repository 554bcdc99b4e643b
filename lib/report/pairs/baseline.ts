import { summariseSide } from "../../compare/evidence.ts";
import { setsOf } from "../../compare/order.ts";
import type { Settings, Side } from "../../compare/types.ts";
import { describeCause, firstFailure, withLog } from "../../core/causes.ts";
import type { CaseResult, ResultSet } from "../../core/result_set.ts";
import { plural } from "../../core/text.ts";
import { formatValue } from "../../core/units.ts";
import type { Measure } from "../../stats/summary.ts";
import type { Results } from "./types.ts";

// What reports say of a set that is compared with nothing.

/** A case's figure, as a comparison by process would give it. */
export function summariseAlone(result: CaseResult, measure?: Measure): Side {
  const settings: Settings = {
    by: "process",
    method: "log-t",
    measure,
    correction: "none",
    significance: 1,
    threshold: 0,
  };
  return summariseSide(result, settings);
}

/** From the least sample to the greatest. Empty with fewer than two. */
export function formatSampleRange({ observations }: CaseResult, unit: string): string {
  const samples = observations.flatMap((observation) => observation.samples);
  if (samples.length < 2) return "";
  const least = samples.reduce((a, b) => Math.min(a, b));
  const greatest = samples.reduce((a, b) => Math.max(a, b));
  return `${formatValue(least, unit)} to ${formatValue(greatest, unit)}`;
}

/** How a case failed or was skipped, if it did. */
export function describeFailure({ failures, observations }: CaseResult): string | undefined {
  const first = firstFailure(failures);
  if (!first) return undefined;
  const processes = failures.length + observations.length;
  const often = observations.length > 0 ? ` in ${failures.length} of ${processes} processes` : "";
  return `${first.status}${often} (${withLog(describeCause(first), first.log)})`;
}

/** How many of a set's cases were timed, as a sentence without its full stop. */
export function describeTimed({ label, cases }: ResultSet): string {
  const timed = cases.filter(({ observations }) => observations.length > 0).length;
  return `${label} has figures for ${timed} of ${plural(cases.length, "case")}`;
}

export function baselineHeadline(set: ResultSet): string {
  return `BASELINE: ${describeTimed(set)}`;
}

/** The sets that are in no comparison. */
export function baselinesOf({ sets = [], comparisons }: Results): ResultSet[] {
  const compared = new Set(setsOf(comparisons));
  return sets.filter((set) => !compared.has(set));
}
