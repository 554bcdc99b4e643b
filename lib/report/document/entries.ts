import { scaleOf } from "../../compare/scale.ts";
import type { Comparison } from "../../compare/types.ts";
import { distinct, groupBy } from "../../core/collections.ts";
import { product } from "../../core/numbers.ts";
import type { ResultSet } from "../../core/result_set.ts";
import { parseToken } from "../../fft/token.ts";
import { describeFailure, summariseAlone } from "../baseline.ts";
import type { Results } from "../results.ts";
import { remarkOf } from "../wording.ts";
import type { Entry, Lineup } from "./types.ts";

type Draft = Omit<Entry, "id" | "caseId" | "elements">;

function comparedEntries(comparison: Comparison): Draft[] {
  const sets = [comparison.reference, comparison.candidate] as const;
  return comparison.cases.map((judged) => {
    const { name, label, group, reference, candidate } = judged;
    const { unit, higherIsBetter } = scaleOf(judged, comparison.reference);
    const note = remarkOf(judged) || undefined;
    return { name, label, group, unit, higherIsBetter, note, judged, sets, sides: [reference, candidate] };
  });
}

function loneEntries(set: ResultSet, measure: Results["measure"]): Draft[] {
  return set.cases.map((result) => {
    const { name, label = name, group } = result;
    const sides = [summariseAlone(result, measure)];
    return { name, label, group, ...scaleOf(result, set), note: describeFailure(result), sets: [set], sides };
  });
}

function elementsOf({ name, sets }: Draft): number | undefined {
  const token = sets[0].kind === "fft" ? parseToken(name) : undefined;
  return token && product(token.length) * token.batch;
}

/** Sorts the results by their references, and numbers every case. */
export function lineUp({ comparisons, sets = [], measure }: Results): Lineup[] {
  const byReference = groupBy(comparisons, ({ reference }) => reference);
  const candidates = new Set(comparisons.map(({ candidate }) => candidate));
  const references = distinct([...sets.filter((set) => !candidates.has(set)), ...byReference.keys()]);
  const caseIds = new Map<string, number>();
  let id = 0;
  return references.map((reference, lineup) => {
    const own = byReference.get(reference) ?? [];
    const lists = own.length > 0 ? own.map(comparedEntries) : [loneEntries(reference, measure)];
    const entries = lists.flatMap((drafts) => {
      // A set may hold one name twice, and those are two cases.
      const uses = new Map<string, number>();
      return drafts.map((draft) => {
        const name = `${lineup}\n${draft.group}\n${draft.name}`;
        const use = uses.get(name) ?? 0;
        uses.set(name, use + 1);
        const key = `${use}\n${name}`;
        const caseId = caseIds.get(key) ?? caseIds.size;
        caseIds.set(key, caseId);
        return { ...draft, id: id++, caseId, elements: elementsOf(draft) };
      });
    });
    return { sets: [reference, ...own.map(({ candidate }) => candidate)], comparisons: own, entries };
  });
}

export function countCases(entries: readonly Entry[]): number {
  return new Set(entries.map(({ caseId }) => caseId)).size;
}

/** One case across the sets of a lineup. */
export interface Track {
  /** The first of its entries, for what they share. */
  entry: Entry;
  /** For each set: its figure, and the entry that tells of it. */
  runs: readonly { value?: number; entry?: Entry }[];
}

export function tracksOf(entries: readonly Entry[], sets: readonly ResultSet[]): Track[] {
  return [...groupBy(entries, ({ caseId }) => caseId).values()].map((own) => ({
    entry: own[0]!,
    runs: sets.map((set, index) => {
      const entry = index === 0 ? own[0] : own.find(({ sets }) => sets[1] === set);
      const side = entry?.sides[Math.min(index, 1)];
      // A figure in another unit cannot stand on the track's axis.
      const isAlike = scaleOf(side?.result, set).unit === own[0]?.unit;
      return { value: isAlike ? side?.centre : undefined, entry };
    }),
  }));
}

/** How a comparison, or a set on its own, is named among others. */
export function nameOfRuns([reference, ...others]: readonly ResultSet[]): string {
  return others.length === 0
    ? reference!.label
    : `${others.map(({ label }) => label).join(", ")} against ${reference!.label}`;
}
