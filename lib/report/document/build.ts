import type { Comparison } from "../../compare/types.ts";
import { distinct, groupBy } from "../../core/collections.ts";
import type { ResultSet } from "../../core/result_set.ts";
import { plural, splitLines } from "../../core/text.ts";
import type { Results } from "../results.ts";
import { describeMethod } from "../wording.ts";
import { solverChanges, timeByLayer } from "./convolutions.ts";
import { lineUp, nameOfRuns } from "./entries.ts";
import { contentsOf, sectionsOf } from "./sections.ts";
import { CASE_FIELD, entryTable, fieldsFor, VERDICT_FIELD, worstEntriesFirst } from "./tables.ts";
import type { Block, Entry, Lineup, Report } from "./types.ts";
import { histogramBlocks, overviewBlocks, shortList, verdictBlocks } from "./verdict.ts";

function loneBlocks({ sets: [set], entries }: Lineup): Block[] {
  const troubled = entries.filter(({ note }) => note !== undefined);
  const timed = entries.filter(({ sides }) => sides[0]!.centre !== undefined).length;
  const text = `${set!.label} has figures for ${timed} of ${
    plural(entries.length, "case")
  }. A verdict needs a second run.`;
  return [
    { kind: "banner", tone: timed > 0 ? "skipped" : "failed", title: "One run, no verdict", text },
    ...(set!.warnings ?? []).map((text): Block => ({ kind: "warning", text })),
    ...shortList("Failed and skipped cases", troubled, [CASE_FIELD]),
  ];
}

function openingOf(lineups: readonly Lineup[], comparisons: readonly Comparison[]): Block[] {
  const isSeveral = lineups.length > 1 || comparisons.length > 1;
  const heading = (sets: readonly ResultSet[]): Block[] =>
    isSeveral ? [{ kind: "heading", level: 2, text: nameOfRuns(sets) }] : [];
  const blocks = lineups.flatMap((lineup) => {
    if (lineup.comparisons.length === 0) {
      return [...heading(lineup.sets), ...loneBlocks(lineup), ...timeByLayer(lineup)];
    }
    const verdicts = lineup.comparisons.flatMap((comparison) => {
      const own = lineup.entries.filter(({ sets }) => sets[1] === comparison.candidate);
      return [
        ...heading([comparison.reference, comparison.candidate]),
        ...verdictBlocks(comparison, own),
        ...solverChanges(own),
        ...histogramBlocks(comparison),
      ];
    });
    return [...verdicts, ...timeByLayer(lineup)];
  });
  return comparisons.length > 1 ? [...overviewBlocks(comparisons), ...blocks] : blocks;
}

function changedTokens(ranked: readonly Entry[]): Block[] {
  const runs = fieldsFor(ranked).filter(({ title }) => title === "Run");
  const fields = [VERDICT_FIELD, { ...CASE_FIELD, title: "Token", text: ({ name }: Entry) => name }, ...runs];
  return ([["slower", "Regressed tokens"], ["faster", "Improved tokens"]] as const).flatMap(
    ([verdict, text]): Block[] => {
      const own = ranked.filter(({ judged, sets }) => judged?.verdict === verdict && sets[0]!.kind === "fft");
      return own.length === 0 ? [] : [{ kind: "heading", level: 2, text }, entryTable(own, fields)];
    },
  );
}

function machineBlocks(sets: readonly ResultSet[]): Block[] {
  const blocks = [...groupBy(sets, ({ specs = "" }) => specs.trim())].flatMap(([specs, alike]): Block[] => {
    const text = alike.map(({ label, source }) => label === source ? label : `${label} (${source})`).join(", ");
    const rows = splitLines(specs).filter((line) => !/^\s*$|:\s*$/.test(line)).map((line) => {
      const at = line.indexOf(":");
      return { cells: [line.slice(0, Math.max(0, at)).trim(), line.slice(at + 1).trim()] };
    });
    const facts: Block = rows.length === 0
      ? { kind: "text", text: "N/A: no specs were recorded." }
      : { kind: "table", columns: [{ title: "" }, { title: "", wide: true }], rows };
    return [{ kind: "heading", level: 3, text }, facts];
  });
  return [{ kind: "heading", level: 2, text: "Machines" }, ...blocks];
}

function methodBlocks(comparisons: readonly Comparison[]): Block[] {
  if (comparisons.length === 0) return [];
  const text = [
    ...distinct(comparisons.map(({ settings }) => describeMethod(settings))),
    "A speedup above 1 is better, and its interval has 95% confidence. Each p is before the correction.",
    "Inconclusive means that no change was found, but that the interval is too wide to call the sides the same.",
  ].join(" ");
  return [{ kind: "heading", level: 2, text: "Method" }, { kind: "text", text }];
}

/** Everything that a report says, in the order in which a reader needs it. */
export function buildReport(results: Results): Report {
  const lineups = lineUp(results);
  const sets = distinct(lineups.flatMap((lineup) => lineup.sets));
  const entries = lineups.flatMap((lineup) => lineup.entries);
  const ranked = worstEntriesFirst(entries);
  const sections = lineups.flatMap((lineup) => sectionsOf(lineup, lineups.length > 1));
  return {
    title: `Performance report: ${distinct(sets.map(({ source }) => source)).join(", ")}`,
    opening: openingOf(lineups, results.comparisons),
    contents: contentsOf(sections, entries),
    sections,
    changed: changedTokens(ranked),
    closing: [...machineBlocks(sets), ...methodBlocks(results.comparisons)],
    entries,
    cases: entryTable(ranked),
  };
}

/** A report from its first page to its last, for the formats that have pages. */
export function blocksInOrder({ opening, contents, sections, changed, closing }: Report): Block[] {
  const tags = sections.flatMap(({ title, blocks, table }, section): Block[] => [
    { kind: "heading", level: 2, text: title, section },
    ...blocks,
    table,
  ]);
  return [...opening, ...contents, ...tags, ...changed, ...closing];
}
