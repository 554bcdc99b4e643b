import type { Comparison } from "../../compare/types.ts";
import { distinct, groupBy } from "../../core/collections.ts";
import type { ResultSet } from "../../core/result_set.ts";
import { listSome, splitLines } from "../../core/text.ts";
import type { Results } from "../results.ts";
import { describeDirections, describeMethod, formatCaseInterval } from "../wording.ts";
import { lineUp } from "./entries.ts";
import { openingOf } from "./opening.ts";
import { contentsOf, sectionsOf } from "./sections.ts";
import { CASE_FIELD, entryTable, fieldsFor, VERDICT_FIELD, worstEntriesFirst } from "./tables.ts";
import type { Block, Entry, Report } from "./types.ts";

function changedTokens(ranked: readonly Entry[]): Block[] {
  const runs = fieldsFor(ranked).filter(({ title }) => title === "Run");
  const fields = [VERDICT_FIELD, { ...CASE_FIELD, title: "Token", text: ({ name }: Entry) => name }, ...runs];
  return ([["slower", "Regressed tokens"], ["faster", "Improved tokens"]] as const).flatMap(
    ([verdict, text]): Block[] => {
      const own = ranked.filter(({ judged, sets }) => judged?.verdict === verdict && sets[0].kind === "fft");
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

function methodBlocks(comparisons: readonly Comparison[], entries: readonly Entry[]): Block[] {
  if (comparisons.length === 0) return [];
  const hasIntervals = comparisons.some(({ cases }) => cases.some(formatCaseInterval));
  const text = [
    ...distinct(comparisons.map(({ settings }) => describeMethod(settings))),
    describeDirections(entries),
    `A speedup above 1 is better${hasIntervals ? ", and its interval has 95% confidence" : ""}.`,
    "Each p is before the correction.",
    "Inconclusive means that the data is too little or too noisy to call a change, or to call the sides the same.",
  ].filter(Boolean).join(" ");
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
    title: `Performance report: ${listSome(distinct(sets.map(({ source }) => source)), 4)}`,
    opening: openingOf(lineups, results),
    contents: contentsOf(sections, entries),
    sections,
    changed: changedTokens(ranked),
    closing: [...machineBlocks(sets), ...methodBlocks(results.comparisons, entries)],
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
