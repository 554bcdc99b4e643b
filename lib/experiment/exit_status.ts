import { failsGate, isCaughtBy, type StricterGate } from "../compare/gate.ts";
import { VERDICTS } from "../compare/order.ts";
import type { Comparison } from "../compare/types.ts";
import { UserError } from "../core/errors.ts";
import type { ResultSet } from "../core/result_set.ts";
import { listSome, plural, printable } from "../core/text.ts";

/** The error for a comparison in which no case could be judged. */
function nothingToCompare({ reference, candidate, counts }: Comparison): UserError {
  const found = VERDICTS.filter((verdict) => counts[verdict] > 0).map((verdict) => `${counts[verdict]} ${verdict}`);
  const nextStep = counts.failed > 0 ? "Mend the failures" : "Run the same cases on both sides";
  // The sides of one run share their source.
  const key = reference.source === candidate.source ? "label" : "source";
  return new UserError(
    `Nothing to compare: no case has a figure in both ${reference[key]} and ${candidate[key]} ` +
      `(${found.join(", ") || "no cases"}). ${nextStep}.`,
  );
}

/** Throws if a comparison could judge no case. */
export function refuseEmpty(comparisons: readonly Comparison[]): void {
  const empty = comparisons.find(({ overall }) => overall === "empty");
  if (empty) throw nothingToCompare(empty);
}

/** 1 if a case is slower, now fails or is caught by `failOn`, else 0. Throws if a comparison is empty. */
export function exitStatusOf(comparisons: readonly Comparison[], failOn: readonly StricterGate[] = []): number {
  refuseEmpty(comparisons);
  return comparisons.some(({ cases }) => cases.some((item) => failsGate(item, failOn))) ? 1 : 0;
}

/** For sets that are compared with nothing: 1 if a process failed, else 0. Throws if one has no case. */
export function baselineStatusOf(sets: readonly ResultSet[]): number {
  const empty = sets.find(({ cases }) => cases.length === 0);
  if (empty) throw new UserError(`${empty.source} holds no case. Check that the benchmark prints its results.`);
  const failures = sets.flatMap(({ cases }) => cases).flatMap((item) => item.failures);
  return failures.some(({ status }) => status === "failed") ? 1 : 0;
}

/** A line for each stricter gate that caught a case, since the headline does not say why the status is 1. */
export function describeCaught(comparisons: readonly Comparison[], failOn: readonly StricterGate[]): string[] {
  return comparisons.flatMap(({ cases, candidate }) =>
    failOn.flatMap((gate) => {
      const names = cases.filter((item) => isCaughtBy(item, gate)).map(({ label }) => label);
      if (names.length === 0) return [];
      const count = plural(names.length, "case is", "cases are");
      return [printable(`--fail-on ${gate}: ${count} ${gate} in ${candidate.label}: ${listSome(names)}.`)];
    })
  );
}
