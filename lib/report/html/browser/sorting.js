import { data, rankOf } from "./data.js";

/** @typedef {import("./data.js").Row} Row */

const collator = new Intl.Collator("en", { numeric: true });

/**
 * Rows without a figure come last either way, and figures in different units are kept apart.
 * @param {number} column @param {number} direction 1 or -1 @returns {(a: Row, b: Row) => number}
 */
export function orderBy(column, direction) {
  const { class: kind, inUnit } = data.columns[column];
  if (kind.includes("toned")) return (a, b) => direction * (rankOf(a.id) - rankOf(b.id));
  if (data.rows.every(({ keys }) => keys[column] === null)) {
    return (a, b) => direction * collator.compare(a.cells[column], b.cells[column]);
  }
  return (a, b) => {
    const first = a.keys[column];
    const second = b.keys[column];
    if (first === null || second === null) return Number(first === null) - Number(second === null);
    const byUnit = inUnit ? (a.scale ?? 0) - (b.scale ?? 0) : 0;
    return byUnit || direction * (first - second);
  };
}

/** What a filter searches: the row's names, and its cells that are no figures. @param {Row} row */
function searchTextOf({ name, group = "", note = "", cells, keys }) {
  let text = `${name} ${group} ${note}`;
  for (let i = 0; i < cells.length; i++) if (keys[i] === null) text += ` ${cells[i]}`;
  return text.toLowerCase();
}

/** Keeps the rows that have the verdict and every word. @param {string} words @param {string} verdict */
export function filterBy(words, verdict) {
  const wanted = words.toLowerCase().split(/\s+/).filter(Boolean);
  return (/** @type {Row} */ row) => {
    if (verdict && row.tone !== verdict) return false;
    for (const word of wanted) {
      row.searchText ??= searchTextOf(row);
      if (!row.searchText.includes(word)) return false;
    }
    return true;
  };
}
