import type { Comparison } from "../../compare/types.ts";
import { distinct, groupBy } from "../../core/collections.ts";
import type { ResultSet } from "../../core/result_set.ts";
import { type Block, heading, specsBlock } from "../blocks.ts";
import { describeDirections, describeMethod, formatCaseInterval } from "../wording.ts";
import { lineUp } from "./entries.ts";
import { openingOf } from "./opening.ts";
import { contentsOf, sectionsOf } from "./sections.ts";
import { entryTable, worstEntriesFirst } from "./tables.ts";
import type { Entry, Report, Results } from "./types.ts";

function machineBlocks(sets: readonly ResultSet[]): Block[] {
  const blocks = [...groupBy(sets, ({ specs = "" }) => specs.trim())].flatMap(([specs, alike]) => {
    const names = alike.map(({ label, source }) => label === source ? label : `${label} (${source})`);
    return [heading(names.join(", "), 3), specsBlock(specs)];
  });
  return [heading("Machines"), ...blocks];
}

function methodOf(comparisons: readonly Comparison[], entries: readonly Entry[]): string | undefined {
  if (comparisons.length === 0) return undefined;
  const hasIntervals = comparisons.some(({ cases }) => cases.some(formatCaseInterval));
  return [
    ...distinct(comparisons.map(({ settings }) => describeMethod(settings))),
    describeDirections(entries),
    `A speedup above 1 is better${hasIntervals ? ", and its interval has 95% confidence" : ""}.`,
    "Each p is before the correction.",
    "Inconclusive means that the data is too little or too noisy to call a change, or to call the sides the same.",
  ].filter(Boolean).join(" ");
}

/** Everything that a report says, in the order in which a reader needs it. */
export function buildReport(results: Results): Report {
  const lineups = lineUp(results);
  const sets = distinct(lineups.flatMap((lineup) => lineup.sets));
  const entries = lineups.flatMap((lineup) => lineup.entries);
  const ranked = worstEntriesFirst(entries);
  const sections = lineups.flatMap((lineup) => sectionsOf(lineup, lineups.length > 1, results.subject));
  return {
    opening: openingOf(lineups, results),
    contents: contentsOf(sections, entries),
    sections,
    appendix: results.subject?.appendix?.(ranked) ?? [],
    machines: machineBlocks(sets),
    method: methodOf(results.comparisons, entries),
    entries,
    cases: entryTable(ranked),
  };
}
