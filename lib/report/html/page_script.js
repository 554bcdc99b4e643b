// Runs in the reader's browser: draws the charts, and fills, sorts, filters and opens the tables.
// It is embedded as text, so no bundler rewrites it. Users' text enters the page only as text nodes.
// browser.json has the options that check its types.

/**
 * @typedef {{ id: number, name: string, group?: string, tone?: string, note?: string, cells: string[],
 *   keys: (number | null)[], text?: string }} Row
 * @typedef {[round: number, place: string, median: number, samples: number[]]} Round
 * @typedef {{ unit: string, advice?: string, sides: { label: string, rounds: Round[] }[] }} Detail
 * @typedef {{ setOption(option: object, replace?: boolean): void, resize(): void, dispose(): void }} Chart
 */

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLInputElement} */ (document.getElementById(id));
}

/** @type {{ init(place: HTMLElement, theme: null, options: object): Chart }} */
const echarts = Reflect.get(globalThis, "echarts");
/**
 * @type {{ columns: { title: string, class: string }[], rows: Row[], sections: number[][], charts: object[],
 *   palette: Record<string, [light: string, dark: string]>, tones: Record<string, string> }}
 */
const data = JSON.parse(byId("data").textContent);
const FIRST_ROWS = 25;
const MORE_ROWS = 200;
const ranks = new Map(data.rows.map((row, rank) => [row.id, rank]));
const darkScheme = matchMedia("(prefers-color-scheme: dark)");

/** @param {number} id */
function rankOf(id) {
  return ranks.get(id) ?? 0;
}

/** @param {number} id */
function rowOf(id) {
  return data.rows[rankOf(id)];
}

/** @param {string} name @param {Record<string, unknown>} attributes @param {...(Node | string)} children */
function make(name, attributes, ...children) {
  const node = document.createElement(name);
  for (const [key, value] of Object.entries(attributes)) if (value !== undefined) node.setAttribute(key, String(value));
  node.append(...children);
  return node;
}

// Charts

/** @param {{ value: [number, number, (number | string)?] }} point */
function tooltip({ value: [, , tip] }) {
  if (typeof tip !== "number") return make("div", {}, tip ?? "");
  const { cells } = rowOf(tip);
  const lines = cells.map((cell, i) =>
    data.columns[i].class.includes("wide") ? make("b", {}, cell) : cell && `${data.columns[i].title}: ${cell}`
  );
  return make("div", {}, ...lines.filter(Boolean).map((line) => make("div", {}, line)));
}

/**
 * Adds the tooltip, takes the colours of the reader's scheme, and turns lists of labels into formatters.
 * @param {object} option @param {Element} place
 */
function complete(option, place) {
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
    // On a narrow screen a long name ends in an ellipsis, not at the chart's edge.
    if (value?.overflow === "truncate") return { ...value, width: Math.min(value.width, place.clientWidth - 40) };
    return /color$/i.test(key) ? swaps.get(value) ?? value : value;
  });
  result.tooltip.formatter = tooltip;
  return result;
}

/** @type {Map<Element, { chart: Chart, option: object }>} */
const drawn = new Map();
const resizing = new ResizeObserver((changes) => changes.forEach(({ target }) => drawn.get(target)?.chart.resize()));
darkScheme.addEventListener(
  "change",
  () => drawn.forEach(({ chart, option }, place) => chart.setOption(complete(option, place), true)),
);

/** @param {HTMLElement} place @param {object} option */
function draw(place, option) {
  for (const [old, { chart }] of drawn) {
    if (old.isConnected) continue;
    chart.dispose();
    drawn.delete(old);
    resizing.unobserve(old);
  }
  const chart = echarts.init(place, null, { renderer: "svg" });
  chart.setOption(complete(option, place));
  drawn.set(place, { chart, option });
  resizing.observe(place);
}

// An opened case

/** @type {Promise<string[]> | undefined} */
let unpacked;

/** @param {number} id @returns {Promise<Detail>} */
async function detailOf(id) {
  if (!unpacked) {
    const text = atob(byId("samples").textContent);
    const bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
    unpacked = new Response(stream).text().then((lines) => lines.split("\n"));
  }
  return JSON.parse((await unpacked)[id]);
}

