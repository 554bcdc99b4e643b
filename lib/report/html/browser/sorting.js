import { data, rankOf } from "./data.js";

/** @typedef {import("./data.js").Row} Row */

export const NAME_COLUMN = data.columns.findIndex((column) => column.class.includes("wide"));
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

/** What a filter searches: names and tags, and no verdict, figure or note. @param {Row} row */
function searchTextOf({ name, whole = "", group = "", run = "", cells }) {
  return `${name} ${whole} ${cells[NAME_COLUMN]} ${group} ${run}`.toLowerCase();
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
