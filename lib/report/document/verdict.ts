import { isJudged, VERDICTS } from "../../compare/compare.ts";
import { specDifferences } from "../../compare/doubts.ts";
import type { Comparison, Verdict } from "../../compare/types.ts";
import { distinct } from "../../core/collections.ts";
import { shorten } from "../../core/text.ts";
import { formatPercent } from "../../core/units.ts";
import { sorted } from "../../stats/summary.ts";
import { histogramChart } from "../charts/histogram.ts";
import { describeCounts, formatInterval, formatRatio, headline, worstOf } from "../wording.ts";
import { nameOfRuns } from "./entries.ts";
import { CASE_FIELD, entryTable, type Field, fieldsFor, SIGNS, VERDICT_FIELD, worstEntriesFirst } from "./tables.ts";
import type { Block, Entry, Tile } from "./types.ts";

const SHOWN = 5;
const FEASIBLE_ROUNDS = 1000;

const OVERALL: Readonly<Record<Comparison["overall"], { tone: Verdict; word: string }>> = {
  slower: { tone: "slower", word: "Slower" },
  failed: { tone: "failed", word: "Now fails" },
  faster: { tone: "faster", word: "Faster" },
  inconclusive: { tone: "inconclusive", word: "Inconclusive" },
  same: { tone: "same", word: "No change" },
  empty: { tone: "failed", word: "Nothing to compare" },
};

function titleOf({ overall }: Comparison): string {
  return `${SIGNS[OVERALL[overall].tone]} ${OVERALL[overall].word}`;
}

function findingOf(comparison: Comparison): string {
  return `${headline(comparison).replace(/^[A-Z ]+: /, "")}.`;
}

function banner(comparison: Comparison, text: string, isDoubted: boolean): Block {
  const title = titleOf(comparison) + (isDoubted && comparison.overall !== "empty" ? ", but see the warnings" : "");
  return { kind: "banner", tone: OVERALL[comparison.overall].tone, title, text };
}

function tilesOf({ counts, cases, geomean }: Comparison): Tile[] {
  const always: Verdict[] = ["slower", "faster", "same", "inconclusive"];
  const shown = distinct([...always, ...VERDICTS.filter((verdict) => counts[verdict] > 0)]);
  const tiles: Tile[] = shown.map((verdict) => ({
    value: String(counts[verdict]),
    label: `${SIGNS[verdict]} ${verdict}`,
    detail: `${formatPercent(counts[verdict] / Math.max(1, cases.length))} of ${cases.length}`,
    tone: counts[verdict] > 0 ? verdict : undefined,
  }));
  if (!geomean) return tiles;
  const detail = `95% interval ${formatInterval(geomean)}`;
  return [...tiles, { value: formatRatio(geomean.speedup), label: "geometric mean speedup", detail }];
}

function adviceOf({ cases, settings }: Comparison): Block[] {
  const needed = sorted(cases.flatMap(({ roundsNeeded }) => roundsNeeded ?? []));
  if (needed.length === 0 || settings.by === "sample") return [];
  const rounds = needed[(needed.length - 1) >> 1]!;
  const share = needed[0] === needed.at(-1) ? "" : "half of ";
  const which = `${share}the inconclusive ${needed.length === 1 ? "case" : "cases"}`;
  const text = rounds > FEASIBLE_ROUNDS
    ? `Even ${FEASIBLE_ROUNDS} rounds would not settle ${which}. --threshold widens what counts as the same.`
    : `About ${rounds} rounds in all would settle ${which}.`;
  return [{ kind: "text", text }];
}

/** A heading over the first few of some entries. */
export function shortList(
  title: string,
  entries: readonly Entry[],
  fields: readonly Field<Entry>[],
  most = SHOWN,
): Block[] {
  if (entries.length === 0) return [];
  const text = entries.length > most ? `${title} (${most} of ${entries.length})` : title;
  return [{ kind: "heading", level: 3, text }, entryTable(entries.slice(0, most), fields)];
}

function findings(entries: readonly Entry[]): Block[] {
  const ranked = worstEntriesFirst(entries);
  const fields = fieldsFor(entries).filter(({ title }) => title !== "Elements");
  const having = (...verdicts: Verdict[]): Entry[] => ranked.filter(({ judged }) => verdicts.includes(judged!.verdict));
  const causes = [VERDICT_FIELD, CASE_FIELD];
  return [
    ...shortList("Failed cases", having("failed"), causes),
    ...shortList("Worst regressions", having("slower"), fields),
    ...shortList("Best gains", having("faster"), fields),
    ...shortList("Unmatched and skipped cases", having("unmatched", "skipped"), causes),
  ];
}

function machineDifferences({ reference, candidate }: Comparison): Block[] {
  const rows = specDifferences(reference, candidate).map((fact) => ({
    cells: [fact.name, fact.reference, fact.candidate],
  }));
  if (rows.length === 0) return [];
  const columns = [{ title: "" }, ...[reference, candidate].map(({ label }) => ({ title: label, wide: true }))];
  return [{ kind: "heading", level: 3, text: "Differences between the machines" }, { kind: "table", columns, rows }];
}

/** The verdict of one comparison, and the reasons for it. `entries` are its own. */
export function verdictBlocks(comparison: Comparison, entries: readonly Entry[]): Block[] {
  const { warnings, overall } = comparison;
  const finding = findingOf(comparison);
  const startsWithLabel = overall !== "inconclusive" && overall !== "empty";
  return [
    banner(comparison, startsWithLabel ? finding : finding[0]!.toUpperCase() + finding.slice(1), warnings.length > 0),
    { kind: "tiles", tiles: tilesOf(comparison) },
    ...warnings.map((text): Block => ({ kind: "warning", text })),
    ...adviceOf(comparison),
    ...findings(entries),
    ...machineDifferences(comparison),
  ];
}

export function histogramBlocks(comparison: Comparison): Block[] {
  const judged = comparison.cases.filter(isJudged);
  if (judged.length < 2) return [];
  const caption = `How many of the ${judged.length} compared cases changed by how much. The outer bins are wider.`;
  return [
    { kind: "heading", level: 3, text: "Histogram of changes" },
    { kind: "chart", name: "histogram", caption, chart: histogramChart(judged) },
  ];
}

/** The worst of several verdicts, then a line for each. */
export function overviewBlocks(comparisons: readonly Comparison[]): Block[] {
  const worst = worstOf(comparisons)!;
  const text = `The worst of ${comparisons.length} comparisons: ${findingOf(worst)}`;
  const rows = comparisons.map((comparison) => {
    const { reference, candidate, geomean, overall } = comparison;
    const figures = geomean ? [formatRatio(geomean.speedup), formatInterval(geomean)] : ["", ""];
    const cells = [titleOf(comparison), shorten(nameOfRuns([reference, candidate]), 200), ...figures];
    return { cells, tone: OVERALL[overall].tone, note: describeCounts(comparison) };
  });
  return [banner(worst, text, comparisons.some(({ warnings }) => warnings.length > 0)), {
    kind: "table",
    columns: [
      { title: "Verdict", toned: true },
      { title: "Comparison", wide: true },
      { title: "Geometric mean", align: "right" },
      { title: "95% interval", align: "right", minor: true },
    ],
    rows,
  }];
}
