import { VERDICTS } from "../../compare/order.ts";
import { distinct, zip } from "../../core/collections.ts";
import { chartLibraryText } from "../assets.ts";
import type { Markup } from "../blocks.ts";
import { rounded } from "../charts/axes.ts";
import type { Chart } from "../charts/chart.ts";
import { markerOption, PALETTE, styleOfSet, TONES } from "../charts/style.ts";
import { blocksHtml, classOf, markerHtml, textElement } from "../html/blocks.ts";
import { dataElement, PAGE_SCRIPT } from "../html/script.ts";
import { element } from "../markup.ts";
import { countCases, entriesIn } from "./entries.ts";
import { packSamples } from "./samples.ts";
import { entryTable, worstEntriesFirst } from "./tables.ts";
import type { Report } from "./types.ts";
import { largestOpenFirst, looksSlower } from "./verdict.ts";

/** What would be empty, or lead nowhere, without scripts. */
const SCRIPTED_PARTS = `.scripted,#figures,a[href="#figures"],h3:has(+figure [aria-label="Chart: histogram"])`;

const MOST_OPEN = 50;

/** The look of each side of an opened case. */
function stylesOfSets(count: number): object[] {
  return Array.from({ length: count }, (_, index) => {
    const style = styleOfSet(index, count);
    return { ...markerOption(style), marker: markerHtml(style) };
  });
}

/** What the page's script works from. browser/data.js describes the shape. */
function dataOf({ cases, entries, sections }: Report, charts: readonly Chart[]): object {
  const candidates = distinct(entries.map(({ sets }) => sets[1]));
  const units = distinct(entries.map(({ unit }) => unit));
  const rows = zip(cases.rows, entriesIn(cases, entries)).map(([{ cells, keys = [], tone, note, whole }, entry]) => {
    const { id, caseId, name, group, sets, unit } = entry;
    const run = candidates.length > 1 ? sets[1]?.label : undefined;
    const scale = units.length > 1 ? units.indexOf(unit) : undefined;
    const names = { name, whole, group, run };
    return { id, caseId, ...names, scale, tone, note, cells, keys: keys.map((key) => key && rounded(key)) };
  });
  return {
    columns: cases.columns.map((column) => ({ title: column.title, class: classOf(column), inUnit: column.inUnit })),
    rows,
    sections: sections.map(({ table }) => table.rows.map(({ id }) => id)),
    charts: charts.map(({ option, narrow }) => ({ wide: option, narrow: narrow?.option })),
    palette: PALETTE,
    tones: TONES,
    setStyles: stylesOfSets(Math.max(2, candidates.length + 1)),
  };
}

function finderHtml({ entries }: Report): string {
  const options = VERDICTS.flatMap((verdict) => {
    const count = countCases(entries.filter(({ judged }) => judged?.verdict === verdict));
    return count > 0 ? [element("option", { value: verdict }, `${verdict} (${count})`)] : [];
  });
  const all = element("option", { value: "" }, "every verdict");
  const filter = `<input id="filter" type="search" aria-label="Filter" placeholder="Filter by name or tag">`;
  const hidden = options.length > 0 ? undefined : "";
  const verdict = element("select", { id: "verdict", "aria-label": "Verdict", hidden }, all + options.join(""));
  return element("div", { id: "finder", class: "finder scripted" }, filter + verdict) +
    element("p", { id: "lost", class: "warning amber", hidden: "" }) +
    element("div", { id: "cases" });
}

/** In place of the table of all cases, where scripts are off: every case that is slower or failed, and the open slowdowns. */
function withoutScriptsHtml({ entries }: Report): string {
  const bad = entries.filter(({ judged, note }) =>
    judged ? judged.verdict === "slower" || judged.verdict === "failed" : note !== undefined
  );
  const which = bad.length > 0 ? "These are the slower and failed cases." : "No case is slower or failed.";
  const open = largestOpenFirst(entries).filter(looksSlower).slice(0, MOST_OPEN);
  const also = open.length > 0 ? " The largest slowdowns that may be noise follow." : "";
  const text = `${which}${also} The other cases and the charts need JavaScript.`;
  const { columns, rows } = entryTable([...worstEntriesFirst(bad), ...open]);
  const unlinked = rows.map((row) => ({ ...row, id: undefined }));
  const table = rows.length > 0 ? blocksHtml([{ kind: "table", columns, rows: unlinked }], []) : "";
  return element("noscript", {}, `<style>${SCRIPTED_PARTS}{display:none}</style>${textElement("p", text)}${table}`);
}

async function scriptsHtml(report: Report, charts: readonly Chart[]): Promise<string> {
  const [library, samples] = await Promise.all([chartLibraryText(), packSamples(report.entries)]);
  return [
    dataElement(dataOf(report, charts)),
    `<script type="text/plain" id="samples">${samples}</script>`,
    `<script>${library}</script>`,
    `<script type="module">${PAGE_SCRIPT}</script>`,
  ].join("\n");
}

/** The table of all cases, which the reader can filter, sort and open. Its script also draws the page's charts. */
export function caseFinder(report: Report): Markup {
  const html = finderHtml(report) + withoutScriptsHtml(report);
  return { kind: "markup", html, scripts: (charts) => scriptsHtml(report, charts) };
}

/** The place of a section's table, which the script fills once the reader comes near. */
export function placeOfTable(section: number): Markup {
  return { kind: "markup", html: element("div", { "data-section": section }) };
}
