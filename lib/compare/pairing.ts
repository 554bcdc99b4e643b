import { groupBy } from "../core/collections.ts";
import type { CaseResult, Observation } from "../core/result_set.ts";
import type { CompareOptions } from "./types.ts";

/** At least one side is present. */
export interface Pair {
  reference?: CaseResult;
  candidate?: CaseResult;
}

/**
 * Matches cases by group and name, then those left over by name alone where that is unambiguous. A process that fails
 * before it names its case is matched by its id.
 */
export function pairCases(
  references: readonly CaseResult[],
  candidates: readonly CaseResult[],
  { withinGroups, pairSingles }: CompareOptions,
): Pair[] {
  if (pairSingles && references.length === 1 && candidates.length === 1) {
    return [{ reference: references[0], candidate: candidates[0] }];
  }
  const partners = new Map<CaseResult, CaseResult>();
  const free = new Set(candidates);
  const keys = [(result: CaseResult): string => `${result.group ?? ""}\n${result.name}`];
  if (!withinGroups) keys.push((result) => result.name);
  for (const keyOf of keys) {
    const offered = groupBy(free, keyOf);
    for (const [key, [reference, rival]] of groupBy(references.filter((result) => !partners.has(result)), keyOf)) {
      const [candidate, other] = offered.get(key) ?? [];
      if (!candidate || rival || other) continue;
      partners.set(reference!, candidate);
      free.delete(candidate);
    }
  }
  const byId = new Map([...free].map((candidate) => [candidate.id, candidate]));
  for (const reference of references.filter((result) => result.id !== undefined && !partners.has(result))) {
    const candidate = byId.get(reference.id);
    if (!candidate || (reference.observations.length > 0 && candidate.observations.length > 0)) continue;
    if (free.delete(candidate)) partners.set(reference, candidate);
  }
  return [
    ...references.map((reference) => ({ reference, candidate: partners.get(reference) })),
    ...[...free].map((candidate) => ({ candidate })),
  ];
}

/** The indices of the observations that were made side by side, in one round of one run. */
export function pairRounds(reference: readonly Observation[], candidate: readonly Observation[]): [number, number][] {
  const keyOf = ({ run, round }: Observation): string => `${round} ${run}`;
  const indices = new Map(candidate.map((observation, index) => [keyOf(observation), index]));
  return reference.flatMap((observation, index): [number, number][] => {
    const partner = observation.run === undefined ? undefined : indices.get(keyOf(observation));
    return partner === undefined ? [] : [[index, partner]];
  });
}
