// A case may be a total of parts, as a program's GPU time is of its kernels. Each process keeps its own.
import { groupBy } from "./collections.ts";
import { sum } from "./numbers.ts";
import type { Part } from "./process_record.ts";
import type { CaseResult, Observation } from "./result_set.ts";

/** The case that a profile is. */
export const GPU_TIME = "GPU time";

/** One process's figure, or what it will become. */
type Total = Pick<Observation, "samples" | "parts">;

export function msOf(parts: readonly Part[]): number {
  return sum(parts.map(({ ms }) => ms));
}

export function launchesOf(parts: readonly Part[]): number {
  return sum(parts.map(({ launches }) => launches));
}

export function totalOf(parts: readonly Part[]): Total {
  return { samples: [msOf(parts)], parts };
}

export function hasParts({ observations }: CaseResult): boolean {
  return observations[0]?.parts !== undefined;
}

/** The total of only the parts whose name matches, or `undefined` if none does. */
export function keepParts<Kept extends Total>(total: Kept, filter: Pick<RegExp, "test">): Kept | undefined {
  const parts = total.parts?.filter(({ name }) => filter.test(name)) ?? [];
  return msOf(parts) > 0 ? { ...total, ...totalOf(parts) } : undefined;
}

/** A total without some of its parts, and those as plain cases. A process that has no other part gives no figure. */
export function splitTotal(total: CaseResult, isLeftOut: (name: string) => boolean): [CaseResult, CaseResult[]] {
  const narrowed = (isKept: (name: string) => boolean): CaseResult => ({
    ...total,
    observations: total.observations.flatMap((one) => keepParts(one, { test: isKept }) ?? []),
  });
  return [narrowed((name) => !isLeftOut(name)), casesOfParts(narrowed(isLeftOut))];
}

/** Whether the rules have taken every part out of a total. */
export function isEmptied({ observations, ungatedParts }: CaseResult): boolean {
  return observations.length === 0 && ungatedParts !== undefined;
}

/** The time of one launch, in each process that has any of its parts. */
export function timesForEach(observations: readonly Observation[]): Observation[] {
  return observations.flatMap(({ parts = [], ...observation }) => {
    const each = msOf(parts) / launchesOf(parts);
    return each > 0 && each < Infinity ? { ...observation, samples: [each] } : [];
  });
}

/** A plain case for each name among a total's parts, with the time of one launch. The longest in all come first. */
export function casesOfParts(total: CaseResult): CaseResult[] {
  const { observations, unit, higherIsBetter } = total;
  const prefix = total.name.replace(GPU_TIME, "");
  const byProcess = observations.map(({ parts = [] }) => groupBy(parts, ({ name }) => name));
  const byName = groupBy(observations.flatMap(({ parts = [] }) => parts), ({ name }) => name);
  return [...byName].sort(([, a], [, b]) => msOf(b) - msOf(a)).flatMap(([name, all]) => {
    const own = timesForEach(observations.map((one, i) => ({ ...one, parts: byProcess[i]?.get(name) })));
    const calls = Math.round(launchesOf(all) / own.length);
    return own.length > 0 ? { name: prefix + name, observations: own, failures: [], calls, unit, higherIsBetter } : [];
  });
}

/** The cases, each total followed by its parts as plain cases. */
export function withPartsAsCases(cases: readonly CaseResult[]): CaseResult[] {
  return cases.flatMap((item) => hasParts(item) ? [item, ...casesOfParts(item)] : item);
}
