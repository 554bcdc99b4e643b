import type { Comparison } from "../../compare/types.ts";
import { distinct, groupBy, type NonEmpty } from "../../core/collections.ts";
import { relabelCases } from "../../core/kernel_names/case_labels.ts";
import { type ResultSet, scaleOf } from "../../core/result_set.ts";
import type { Table } from "../blocks.ts";
import { remarkOf } from "../wording.ts";
import { describeFailure, summariseAlone } from "./baseline.ts";
import type { Entry, Figure, Lineup, Results, Track } from "./types.ts";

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
  const drafts = set.cases.map((result): Draft => {
    const { name, label = name, group } = result;
    const sides = [summariseAlone(result, measure)];
    return { name, label, group, ...scaleOf(result, set), note: describeFailure(result), sets: [set], sides };
  });
  relabelCases(drafts);
  return drafts;
}

/** Sorts the results by their references, and numbers every case. */
export function lineUp({ comparisons, sets = [], measure, subject }: Results): Lineup[] {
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
        return { ...draft, id: id++, caseId, elements: subject?.elementsOf?.(draft.name) };
      });
    });
    return { sets: [reference, ...own.map(({ candidate }) => candidate)], comparisons: own, entries };
  });
}

/** The entries that a table's rows show. `entries` are all those of the report. */
export function entriesIn({ rows }: Table, entries: readonly Entry[]): Entry[] {
  return rows.flatMap(({ id }) => id === undefined ? [] : entries[id] ?? []);
}

export function countCases(entries: readonly Entry[]): number {
  return new Set(entries.map(({ caseId }) => caseId)).size;
}

function trackOf(own: NonEmpty<Entry>, sets: readonly ResultSet[]): Track {
  const [first] = own;
  const bySet = sets.map((set, index) => {
    const entry = index === 0 ? first : own.find(({ sets }) => sets[1] === set);
    const side = entry?.sides[Math.min(index, 1)];
    // A figure in another unit cannot stand on the track's axis.
    const isAlike = scaleOf(side?.result, set).unit === first.unit;
    return { value: isAlike ? side?.centre : undefined, entry };
  });
  return { entry: first, bySet };
}

export function tracksOf(entries: readonly Entry[], sets: readonly ResultSet[]): Track[] {
  return [...groupBy(entries, ({ caseId }) => caseId).values()].map((own) => trackOf(own, sets));
}

/** The figure of the set at `index`, if it has one. */
export function figureAt({ bySet }: Track, index: number): Figure | undefined {
  const { value, entry } = bySet[index] ?? {};
  return value === undefined || entry === undefined ? undefined : { value, entry };
}

/** How a comparison, or a set on its own, is named among others. */
export function titleOfSets(sets: readonly ResultSet[]): string {
  const [reference = "", ...others] = sets.map(({ label }) => label);
  return others.length === 0 ? reference : `${others.join(", ")} against ${reference}`;
}
