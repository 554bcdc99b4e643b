// What the reader looks at is kept after the # of the address, so that it can be shared, and Back restores it.
import { data } from "./data.js";

/**
 * `case`, with `tag`, `run` and `nth` where they are needed, names a row to open. `at` is the id of a part of the page.
 * @typedef {Partial<Record<"filter" | "verdict" | "sort" | "case" | "tag" | "run" | "nth" | "at", string>>} View
 * @typedef {import("./data.js").Row} Row
 */

/** @returns {View} */
export function currentView() {
  const text = location.hash.slice(1);
  return text.includes("=") ? Object.fromEntries(new URLSearchParams(text)) : { at: text };
}

/** @param {View} view */
export function addressOf(view) {
  const pairs = Object.entries(view).filter(([key, value]) => key === "case" ? value !== undefined : value);
  const isPlain = pairs.length === 1 && view.at;
  const url = new URL(location.href);
  url.hash = isPlain ? String(view.at) : String(new URLSearchParams(pairs));
  return url.href;
}

/** Puts a view into the address, as a new step for Back or in place of the last. @param {View} view */
export function remember(view, { isNewStep = true } = {}) {
  const address = addressOf(view);
  // An entry with a state has been seen before, so the browser knows where to scroll to.
  if (isNewStep && address !== location.href) history.pushState("seen", "", address);
  else history.replaceState("seen", "", address);
}

/** Goes to a view, as a link would. main.js shows it. @param {View} view */
export function visit(view) {
  remember(view);
  dispatchEvent(new Event("visit"));
}

/**
 * Every link to a case needs its name looked up as the page opens.
 * @type {Map<string | undefined, Row[]>}
 */
const rowsByName = new Map();
for (const row of data.rows) {
  const namesakes = rowsByName.get(row.name);
  if (namesakes) namesakes.push(row);
  else rowsByName.set(row.name, [row]);
}

/** The rows that a view could mean, in the order of the results. @param {View} view */
function rowsNamedBy({ case: wanted, tag, run }) {
  const namesakes = rowsByName.get(wanted) ?? [];
  const rows = namesakes.filter((row) => (!tag || row.group === tag) && (!run || row.run === run));
  return rows.sort((a, b) => a.id - b.id);
}

/** @param {View} view @returns {Row | undefined} */
export function rowAt(view) {
  return rowsNamedBy(view)[Number(view.nth ?? 1) - 1];
}

/** Goes by names, so that a link still holds when the page is made again from new results. @param {Row} row */
export function viewOfCase(row) {
  /** @type {View} */
  const view = { case: row.name, run: row.run };
  if (rowsNamedBy(view).length > 1) view.tag = row.group;
  const index = rowsNamedBy(view).indexOf(row);
  if (index > 0) view.nth = String(index + 1);
  return view;
}
