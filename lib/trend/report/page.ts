import { LEAST_SETS } from "../../compare/trend/doubts.ts";
import type { CaseTrend, Trend } from "../../compare/trend/types.ts";
import { listSome } from "../../core/text.ts";
import { formatPercent } from "../../core/units.ts";
import { VERSION } from "../../core/version.ts";
import type { Block } from "../../report/document/types.ts";
import { blockHtml, textElement } from "../../report/html/blocks.ts";
import { wholePage } from "../../report/html/shell.ts";
import { element } from "../../report/markup.ts";
import { chartSvg } from "./chart.ts";
import { blocksOf, openingOf, type Part, partsOf } from "./outline.ts";
import script from "./page_script.js" with { type: "text" };
import style from "./style.css" with { type: "text" };
import { describeSet, describeSize, describeTrendMethod, labelOfSet } from "./wording.ts";

// The charts name every change of every case, so the lists above them can be short.
const MOST_ROWS = 20;
const LEGEND = "A thick line is a level, a ring is an outlier, a cross is a failure, and a dashed line is a change " +
  "of the setup. Point at a chart to read a figure.";

function blocksHtml(blocks: readonly Block[]): string {
  return blocks.map((block) => blockHtml(block, [])).join("\n");
}

function partHtml(part: Part): string {
  const command = part.command === undefined ? "" : textElement("pre", part.command);
  return element("section", { class: "part" }, blocksHtml(blocksOf(part)) + command);
}

function captionOf({ series, changes, noise }: CaseTrend, trend: Trend): string {
  const steps = changes.map((change) =>
    `${describeSize(change)} at ${labelOfSet(trend, change.at)}${change.confirmed ? "" : " (unconfirmed)"}`
  );
  if (trend.failing.some((failing) => failing.series === series)) steps.push("now fails");
  const unchanged = series.figures.length < LEAST_SETS ? "too few sets" : "no change";
  const facts = [steps.length > 0 ? listSome(steps.reverse(), 6) : unchanged];
  if (series.figures.length > 1) facts.push(`noise ${formatPercent(noise)}`);
  if (series.unit !== "ms") facts.push(`in ${series.unit}, ${series.higherIsBetter ? "higher" : "lower"} is better`);
  if (series.group !== undefined) facts.push(series.group);
  return facts.join("; ");
}

function caseHtml(caseTrend: CaseTrend, trend: Trend): string {
  const { name, label, group = "" } = caseTrend.series;
  const content = [
    textElement("h3", label),
    textElement("figcaption", captionOf(caseTrend, trend)),
    chartSvg(caseTrend, trend),
    element("output", {}),
  ];
  return element("figure", { "data-names": `${name} ${label} ${group}` }, content.join(""));
}

/** One page that needs no other file: the changes, then a chart for each case. */
export function formatTrendHtml(trend: Trend): string {
  const title = `Trend from ${labelOfSet(trend, 0)} to ${labelOfSet(trend, trend.sets.length - 1)}`;
  const nav = element("nav", {}, element("a", { href: "#cases" }, "Charts"));
  const filter = `<input id="filter" type="search" aria-label="Filter" placeholder="Filter by name or tag">`;
  const setNames = trend.sets.map(({ commit = "" }, index) =>
    `${describeSet(trend, index)} ${commit.slice(0, 12)}`.trim()
  );
  const charts = trend.cases.map((caseTrend) => caseHtml(caseTrend, trend));
  const body = [
    element("header", {}, textElement("h1", title) + nav),
    blocksHtml(openingOf(trend)),
    ...partsOf(trend, MOST_ROWS).map(partHtml),
    element("h2", { id: "cases" }, "All cases"),
    element("div", { class: "finder" }, filter),
    textElement("small", LEGEND),
    element("div", { id: "charts", "data-sets": JSON.stringify(setNames) }, charts.join("\n")),
    textElement("footer", `${describeTrendMethod(trend)} wavekit ${VERSION}`),
  ];
  return wholePage({ title, style, body: body.join("\n"), scripts: `<script type="module">${script}</script>` });
}
