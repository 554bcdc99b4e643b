import type { CaseResult, Observation } from "../core/result_set.ts";
import type { CompareOptions, Side } from "./types.ts";

/** One case on both sides, or on the one side that has it. */
export type Pair =
  | { reference: CaseResult; candidate?: CaseResult }
  | { reference?: undefined; candidate: CaseResult };

/** The cases by key. A key that several share gives `undefined`. */
function uniqueBy(
  results: Iterable<CaseResult>,
  keyOf: (result: CaseResult) => string,
): Map<string, CaseResult | undefined> {
  const unique = new Map<string, CaseResult | undefined>();
  for (const result of results) {
    const key = keyOf(result);
    unique.set(key, unique.has(key) ? undefined : result);
  }
  return unique;
}

/** Whether both lists hold the same cases in the same order, each under a name of its own, as those of one run do. */
function haveSameCases(references: readonly CaseResult[], candidates: readonly CaseResult[]): boolean {
  if (references.length !== candidates.length) return false;
  if (!references.every(({ name, group }, i) => candidates[i]?.name === name && candidates[i].group === group)) {
    return false;
  }
  return new Set(references.map(({ name }) => name)).size === references.length;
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
  const areSingles = pairSingles && references.length === 1 && candidates.length === 1;
  if (areSingles || haveSameCases(references, candidates)) {
    return references.map((reference, i) => ({ reference, candidate: candidates[i] }));
  }
  const partners = new Map<CaseResult, CaseResult>();
  const free = new Set(candidates);
  const unpaired = (): CaseResult[] => references.filter((result) => !partners.has(result));
  const keys = [(result: CaseResult): string => `${result.group ?? ""}\n${result.name}`];
  if (!withinGroups) keys.push((result) => result.name);
  for (const keyOf of keys) {
    const offered = uniqueBy(free, keyOf);
    for (const [key, reference] of uniqueBy(unpaired(), keyOf)) {
      const candidate = offered.get(key);
      if (!reference || !candidate) continue;
      partners.set(reference, candidate);
      free.delete(candidate);
    }
  }
  const byId = new Map([...free].map((candidate) => [candidate.id, candidate]));
  for (const reference of unpaired()) {
    const candidate = reference.id === undefined ? undefined : byId.get(reference.id);
    if (!candidate || (reference.observations.length > 0 && candidate.observations.length > 0)) continue;
    if (free.delete(candidate)) partners.set(reference, candidate);
  }
  return [
    ...references.map((reference) => ({ reference, candidate: partners.get(reference) })),
    ...[...free].map((candidate) => ({ candidate })),
  ];
}

/** Where a process stands in its run. */
export type Position = Pick<Observation, "run" | "round">;

/** The values of the rounds that both sides have. `reference[i]` and `candidate[i]` were measured side by side. */
export interface PairedValues {
  reference: readonly number[];
  candidate: readonly number[];
  positions: readonly Position[];
}

/** A value for each of a side's processes. */
export interface Series {
  positions: readonly Position[];
  values: readonly number[];
}

/** Whether both lists hold the same rounds of one run, in rising order, as nearly all do. */
function areAligned(a: readonly Position[], b: readonly Position[]): boolean {
  const run = a[0]?.run;
  if (run === undefined || a.length !== b.length) return false;
  return a.every((own, i) => {
    const other = b[i];
    const rises = i === 0 || (own.round ?? 0) > (a[i - 1]?.round ?? 0);
    return rises && own.run === run && other?.run === run && other.round === own.round;
  });
}

/** The values by run and round. Of a round that was repeated, the last counts. */
function byRunAndRound({ positions, values }: Series): Map<string, Map<number, number>> {
  const runs = new Map<string, Map<number, number>>();
  values.forEach((value, i) => {
    const { run, round = 0 } = positions[i] ?? {};
    if (run === undefined) return;
    const rounds = runs.get(run) ?? new Map<number, number>();
    runs.set(run, rounds.set(round, value));
  });
  return runs;
}

/** Pairs the values that were measured in one round of one run, in the order of the rounds. */
export function pairRounds(a: Series, b: Series): PairedValues {
  if (areAligned(a.positions, b.positions)) return { reference: a.values, candidate: b.values, positions: a.positions };
  const reference: number[] = [];
  const candidate: number[] = [];
  const positions: Position[] = [];
  const partners = byRunAndRound(b);
  for (const [run, rounds] of byRunAndRound(a)) {
    for (const [round, value] of [...rounds].sort(([first], [second]) => first - second)) {
      const partner = partners.get(run)?.get(round);
      if (partner === undefined) continue;
      reference.push(value);
      candidate.push(partner);
      positions.push({ run, round });
    }
  }
  return { reference, candidate, positions };
}

/** Pairs the figures of two sides that were summarised by process. */
export function pairSides(reference: Side, candidate: Side): PairedValues {
  return pairRounds(
    { positions: reference.observations, values: reference.values },
    { positions: candidate.observations, values: candidate.values },
  );
}
