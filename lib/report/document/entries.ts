import type { Comparison } from "../../compare/types.ts";
import { distinct, groupBy } from "../../core/collections.ts";
import { product } from "../../core/numbers.ts";
import type { ResultSet } from "../../core/result_set.ts";
import { parseToken } from "../../fft/token.ts";
import { describeFailure, summariseAlone } from "../baseline.ts";
import type { Results } from "../results.ts";
import type { Entry, Lineup } from "./types.ts";

type Draft = Omit<Entry, "id" | "elements">;

function comparedEntries({ cases, reference, candidate }: Comparison): Draft[] {
  return cases.map((judged) => {
    const { name, label, group, note } = judged;
    return {
      name,
      label,
      group,
      note,
      judged,
      sets: [reference, candidate],
      sides: [judged.reference, judged.candidate],
    };
  });
}

function loneEntries(set: ResultSet, measure: Results["measure"]): Draft[] {
  return set.cases.map((result) => {
    const { name, label = name, group } = result;
    return { name, label, group, note: describeFailure(result), sets: [set], sides: [summariseAlone(result, measure)] };
  });
}

function elementsOf({ name, sets }: Draft): number | undefined {
  const token = sets[0]!.kind === "fft" ? parseToken(name) : undefined;
  return token && product(token.length) * token.batch;
}

/** Sorts the results by their references, and numbers every case. */
export function lineUp({ comparisons, sets = [], measure }: Results): Lineup[] {
  const byReference = groupBy(comparisons, ({ reference }) => reference);
  const candidates = new Set(comparisons.map(({ candidate }) => candidate));
  const references = distinct([...sets.filter((set) => !candidates.has(set)), ...byReference.keys()]);
  let id = 0;
  return references.map((reference) => {
    const own = byReference.get(reference) ?? [];
    const drafts = own.length > 0 ? own.flatMap(comparedEntries) : loneEntries(reference, measure);
    return {
      sets: [reference, ...own.map(({ candidate }) => candidate)],
      comparisons: own,
      entries: drafts.map((draft) => ({ ...draft, id: id++, elements: elementsOf(draft) })),
    };
  });
}

/** One case across the sets of a lineup. */
export interface Track {
  /** The first of its entries, for what they share. */
  entry: Entry;
  /** For each set: its figure, and the entry that tells of it. */
  runs: readonly { value?: number; entry?: Entry }[];
}

export function tracksOf(entries: readonly Entry[], sets: readonly ResultSet[]): Track[] {
  return [...groupBy(entries, ({ group, name }) => `${group}\n${name}`).values()].map((own) => ({
    entry: own[0]!,
    runs: sets.map((set, index) => {
      const entry = index === 0 ? own[0] : own.find(({ sets }) => sets[1] === set);
      return { value: entry?.sides[Math.min(index, 1)]?.centre, entry };
    }),
  }));
}

/** How a comparison, or a set on its own, is named among others. */
export function nameOfRuns([reference, ...others]: readonly ResultSet[]): string {
  return others.length === 0
    ? reference!.label
    : `${others.map(({ label }) => label).join(", ")} against ${reference!.label}`;
}
