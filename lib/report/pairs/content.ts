import { setsOf } from "../../compare/order.ts";
import type { Comparison } from "../../compare/types.ts";
import { distinct, groupBy } from "../../core/collections.ts";
import type { ResultSet } from "../../core/result_set.ts";
import { listSome, plural } from "../../core/text.ts";
import { type Block, type Group, group, heading, paragraphs, specsBlock } from "../blocks.ts";
import type { Content } from "../findings.ts";
import { describeDirections, describeMethod, formatCaseInterval } from "../wording.ts";
import { caseFinder, placeOfTable } from "./case_finder.ts";
import { rowsOfPairs } from "./csv.ts";
import { countCases, lineUp } from "./entries.ts";
import { jsonOfPairs } from "./json.ts";
import { histogramBlocks } from "./leading_chart.ts";
import { openingOf } from "./opening.ts";
import { contentsOf, sectionsOf } from "./sections.ts";
import { entryTable, worstEntriesFirst } from "./tables.ts";
import { testsOfPairs } from "./tests.ts";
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

function closingOf({ machines, method }: Report): Block[] {
  return method === undefined ? [...machines] : [...machines, heading("Method"), ...paragraphs([method])];
}

/** The verdict, then the cases, worst first and folded away. */
function forComment({ opening, cases, entries, method }: Report): Block[] {
  const footnotes: Block[] = method === undefined ? [] : [{ kind: "footnote", text: method }];
  return [...opening, { kind: "fold", title: plural(countCases(entries), "case"), blocks: [cases, ...footnotes] }];
}

function forPage(report: Report): Block[] {
  const { opening, contents, sections } = report;
  // A lone section's table would repeat that of all cases.
  const [only] = sections.length === 1 ? sections : [];
  const tags = only ? [] : sections.map(({ title, blocks }, i): Group => ({
    ...group(heading(title), ...blocks, placeOfTable(i)),
    id: `tag-${i}`,
    needsScripts: true,
  }));
  const cases = group(heading(only?.title ?? "All cases"), ...only?.blocks ?? [], caseFinder(report));
  return [
    ...opening,
    { ...cases, id: "cases-title", link: "Cases" },
    { ...group(...contents), id: "figures", link: contents.length > 0 ? "Figures" : undefined },
    ...tags,
    { ...group(...closingOf(report)), id: "machines", link: "Machines" },
  ];
}

function forPaper(report: Report): Block[] {
  const { opening, contents, sections, appendix } = report;
  const tags = sections.flatMap(({ title, blocks, table }, section): Block[] => [
    { kind: "heading", level: 2, text: title, section },
    ...blocks,
    table,
  ]);
  return [...opening, ...contents, ...tags, ...appendix, ...closingOf(report)];
}

/** Users' scripts count on histogram.svg, so it is written even where the report leads with another chart. */
function forSvg(report: Report, { comparisons }: Results): Block[] {
  const others = report.opening.filter((block) => block.kind === "chart" && block.name !== "histogram");
  return forPaper({ ...report, opening: [...comparisons.flatMap(histogramBlocks), ...others] });
}

const LAYOUTS = { comment: forComment, page: forPage, paper: forPaper, svg: forSvg };

export function contentOfPairs(results: Results): Content {
  const { sets = [], comparisons, subject } = results;
  const all = [...sets, ...setsOf(comparisons)];
  return {
    title: `Performance report: ${listSome(distinct(all.map(({ source }) => source)), 4)}`,
    heading: subject?.heading,
    blocks: (medium) => LAYOUTS[medium](buildReport(results), results),
    json: () => jsonOfPairs(results),
    rows: () => rowsOfPairs(results),
    tests: () => testsOfPairs(results),
    tracked: results,
  };
}
