import { setsOf } from "../../compare/order.ts";
import type { Comparison } from "../../compare/types.ts";
import { distinct } from "../../core/collections.ts";
import { type Block, heading, paragraphs } from "../blocks.ts";
import { holdupBlocks } from "../no_answer.ts";
import { breakdownBlocks } from "../parts/blocks.ts";
import { notesOf } from "../wording.ts";
import { describeTimed } from "./baseline.ts";
import { titleOfSets } from "./entries.ts";
import { nextStepsOf } from "./holdups.ts";
import { histogramBlocks, intervalBlocks } from "./leading_chart.ts";
import { CASE_FIELD } from "./tables.ts";
import type { Entry, Lineup, Results } from "./types.ts";
import {
  findingBlocks,
  machineDifferences,
  overviewBlocks,
  shortList,
  solverChanges,
  verdictBlocks,
} from "./verdict.ts";

// What a report says before its tables: the verdicts, and the reasons for them.

function loneBlocks({ sets: [set], entries }: Lineup): Block[] {
  const troubled = entries.filter(({ note }) => note !== undefined);
  const tone = entries.some(({ sides }) => sides[0]?.centre !== undefined) ? "skipped" : "failed";
  const text = `${describeTimed(set)}. A verdict needs a second run.`;
  return [
    { kind: "banner", tone, title: "One run, no verdict", text },
    ...paragraphs(set.warnings ?? [], "warning"),
    ...paragraphs(notesOf([set])),
    ...shortList("Failed and skipped cases", troubled, [CASE_FIELD]),
  ];
}

function entriesOf(comparison: Comparison, lineups: readonly Lineup[]): Entry[] {
  const entries = lineups.find(({ comparisons }) => comparisons.includes(comparison))?.entries ?? [];
  return entries.filter(({ sets }) => sets[1] === comparison.candidate);
}

/** The doubts that every comparison has, which are said once. */
function sharedWarnings(comparisons: readonly Comparison[]): string[] {
  const all = distinct(comparisons.flatMap(({ warnings }) => warnings));
  return all.filter((text) => comparisons.every(({ warnings }) => warnings.includes(text)));
}

/** The very top: the verdict, or the worst of several, and all that holds for every comparison. */
function topBlocks(results: Results, leadingChart: readonly Block[]): Block[] {
  const { comparisons } = results;
  const [first] = comparisons;
  if (!first) return holdupBlocks(nextStepsOf(results));
  const [banner, counts] = comparisons.length > 1 ? overviewBlocks(comparisons) : verdictBlocks(first);
  return [
    banner,
    ...paragraphs(results.subject?.caveats?.(comparisons) ?? [], "warning"),
    counts,
    ...paragraphs(sharedWarnings(comparisons), "warning"),
    ...paragraphs(notesOf(setsOf(comparisons))),
    ...holdupBlocks(nextStepsOf(results)),
    ...leadingChart,
  ];
}

export function openingOf(lineups: readonly Lineup[], results: Results): Block[] {
  const { comparisons } = results;
  const shared = sharedWarnings(comparisons);
  const all = lineups.flatMap(({ entries }) => entries);
  // A lone total leads with its waterfall.
  const isLoneTotal = all.length === 1 && all[0]?.judged?.breakdown !== undefined;
  const leadingChart = isLoneTotal ? [] : intervalBlocks(all);

  function comparisonBlocks(comparison: Comparison): Block[] {
    const { reference, candidate, warnings } = comparison;
    const entries = entriesOf(comparison, lineups);
    const ownWarnings = paragraphs(warnings.filter((text) => !shared.includes(text)), "warning");
    const verdict = comparisons.length > 1
      ? [heading(titleOfSets([reference, candidate])), ...verdictBlocks(comparison)]
      : [];
    const ownChart = leadingChart.length > 0 || isLoneTotal ? [] : intervalBlocks(entries);
    const hasChart = leadingChart.length + ownChart.length > 0;
    return [
      ...verdict,
      ...ownWarnings,
      ...ownChart,
      ...findingBlocks(entries),
      ...breakdownBlocks(comparison),
      ...machineDifferences(comparison),
      ...solverChanges(entries),
      ...(hasChart ? [] : histogramBlocks(comparison)),
    ];
  }

  function lineupBlocks(lineup: Lineup): Block[] {
    if (lineup.comparisons.length > 0) return lineup.comparisons.flatMap(comparisonBlocks);
    return lineups.length > 1 ? [heading(titleOfSets(lineup.sets)), ...loneBlocks(lineup)] : loneBlocks(lineup);
  }

  return [
    ...topBlocks(results, leadingChart),
    ...lineups.flatMap((lineup) => [...lineupBlocks(lineup), ...results.subject?.summary?.(lineup) ?? []]),
  ];
}
