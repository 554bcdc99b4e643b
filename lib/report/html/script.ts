import address from "./browser/address.js" with { type: "text" };
import charts from "./browser/charts.js" with { type: "text" };
import data from "./browser/data.js" with { type: "text" };
import detail from "./browser/detail.js" with { type: "text" };
import dom from "./browser/dom.js" with { type: "text" };
import filling from "./browser/filling.js" with { type: "text" };
import main from "./browser/main.js" with { type: "text" };
import samplesChart from "./browser/samples_chart.js" with { type: "text" };
import sorting from "./browser/sorting.js" with { type: "text" };
import table from "./browser/table.js" with { type: "text" };

/** Each file comes after those that it imports. */
const FILES = [dom, data, address, charts, samplesChart, detail, sorting, table, filling, main];

/**
 * The files of browser/ as one module, since a page has no other file to import. They then share one scope, so no two
 * may declare the same name. They are read as text, so that no bundler rewrites them.
 */
export const PAGE_SCRIPT: string = FILES.join("\n").replace(/^import [^;]*;\r?\n|^export /gm, "");