/** @param {Detail} detail */
function samplesOption({ unit, sides }) {
  const { muted: [color], rule, grey, blue } = data.palette;
  const font = { color, fontSize: 11 };
  const axis = { axisLabel: font, nameTextStyle: font, splitLine: { lineStyle: { color: rule[0] } } };
  const last = sides.flatMap(({ rounds }) => rounds).reduce((most, [round]) => Math.max(most, round), 1);
  const series = sides.map(({ label, rounds }, side) => {
    // Each round's samples stand side by side in the order taken, which shows a warm-up.
    const width = 0.8 / sides.length;
    const start = side * width - 0.4;
    const points = rounds.flatMap(([round, , , samples]) =>
      samples.map((value, i) => [
        round + start + width * (0.1 + 0.8 * (i + 0.5) / samples.length),
        value,
        `${label}, round ${round}: ${value} ${unit}`,
      ])
    );
    const itemStyle = { color: [grey, blue][side][0] };
    return {
      type: "scatter",
      name: label,
      symbol: ["circle", "diamond"][side],
      symbolSize: 6,
      itemStyle,
      data: points,
    };
  });
  return {
    animation: false,
    legend: { top: 0, right: 0, textStyle: font, itemWidth: 10, itemHeight: 10 },
    grid: { left: 48, right: 8, top: 30, bottom: 38 },
    xAxis: {
      ...axis,
      name: "round",
      nameLocation: "middle",
      nameGap: 22,
      min: 0.5,
      max: last + 0.5,
      minInterval: 1,
      axisLabel: { ...font, showMinLabel: false, showMaxLabel: false },
      splitLine: { show: false },
      axisTick: { show: false },
      splitNumber: 10,
    },
    yAxis: { ...axis, name: unit, scale: true },
    series,
  };
}

/** @param {Detail} detail */
function roundsTable({ unit, sides }) {
  /** @param {string} cell @param {(string | number)[]} texts */
  const line = (cell, texts) =>
    make(
      "tr",
      {},
      ...texts.map((text, i) => make(cell, { class: ["", "right", "right", "wide", "minor"][i] }, String(text))),
    );
  const body = make("tbody", {});
  for (const { label, rounds } of sides) {
    for (const [round, place, median, samples] of rounds) {
      body.append(line("td", [label, round, median, samples.join(" "), place]));
    }
  }
  const head = make("thead", {}, line("th", ["Run", "Round", "Median", `Samples in ${unit}`, ""]));
  return make("div", { class: "scroll" }, make("table", {}, head, body));
}

/** @param {HTMLTableRowElement} line */
async function toggle(line) {
  const opens = line.getAttribute("aria-expanded") !== "true";
  line.setAttribute("aria-expanded", String(opens));
  if (!opens) return line.nextElementSibling?.remove();
  const { id, name, group, cells } = rowOf(Number(line.dataset.id));
  const cell = make("td", { colspan: [...line.cells].filter(({ offsetWidth }) => offsetWidth > 0).length });
  line.after(make("tr", { class: "detail" }, cell));
  const detail = await detailOf(id);
  const plot = make("div", { class: "plot" });
  const minor = data.columns.map((column, i) =>
    column.class.includes("minor") && cells[i] && `${column.title}: ${cells[i]}`
  );
  cell.append(
    make(
      "p",
      {},
      make("code", {}, name),
      make("small", {}, [group, ...minor, detail.advice].filter(Boolean).join(" · ")),
    ),
  );
  if (!cell.isConnected || detail.sides.every(({ rounds }) => rounds.length === 0)) return;
  cell.append(plot, roundsTable(detail));
  draw(plot, samplesOption(detail));
}

document.addEventListener("click", ({ target }) => {
  const line = target instanceof Element && target.closest("tr[data-id]");
  if (line instanceof HTMLTableRowElement && getSelection()?.isCollapsed) toggle(line);
});
document.addEventListener("keydown", ({ target, key }) => {
  if (key === "Enter" && target instanceof HTMLTableRowElement && target.matches("[data-id]")) toggle(target);
});

// Tables

