import { distinct } from "../../core/collections.ts";
import { listSome, plural } from "../../core/text.ts";
import { type Block, type Group, group, heading, paragraphs } from "../blocks.ts";
import type { Content } from "../findings.ts";
import { buildReport } from "./build.ts";
import { caseFinder, placeOfTable } from "./case_finder.ts";
import { rowsOfPairs } from "./csv.ts";
import { countCases } from "./entries.ts";
import { jsonOfPairs } from "./json.ts";
import { histogramBlocks } from "./leading_chart.ts";
import { testsOfPairs } from "./tests.ts";
import type { Report, Results } from "./types.ts";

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
  const all = [...sets, ...comparisons.flatMap(({ reference, candidate }) => [reference, candidate])];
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
