// Draws the charts. lib/report/charts/chart.ts says what in their options is ours.
import { viewOfCase, visit } from "./address.js";
import { data, rowOf } from "./data.js";
import { make } from "./dom.js";

/**
 * @typedef {import("./data.js").Options} Options
 * @typedef {{ componentType: string, componentIndex: number, tickIndex: number, value: unknown[] }} ChartEvent
 * @typedef {{ setOption(option: object, replace: boolean): void, resize(): void, dispose(): void,
 *   on(event: string, handle: (event: ChartEvent) => void): void }} Chart
 */

/** @type {{ init(place: HTMLElement, theme: null, options: object): Chart }} */
const echarts = Reflect.get(globalThis, "echarts");
const darkScheme = matchMedia("(prefers-color-scheme: dark)");
// As in style.css, which gives the chart its height.
const narrowScreen = matchMedia("(max-width: 760px)");

/** @param {{ value: [number, number, (number | string)?] }} point */
function tooltip({ value: [, , tip] }) {
  if (typeof tip !== "number") return make("div", {}, tip ?? "");
  const lines = rowOf(tip).cells.map((cell, i) => {
    const column = data.columns[i];
    return column.class.includes("wide") ? make("b", {}, cell) : cell && `${column.title}: ${cell}`;
  });
  return make("div", {}, ...lines.filter(Boolean).map((line) => make("div", {}, line)));
}

/**
 * Adds the tooltip, takes the colours of the reader's scheme, and turns lists of labels into formatters.
 * @param {object} option @param {number} chartWidth
 */
function complete(option, chartWidth) {
  const { paper, rule, ink } = data.palette;
  const swaps = new Map(darkScheme.matches ? Object.values(data.palette) : []);
  const look = {
    confine: true,
    backgroundColor: paper[0],
    borderColor: rule[0],
    textStyle: { color: ink[0], fontSize: 12 },
    extraCssText: "white-space:normal;max-width:320px",
  };
  const result = JSON.parse(JSON.stringify({ ...option, tooltip: look }), (key, value) => {
    if (key === "formatter" && Array.isArray(value)) {
      return (/** @type {unknown} */ _, /** @type {number} */ index) => value[index];
    }
    if (value?.widthShare) return { ...value, width: value.widthShare * chartWidth };
    return /color$/i.test(key) ? swaps.get(value) ?? value : value;
  });
  result.tooltip.formatter = tooltip;
  return result;
}

/** @type {Map<Element, { chart: Chart, options: Options, width: number }>} */
const drawn = new Map();

/** @param {Element} place */
function repaint(place) {
  const own = drawn.get(place);
  if (!own) return;
  own.width = place.clientWidth || own.width;
  const { wide, narrow = wide } = own.options;
  own.chart.setOption(complete(narrowScreen.matches ? narrow : wide, own.width), true);
}

const resizing = new ResizeObserver((changes) => {
  for (const { target } of changes) {
    const own = drawn.get(target);
    if (!own || target.clientWidth === 0 || target.clientWidth === own.width) continue;
    own.chart.resize();
    repaint(target);
  }
});
darkScheme.addEventListener("change", () => [...drawn.keys()].forEach(repaint));

/**
 * The id of the row that a point or a name stands for.
 * @param {ChartEvent} event @param {{ yAxis?: { entryIds?: number[] }[] }} option
 */
function idAt({ componentType, componentIndex, tickIndex, value }, option) {
  return componentType === "yAxis" ? option.yAxis?.[componentIndex].entryIds?.[tickIndex] : value?.[2];
}

/** @param {HTMLElement} place @param {Options} options */
export function draw(place, options) {
  const chart = echarts.init(place, null, { renderer: "svg" });
  chart.on("click", (event) => {
    const id = idAt(event, options.wide);
    if (typeof id === "number") visit(viewOfCase(rowOf(id)));
  });
  chart.on("mouseover", (event) => {
    const id = idAt(event, options.wide);
    if (typeof id !== "number") return;
    const { whole, name } = rowOf(id);
    // A chart may cut a name that the table has room for.
    if (whole || event.componentType === "yAxis") place.dataset.whole = whole ?? name;
  });
  chart.on("mouseout", () => delete place.dataset.whole);
  drawn.set(place, { chart, options, width: place.clientWidth });
  repaint(place);
  resizing.observe(place);
}

/** Frees the charts inside a part of the page that is taken away. @param {Element} part */
export function disposeChartsIn(part) {
  for (const [place, { chart }] of drawn) {
    if (!part.contains(place)) continue;
    chart.dispose();
    drawn.delete(place);
    resizing.unobserve(place);
  }
}