/** @param {Row} row */
function lineOf({ id, cells, tone, note }) {
  const content = cells.map((cell, i) => {
    const notes = note && data.columns[i].class.includes("wide") ? [make("small", {}, note)] : [];
    return make("td", { class: data.columns[i].class }, cell, ...notes);
  });
  return make("tr", { class: data.tones[tone ?? ""], "data-id": id, tabindex: 0, "aria-expanded": false }, ...content);
}

const collator = new Intl.Collator("en", { numeric: true });

/**
 * Rows without a figure come last either way.
 * @param {number} column @param {1 | -1} direction @returns {(a: Row, b: Row) => number}
 */
function orderBy(column, direction) {
  if (data.columns[column].class.includes("toned")) return (a, b) => direction * (rankOf(a.id) - rankOf(b.id));
  if (data.rows.every(({ keys }) => keys[column] === null)) {
    return (a, b) => direction * collator.compare(a.cells[column], b.cells[column]);
  }
  return ({ keys: { [column]: a } }, { keys: { [column]: b } }) =>
    Number(a === null) - Number(b === null) || direction * (Number(a) - Number(b));
}

/**
 * Fills `place` with a sortable table. Only the first rows are in the page, so its size does not matter.
 * @param {HTMLElement} place @param {Row[]} rows @returns {(keeps: (row: Row) => boolean) => void} sets its filter
 */
function makeTable(place, rows) {
  /** @type {(row: Row) => boolean} */
  let keeps = () => true;
  let ordered = rows;
  let shown = FIRST_ROWS;
  const body = make("tbody", {});
  const more = make("p", { class: "more", role: "status" });
  const button = make("button", {}, "Show more");
  /** @param {number} count */
  const show = (count) => {
    const kept = ordered.filter(keeps);
    shown = count;
    body.replaceChildren(...kept.slice(0, shown).map(lineOf));
    const scope = kept.length < rows.length ? `${kept.length} of ${rows.length} cases match.` : "";
    const cut = kept.length > shown ? [` Showing ${shown} of ${kept.length}.`, button] : [];
    more.replaceChildren(scope, ...cut);
  };
  button.onclick = () => show(shown + Math.max(MORE_ROWS, shown));
  const heads = data.columns.map((column, i) => {
    const head = make("th", { class: column.class }, make("button", {}, column.title));
    head.onclick = () => {
      const isAscending = head.getAttribute("aria-sort") !== "ascending";
      for (const other of heads) other.removeAttribute("aria-sort");
      head.setAttribute("aria-sort", isAscending ? "ascending" : "descending");
      ordered = [...rows].sort(orderBy(i, isAscending ? 1 : -1));
      show(shown);
    };
    return head;
  });
  place.append(
    make("div", { class: "scroll" }, make("table", {}, make("thead", {}, make("tr", {}, ...heads)), body)),
    more,
  );
  show(FIRST_ROWS);
  return (filter) => {
    keeps = filter;
    show(FIRST_ROWS);
  };
}

const setFilter = makeTable(byId("cases"), data.rows);
const filter = byId("filter");
const verdict = byId("verdict");
filter.oninput = verdict.oninput = () => {
  const words = filter.value.toLowerCase().split(/\s+/);
  setFilter((row) => {
    const text = row.text ??= [row.name, row.group, row.note, ...row.cells.filter((_, i) => row.keys[i] === null)].join(
      " ",
    )
      .toLowerCase();
    return (!verdict.value || row.tone === verdict.value) && words.every((word) => text.includes(word));
  });
};

// Charts and the tags' tables are made as they come near the screen.

const waiting = new Set(document.querySelectorAll("[data-chart], [data-section]"));

/** @param {Element} place */
function fill(place) {
  if (!(place instanceof HTMLElement) || !waiting.delete(place)) return;
  const { chart, section } = place.dataset;
  if (chart !== undefined) draw(place, data.charts[Number(chart)]);
  else makeTable(place, data.sections[Number(section)].map(rowOf));
}

const nearing = new IntersectionObserver(
  (changes) => changes.forEach(({ isIntersecting, target }) => isIntersecting && fill(target)),
  { rootMargin: "600px 0px" },
);
waiting.forEach((place) => nearing.observe(place));
addEventListener("beforeprint", () => waiting.forEach(fill));
