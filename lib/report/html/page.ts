import { VERDICTS } from "../../compare/compare.ts";
import { VERSION } from "../../core/version.ts";
import { chartLibraryText } from "../assets.ts";
import { rounded } from "../charts/axes.ts";
import { type Chart, PALETTE, TONES } from "../charts/style.ts";
import { buildReport } from "../document/build.ts";
import type { Block, Report } from "../document/types.ts";
import type { Results } from "../results.ts";
import { element } from "../markup.ts";
import { blockHtml, classOf, textElement } from "./blocks.ts";
import script from "./page_script.js" with { type: "text" };
import { packSamples } from "./samples.ts";
import { wholePage } from "./shell.ts";

/** What page_script.js works from; it describes the shape. */
function dataJson({ cases, entries, sections }: Report, charts: readonly Chart[]): string {
  const rows = cases.rows.map(({ cells, keys = [], tone, note, id }) => {
    const { name, group } = entries[id!]!;
    return { id, name, group, tone, note, cells, keys: keys.map((key) => key && rounded(key)) };
  });
  const data = {
    columns: cases.columns.map((column) => ({ title: column.title, class: classOf(column) })),
    rows,
    sections: sections.map(({ table }) => table.rows.map(({ id }) => id)),
    charts: charts.map(({ option }) => option),
    palette: PALETTE,
    tones: TONES,
  };
  return JSON.stringify(data).replaceAll("<", "\\u003c");
}

function finderHtml({ cases }: Report): string {
  const options = VERDICTS.flatMap((verdict) => {
    const count = cases.rows.filter(({ tone }) => tone === verdict).length;
    return count > 0 ? [element("option", { value: verdict }, `${verdict} (${count})`)] : [];
  });
  const all = element("option", { value: "" }, "every verdict");
  return `<div class="finder"><input id="filter" type="search" aria-label="Filter" placeholder="Filter by name or tag">` +
    element(
      "select",
      { id: "verdict", "aria-label": "Verdict", hidden: options.length > 0 ? undefined : "" },
      all + options.join(""),
    ) +
    `</div><div id="cases"></div><noscript>The charts and the full tables need JavaScript.</noscript>`;
}

function bodyHtml(report: Report, charts: Chart[]): string {
  const { title, opening, contents, sections, closing } = report;
  const html = (blocks: readonly Block[]): string => blocks.map((block) => blockHtml(block, charts)).join("\n");
  const links = [["cases-title", "Cases"], ...(sections.length > 1 ? [["figures", "Figures"]] : []), [
    "machines",
    "Machines",
  ]];
  const nav = element("nav", {}, links.map(([id, text]) => element("a", { href: `#${id}` }, text)).join(""));
  // A lone section's table would repeat that of all cases.
  const [only] = sections.length === 1 ? sections : [];
  const tags = only ? [] : sections.map((section, i) =>
    element(
      "section",
      { id: `tag-${i}` },
      textElement("h2", section.title) + html(section.blocks) + element("div", { "data-section": i }),
    )
  );
  return [
    element("header", {}, textElement("h1", title) + nav),
    html(opening),
    element("h2", { id: "cases-title" }, only ? textElement("span", only.title) : "All cases"),
    html(only?.blocks ?? []),
    finderHtml(report),
    element("section", { id: "figures" }, html(contents)),
    ...tags,
    element("section", { id: "machines" }, html(closing)),
    textElement("footer", `wavekit ${VERSION}`),
  ].join("\n");
}

/** One page that needs no other file. */
export async function formatHtml(results: Results): Promise<string> {
  const report = buildReport(results);
  const charts: Chart[] = [];
  const body = bodyHtml(report, charts);
  const [library, samples] = await Promise.all([chartLibraryText(), packSamples(report.entries)]);
  const scripts = [
    `<script type="application/json" id="data">${dataJson(report, charts)}</script>`,
    `<script type="text/plain" id="samples">${samples}</script>`,
    `<script>${library}</script>`,
    `<script type="module">${script}</script>`,
  ];
  return wholePage({ title: report.title, body, scripts: scripts.join("\n") });
}
