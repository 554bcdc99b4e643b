import { isJudged } from "../../compare/order.ts";
import { isChange, type Verdict } from "../../compare/types.ts";
import { distinct, groupBy } from "../../core/collections.ts";
import type { ResultSet, Scale } from "../../core/result_set.ts";
import { geometricMean } from "../../stats/summary.ts";
import type { Block, Column } from "../blocks.ts";
import { barsChart } from "../charts/bars.ts";
import { formatRatio } from "../wording.ts";
import { countCases, entriesIn, titleOfSets, tracksOf } from "./entries.ts";
import { entryTable, SIGNS, worstEntriesFirst } from "./tables.ts";
import type { Entry, Lineup, Section, SubjectBlocks, TagTimes, Track } from "./types.ts";

const BARS_SHOWN = 40;

/** As many tracks as fit a page, in their own order. The called changes, largest first, have the first claim. */
function mostTelling(tracks: readonly Track[], sets: readonly ResultSet[]): Track[] {
  const weight = ({ bySet }: Track): number =>
    Math.max(...bySet.map(({ entry, value = 0 }) => {
      if (!entry?.judged) return sets.length === 1 ? value : 0;
      const { verdict, speedup = 1 } = entry.judged;
      return Math.abs(Math.log(speedup)) + (isChange(verdict) ? 1000 : 0);
    }));
  const most = Math.max(4, Math.floor(BARS_SHOWN / Math.max(2, sets.length)));
  const kept = new Set([...tracks].sort((a, b) => weight(b) - weight(a)).slice(0, most));
  return tracks.filter((track) => kept.has(track));
}

function axisTitleOf({ unit, higherIsBetter }: Scale): string {
  return (unit === "ms" ? "time" : unit || "value") + (higherIsBetter ? " (higher is better)" : "");
}

/** `entries` share a unit and a direction. */
function figureBlocks(entries: readonly Entry[], tag: Omit<TagTimes, "tracks">, subject?: SubjectBlocks): Block[] {
  const { name, sets, facts } = tag;
  const tracks = tracksOf(entries, sets).filter(({ bySet }) => bySet.some(({ value }) => value !== undefined));
  const scale = tracks[0]?.entry;
  if (!scale) return [];
  const ofTimes = scale.unit === "ms" ? subject : undefined;
  const ownChart = ofTimes?.chart?.({ ...tag, tracks });
  const shown = ownChart ? tracks : mostTelling(tracks, sets);
  const which = sets.length > 1 ? "that changed most" : "with the largest figures";
  const caption = [
    // Captions that were written for LaTeX may hold $N$.
    facts.caption?.replace(/\$([^$]*)\$/g, "$1"),
    shown.length < tracks.length && `The ${shown.length} of ${tracks.length} cases ${which}.`,
  ].filter(Boolean).join(" ");
  const chart = ownChart ?? barsChart(shown, sets, { unit: scale.unit, title: axisTitleOf(scale) });
  return [{ kind: "chart", name, caption, chart }, ...ofTimes?.afterChart?.({ ...tag, tracks }) ?? []];
}

/** A section for each tag, with a chart for each unit. `isOneOfSeveral` adds the sets' names to the titles. */
export function sectionsOf({ sets, entries }: Lineup, isOneOfSeveral: boolean, subject?: SubjectBlocks): Section[] {
  const groups = groupBy(entries, ({ group }) => group);
  return [...groups].map(([group, own]) => {
    const facts = sets.map((set) => set.groups?.get(group ?? "")).find(Boolean) ?? {};
    const title = facts.title || group || (groups.size > 1 ? "Other cases" : "Cases");
    const bySize = own.every(({ elements }) => elements !== undefined);
    const ordered = bySize ? own.sort((a, b) => (a.elements ?? 0) - (b.elements ?? 0)) : own;
    const byScale = [...groupBy(ordered, axisTitleOf).values()];
    return {
      title: isOneOfSeveral ? `${title} (${titleOfSets(sets)})` : title,
      blocks: byScale.flatMap((alike) => figureBlocks(alike, { name: group ?? "cases", sets, facts }, subject)),
      table: entryTable(bySize ? ordered : worstEntriesFirst(ordered)),
    };
  });
}

/** A line for each section, which leads to it. */
export function contentsOf(sections: readonly Section[], entries: readonly Entry[]): Block[] {
  if (sections.length < 2) return [];
  const rows = sections.map(({ title, table }, section) => {
    const own = entriesIn(table, entries);
    const cases = own.flatMap(({ judged }) => judged ?? []);
    const count = (verdict: Verdict): number => countCases(own.filter(({ judged }) => judged?.verdict === verdict));
    const tally = (verdict: Verdict): string => count(verdict) > 0 ? `${SIGNS[verdict]} ${count(verdict)}` : "";
    // One mean over several candidates would let the gain of one hide the loss of another.
    const speedups = cases.filter(isJudged).flatMap(({ speedup }) => speedup ?? []);
    const isOneCandidate = distinct(own.map(({ sets }) => sets[1])).length === 1;
    const mean = isOneCandidate && speedups.length > 0 ? formatRatio(geometricMean(speedups)) : "";
    const size = countCases(own);
    return { cells: [title, String(size), tally("failed"), tally("slower"), tally("faster"), mean], section };
  });
  const columns: Column[] = [
    { title: "Tag", wide: true },
    { title: "Cases", align: "right", minor: true },
    { title: "Failed", align: "right", toned: true },
    { title: "Slower", align: "right", toned: true },
    { title: "Faster", align: "right" },
    { title: "Geometric mean", align: "right", minor: true },
  ];
  const isFilled = (_: unknown, i: number): boolean => rows.some(({ cells }) => cells[i] !== "");
  return [{ kind: "heading", level: 2, text: "Figures" }, {
    kind: "table",
    columns: columns.filter(isFilled),
    rows: rows.map((row) => ({ ...row, tone: "slower", cells: row.cells.filter(isFilled) })),
  }];
}
