import type { CaseTrend, Trend } from "../../compare/trend/types.ts";
import { wholeNameOf } from "../../core/kernel_names/case_labels.ts";
import { shortHash } from "../../core/text.ts";
import { type Group, group, heading, type Markup } from "../../report/blocks.ts";
import { nameHtml, textElement } from "../../report/html/blocks.ts";
import { dataElement, scriptWith } from "../../report/html/script.ts";
import { element } from "../../report/markup.ts";
import { chartSvg } from "./chart.ts";
import { describeCaseTrend, describeSet } from "./wording.ts";
import script from "./page_script.js" with { type: "text" };
import style from "./style.css" with { type: "text" };

const LEGEND = "A thick line is a level, a ring is an outlier, a cross is a failure, and a dashed line is a change " +
  "of the setup. An outlier beyond the scale stands at the edge, with its figure. Point at a chart to read any other.";

function caseHtml(caseTrend: CaseTrend, id: number, trend: Trend): string {
  const { series } = caseTrend;
  const content = [
    element("h3", {}, nameHtml(series.label, { id, whole: wholeNameOf(series) })),
    textElement("figcaption", describeCaseTrend(caseTrend, trend)),
    chartSvg(caseTrend, trend),
    element("output", {}),
  ];
  return element("figure", { tabindex: -1 }, content.join(""));
}

/** A chart for each case, with a filter. */
export function galleryOf(trend: Trend): Group {
  const filter = `<input id="filter" type="search" aria-label="Filter" placeholder="Filter by name or tag">`;
  const setNames = trend.sets.map(({ commit = "" }, index) =>
    `${describeSet(trend, index)} ${shortHash(commit)}`.trim()
  );
  const charts = trend.cases.map((caseTrend, id) => caseHtml(caseTrend, id, trend));
  const html = [
    element("div", { class: "finder" }, filter),
    element("p", { id: "lost", class: "warning amber", hidden: "" }),
    element("p", { id: "matches", class: "more", role: "status" }),
    textElement("small", LEGEND),
    element("div", { id: "charts", "data-sets": JSON.stringify(setNames) }, charts.join("\n")),
  ].join("\n");
  const rows = trend.cases.map(({ series: { name, label, group } }, id) => ({ id, name, group, cells: [label] }));
  const scripts = (): string => `${dataElement({ rows })}\n<script type="module">${scriptWith(script)}</script>`;
  const markup: Markup = { kind: "markup", html, style, scripts };
  return { ...group(heading("All cases"), markup), id: "cases", link: "Charts" };
}
