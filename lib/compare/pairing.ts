import { differenceOf, isNamedAlike, matchCases } from "../core/case_matching.ts";
import { groupBy, zip } from "../core/collections.ts";
import { inUnitOf } from "../core/figures.ts";
import type { CaseResult, Observation, ResultSet } from "../core/result_set.ts";
import type { CompareOptions, Side } from "./types.ts";

/** One case on both sides, or on the one side that has it. */
export type Pair =
  | { reference: CaseResult; candidate?: CaseResult }
  | { reference?: undefined; candidate: CaseResult };

/** Whether both lists hold the same cases in the same order, each under a name of its own, as those of one run do. */
function haveSameCases(references: readonly CaseResult[], candidates: readonly CaseResult[]): boolean {
  if (references.length !== candidates.length) return false;
  const isSame = ([a, b]: [CaseResult, CaseResult]): boolean => a.group === b.group && isNamedAlike(a, b);
  return zip(references, candidates).every(isSame) &&
    new Set(references.map(({ name }) => name)).size === references.length;
}

/** Two lone commands are a pair whatever they are called, but two sizes of one problem are not. */
function areLoneCommands([reference, ...others]: readonly CaseResult[], candidates: readonly CaseResult[]): boolean {
  const [candidate] = candidates;
  if (!reference || !candidate || others.length + candidates.length > 1) return false;
  return !reference.keys || !candidate.keys || differenceOf(reference, candidate).count === 0;
}

function pairOf(reference: CaseResult, candidate: CaseResult | undefined): Pair {
  const isTimed = reference.observations.length > 0;
  if (!candidate || !isTimed) return { reference, candidate };
  // A stored number with no unit takes that of today's run, and never the other way round.
  if (reference.unit === "") return { reference: inUnitOf(candidate, reference), candidate };
  return { reference, candidate: inUnitOf(reference, candidate) };
}

/**
 * Matches cases within their groups, then those left over across groups, and puts each pair in one unit. A process that
 * fails before it names its case is matched by its id.
 */
export function pairCases(
  references: readonly CaseResult[],
  candidates: readonly CaseResult[],
  { withinGroups, pairSingles }: CompareOptions,
): Pair[] {
  if ((pairSingles && areLoneCommands(references, candidates)) || haveSameCases(references, candidates)) {
    return references.map((reference, i) => pairOf(reference, candidates[i]));
  }
  const partners = new Map<CaseResult, CaseResult>();
  const free = new Set(candidates);
  const unpaired = (): CaseResult[] => references.filter((result) => !partners.has(result));
  function match(own: readonly CaseResult[], offered: readonly CaseResult[] = []): void {
    for (const [reference, candidate] of matchCases(own, offered)) {
      partners.set(reference, candidate);
      free.delete(candidate);
    }
  }
  const byGroup = groupBy(candidates, ({ group = "" }) => group);
  for (const [group, own] of groupBy(references, ({ group = "" }) => group)) match(own, byGroup.get(group));
  if (!withinGroups) match(unpaired(), [...free]);
  const byId = new Map([...free].map((candidate) => [candidate.id, candidate]));
  for (const reference of unpaired()) {
    const candidate = reference.id === undefined ? undefined : byId.get(reference.id);
    if (!candidate || (reference.observations.length > 0 && candidate.observations.length > 0)) continue;
    if (free.delete(candidate)) partners.set(reference, candidate);
  }
  return [
    ...references.map((reference) => pairOf(reference, partners.get(reference))),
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

/** The formats whose cases are named after what was run. The others name the problem, such as a matrix's size. */
const NAMED_BY_PROGRAM = [undefined, "table", "hyperfine", "google-benchmark", "pytest-benchmark", "rocprof", "nsys"];

/** Two commands timed alone are meant to be compared. Two problems of different sizes are not. */
export function isLoneCommand({ kind, format, cases }: ResultSet): boolean {
  return kind === "other" && cases.length === 1 && NAMED_BY_PROGRAM.includes(format);
}
