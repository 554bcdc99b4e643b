import { specDifferences } from "../../compare/machines.ts";
import { VERDICTS, worstOf } from "../../compare/order.ts";
import type { Comparison, Verdict } from "../../compare/types.ts";
import { distinct } from "../../core/collections.ts";
import { shorten } from "../../core/text.ts";
import { formatPercent } from "../../core/units.ts";
import type { Block, Tile } from "../blocks.ts";
import { NO_ANSWER_TITLE } from "../no_answer.ts";
import { namesOfSets } from "../set_names.ts";
import {
  describeChange,
  describeCounts,
  formatGeomeanInterval,
  formatRatio,
  nameOfVerdict,
  settingsOfSame,
  solverOf,
} from "../wording.ts";
import { titleOfSets } from "./entries.ts";
import { headline } from "./headline.ts";
import { CASE_FIELD, entryTable, type Field, fieldsFor, SIGNS, VERDICT_FIELD, worstEntriesFirst } from "./tables.ts";
import type { Entry } from "./types.ts";

const SHOWN = 5;
const SOLVERS_SHOWN = 20;

const OVERALL: Readonly<Record<Comparison["overall"], { tone: Verdict; word: string }>> = {
  slower: { tone: "slower", word: "Slower" },
  failed: { tone: "failed", word: "Now fails" },
  "no-answer": { tone: "inconclusive", word: NO_ANSWER_TITLE },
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

/** How bad the worst case is, as a sentence to follow the verdict's. Empty if none is or looks slower. */
function describeWorstCase(comparisons: readonly Comparison[]): string {
  const losses = comparisons.flatMap(({ cases, candidate }) =>
    cases.filter(({ speedup = 1 }) => speedup < 1).map((item) => ({ item, candidate }))
  ).sort((a, b) => (a.item.speedup ?? 1) - (b.item.speedup ?? 1));
  const worstThatIs = (verdict: Verdict): typeof losses[number] | undefined =>
    losses.find(({ item }) => item.verdict === verdict);
  const worst = worstThatIs("slower") ?? worstThatIs("inconclusive");
  if (!worst) return "";
  const { item, candidate } = worst;
  const where = comparisons.length > 1 ? ` in ${namesOfSets([candidate])[0]}` : "";
  const isAlone = comparisons.length === 1 && comparisons[0]?.cases.length === 1;
  // The headline of a lone total has its size already.
  if (isAlone && item.breakdown) return "";
  const subject = isAlone ? "It" : `The worst case, ${shorten(item.label, 150)}${where},`;
  const size = describeChange({ ...item, verdict: "slower" });
  return item.verdict === "slower" ? ` ${subject} is ${size}.` : ` ${subject} looks ${size}, which may be noise.`;
}

function banner(comparison: Comparison, text: string, isDoubted: boolean): Block {
  const title = titleOf(comparison) +
    (isDoubted && !["empty", "no-answer"].includes(comparison.overall) ? ", but see the warnings" : "");
  return { kind: "banner", tone: OVERALL[comparison.overall].tone, title, text };
}

function tilesOf(comparison: Comparison): Tile[] {
  const { counts, cases, geomean } = comparison;
  const always: Verdict[] = ["slower", "faster", "same", "inconclusive"];
  const shown = distinct([...always, ...VERDICTS.filter((verdict) => counts[verdict] > 0)]);
  const tiles: Tile[] = shown.map((verdict) => ({
    value: String(counts[verdict]),
    label: `${SIGNS[verdict]} ${nameOfVerdict(verdict, settingsOfSame(comparison))}`,
    detail: `${formatPercent(counts[verdict] / Math.max(1, cases.length))} of ${cases.length}`,
    tone: counts[verdict] > 0 ? verdict : undefined,
  }));
  if (!geomean) return tiles;
  const interval = formatGeomeanInterval(comparison);
  const detail = interval ? `95% interval ${interval}` : "its noise is unknown";
  return [...tiles, { value: formatRatio(geomean.speedup), label: "geometric mean speedup", detail }];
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

function sizeOfChange({ judged }: Entry): number {
  return Math.abs(Math.log(judged?.speedup ?? 1));
}

export function looksSlower({ judged }: Entry): boolean {
  return (judged?.speedup ?? 1) < 1;
}

/** The inconclusive entries: the slowdowns before the gains, and of each the largest first. */
export function largestOpenFirst(entries: readonly Entry[]): Entry[] {
  return entries.filter(({ judged }) => judged?.verdict === "inconclusive")
    .sort((a, b) => Number(looksSlower(b)) - Number(looksSlower(a)) || sizeOfChange(b) - sizeOfChange(a));
}

/** The cases that a reader should look at first. `entries` are those of one comparison. */
export function findingBlocks(entries: readonly Entry[]): Block[] {
  const ranked = worstEntriesFirst(entries);
  const fields = fieldsFor(entries).filter(({ title }) => title !== "Elements");
  const having = (...verdicts: Verdict[]): Entry[] =>
    ranked.filter(({ judged }) => judged && verdicts.includes(judged.verdict));
  const causes = [VERDICT_FIELD, CASE_FIELD];
  const open = largestOpenFirst(entries);
  return [
    ...shortList("Failed cases", having("failed"), causes),
    ...shortList("Worst regressions", having("slower"), fields),
    ...shortList("Best gains", having("faster"), fields),
    ...shortList("Largest changes that may be noise", open, fields),
    ...shortList("Unmatched and skipped cases", having("unmatched", "skipped"), causes),
  ];
}

/** The cases for which the two sides name different solvers. `entries` are those of one comparison. */
export function solverChanges(entries: readonly Entry[]): Block[] {
  const changed = entries.filter(({ sides: [first, second] }) => {
    const before = solverOf(first);
    const after = solverOf(second);
    return before !== undefined && after !== undefined && before !== after;
  });
  const solvers = namesOfSets(distinct(changed[0]?.sets ?? [])).map((label, index): Field<Entry> => ({
    title: `Solver in ${label}`,
    wide: true,
    text: ({ sides }) => solverOf(sides[index]) ?? "",
  }));
  return shortList(
    "Changed solvers",
    worstEntriesFirst(changed),
    [VERDICT_FIELD, CASE_FIELD, ...solvers],
    SOLVERS_SHOWN,
  );
}

export function machineDifferences({ reference, candidate }: Comparison): Block[] {
  const rows = specDifferences(reference, candidate).map((fact) => ({
    cells: [fact.name, fact.reference, fact.candidate],
  }));
  if (rows.length === 0) return [];
  const columns = [{ title: "" }, ...namesOfSets([reference, candidate]).map((title) => ({ title, wide: true }))];
  return [{ kind: "heading", level: 3, text: "Differences between the machines" }, { kind: "table", columns, rows }];
}

/** The verdict of one comparison, then its counts. */
export function verdictBlocks(comparison: Comparison): [banner: Block, tiles: Block] {
  const { warnings, overall } = comparison;
  const finding = findingOf(comparison);
  const startsWithLabel = overall !== "inconclusive" && overall !== "empty";
  const text = startsWithLabel ? finding : finding.charAt(0).toUpperCase() + finding.slice(1);
  return [banner(comparison, text + describeWorstCase([comparison]), warnings.length > 0), {
    kind: "tiles",
    tiles: tilesOf(comparison),
  }];
}

/** The worst of several verdicts, then a line for each. */
export function overviewBlocks(comparisons: readonly Comparison[]): [banner: Block, table: Block] {
  const slowestFirst = comparisons.toSorted((a, b) => (a.geomean?.speedup ?? 1) - (b.geomean?.speedup ?? 1));
  const worst = worstOf(slowestFirst);
  if (!worst) throw new RangeError("An overview needs at least one comparison");
  const text = `The worst of ${comparisons.length} comparisons: ${findingOf(worst)}${describeWorstCase(comparisons)}`;
  const hasIntervals = comparisons.some(formatGeomeanInterval);
  const rows = comparisons.map((comparison) => {
    const { reference, candidate, geomean, overall } = comparison;
    const figures = [geomean ? formatRatio(geomean.speedup) : ""];
    if (hasIntervals) figures.push(formatGeomeanInterval(comparison));
    const cells = [titleOf(comparison), shorten(titleOfSets([reference, candidate]), 200), ...figures];
    return { cells, tone: OVERALL[overall].tone, note: describeCounts(comparison) };
  });
  return [banner(worst, text, comparisons.some(({ warnings }) => warnings.length > 0)), {
    kind: "table",
    columns: [
      { title: "Verdict", toned: true },
      { title: "Comparison", wide: true },
      { title: "Geometric mean", align: "right" },
      ...(hasIntervals ? [{ title: "95% interval", align: "right", minor: true } as const] : []),
    ],
    rows,
  }];
}
