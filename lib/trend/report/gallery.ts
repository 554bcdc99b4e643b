import type { CaseTrend, Trend } from "../../compare/trend/types.ts";
import { type Group, group, heading, type Markup } from "../../report/blocks.ts";
import { textElement } from "../../report/html/blocks.ts";
import { element } from "../../report/markup.ts";
import { chartSvg } from "./chart.ts";
import { describeCaseTrend, describeSet } from "./wording.ts";
import script from "./page_script.js" with { type: "text" };
import style from "./style.css" with { type: "text" };

const LEGEND = "A thick line is a level, a ring is an outlier, a cross is a failure, and a dashed line is a change " +
  "of the setup. Point at a chart to read a figure.";

function caseHtml(caseTrend: CaseTrend, trend: Trend): string {
  const { name, label, group: tag = "" } = caseTrend.series;
  const content = [
    textElement("h3", label),
    textElement("figcaption", describeCaseTrend(caseTrend, trend)),
    chartSvg(caseTrend, trend),
    element("output", {}),
  ];
  return element("figure", { "data-names": `${name} ${label} ${tag}` }, content.join(""));
}

/** A chart for each case, with a filter. */
export function galleryOf(trend: Trend): Group {
  const filter = `<input id="filter" type="search" aria-label="Filter" placeholder="Filter by name or tag">`;
  const setNames = trend.sets.map(({ commit = "" }, index) =>
    `${describeSet(trend, index)} ${commit.slice(0, 12)}`.trim()
  );
  const charts = trend.cases.map((caseTrend) => caseHtml(caseTrend, trend));
  const html = [
    element("div", { class: "finder" }, filter),
    textElement("small", LEGEND),
    element("div", { id: "charts", "data-sets": JSON.stringify(setNames) }, charts.join("\n")),
  ].join("\n");
  const markup: Markup = { kind: "markup", html, style, scripts: () => `<script type="module">${script}</script>` };
  return { ...group(heading("All cases"), markup), id: "cases", link: "Charts" };
}
