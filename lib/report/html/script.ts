import address from "./browser/address.js" with { type: "text" };
import charts from "./browser/charts.js" with { type: "text" };
import data from "./browser/data.js" with { type: "text" };
import detail from "./browser/detail.js" with { type: "text" };
import dom from "./browser/dom.js" with { type: "text" };
import filling from "./browser/filling.js" with { type: "text" };
import links from "./browser/links.js" with { type: "text" };
import main from "./browser/main.js" with { type: "text" };
import samplesChart from "./browser/samples_chart.js" with { type: "text" };
import sorting from "./browser/sorting.js" with { type: "text" };
import table from "./browser/table.js" with { type: "text" };

/**
 * The files that keep a page's address, and then `own`, as one module, since a page has no other file to import. Each
 * comes after those that it imports. They share one scope, so no two may declare the same name. They are read as text,
 * so that no bundler rewrites them.
 */
export function scriptWith(...own: string[]): string {
  return [dom, data, address, links, ...own].join("\n").replace(/^import [^;]*;\r?\n|^export /gm, "");
}

export const PAGE_SCRIPT: string = scriptWith(charts, samplesChart, detail, sorting, table, filling, main);

/** What browser/data.js reads. */
export function dataElement(json: object): string {
  return `<script type="application/json" id="data">${JSON.stringify(json).replaceAll("<", "\\u003c")}</script>`;
}
