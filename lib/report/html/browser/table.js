import { disposeChartsIn } from "./charts.js";
import { data } from "./data.js";
import { fillDetail } from "./detail.js";
import { make } from "./dom.js";
import { NAME_COLUMN, orderBy } from "./sorting.js";

/** @typedef {import("./data.js").Row} Row */

const FIRST_ROWS = 25;
const MORE_ROWS = 200;

/** @param {Row} row */
function makeLine({ id, cells, tone, note, whole }) {
  const content = cells.map((cell, i) => make("td", { class: data.columns[i].class }, cell));
  if (note) content[NAME_COLUMN].append(make("small", {}, note));
  if (whole) content[NAME_COLUMN].dataset.whole = whole;
  return make("tr", { class: data.tones[tone ?? ""], "data-id": id, tabindex: 0, "aria-expanded": false }, ...content);
}

/** With several candidates a case has a row for each, and is counted once. @param {Row[]} rows */
function countCases(rows) {
  return new Set(rows.map(({ caseId }) => caseId)).size;
}

/** A table of cases that sorts, filters and opens. Only its first rows are in the page, so its size does not matter. */
export class CaseTable {
  #onSort;
  #rows;
  #ordered;
  #kept;
  #caseCount;
  #sort = "";
  #shown = FIRST_ROWS;
  /** @type {(row: Row) => boolean} */
  #keeps = () => true;
  /**
   * Each row is made once, so that it keeps the focus and stays open when it moves.
   * @type {Map<Row, HTMLElement>}
   */
  #lines = new Map();
  /** @type {Map<Row, HTMLElement>} */
  #details = new Map();
  #heads = data.columns.map((column, i) => this.#makeHead(column, i));
  #body = make("tbody", {});
  #status = make("span", { role: "status" });
  #more = make("button", {}, "Show more");

  /** @param {HTMLElement} place @param {Row[]} rows @param {(sort: string) => void} [onSort] hears the reader sort */
  constructor(place, rows, onSort) {
    this.#onSort = onSort;
    this.#rows = this.#ordered = this.#kept = rows;
    this.#caseCount = countCases(rows);
    this.#more.onclick = () => this.#showMore();
    const table = make("table", { class: "figures" }, make("thead", {}, make("tr", {}, ...this.#heads)), this.#body);
    place.append(make("div", { class: "scroll" }, table), make("p", { class: "more" }, this.#status, this.#more));
    this.#render();
  }

  /** @param {(row: Row) => boolean} keeps */
  filter(keeps) {
    this.#keeps = keeps;
    this.#shown = FIRST_ROWS;
    this.#render();
  }

  /** `sort` is a column's number from 1, with a minus for descending. Anything else is the first order. */
  sort(sort = "") {
    if (sort === this.#sort) return;
    this.#sort = sort;
    const column = Math.abs(Number(sort)) - 1;
    const direction = Math.sign(Number(sort));
    for (const head of this.#heads) head.removeAttribute("aria-sort");
    this.#heads[column]?.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
    this.#ordered = this.#heads[column] ? this.#rows.toSorted(orderBy(column, direction)) : this.#rows;
    this.#render();
  }

  /** Opens a row, even one far down, and gives its line. @param {Row} row */
  open(row) {
    const line = this.#lineOf(row);
    if (this.#details.has(row)) return line;
    const cell = make("td", { colspan: data.columns.length });
    const detail = make("tr", { class: "detail" }, cell);
    this.#details.set(row, detail);
    line.setAttribute("aria-expanded", "true");
    if (line.isConnected) line.after(detail);
    else this.#render();
    fillDetail(cell, row);
    return line;
  }

  /** @param {Row} row */
  #toggle(row) {
    const detail = this.#details.get(row);
    if (!detail) return void this.open(row);
    this.#details.delete(row);
    this.#lineOf(row).setAttribute("aria-expanded", "false");
    disposeChartsIn(detail);
    detail.remove();
  }

  /** @param {Row} row */
  #lineOf(row) {
    const known = this.#lines.get(row);
    if (known) return known;
    const line = makeLine(row);
    // A drag that selects a name is no click.
    line.onclick = () => {
      const selection = getSelection();
      if (selection?.isCollapsed !== false || !line.contains(selection.anchorNode)) this.#toggle(row);
    };
    line.onkeydown = (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      this.#toggle(row);
    };
    this.#lines.set(row, line);
    return line;
  }

  /** @param {import("./data.js").Column} column @param {number} index */
  #makeHead({ title, class: kind }, index) {
    const head = make("th", { class: kind }, make("button", {}, title));
    head.onclick = () => {
      const ascending = String(index + 1);
      this.sort(this.#sort === ascending ? `-${ascending}` : ascending);
      this.#onSort?.(this.#sort);
    };
    return head;
  }

  /** The button moves down or goes away, so the keyboard stays where the new rows begin. */
  #showMore() {
    const firstNew = this.#kept[this.#shown];
    this.#shown += Math.max(MORE_ROWS, this.#shown);
    this.#render();
    this.#lineOf(firstNew).focus();
  }

  #render() {
    this.#kept = this.#ordered.filter(this.#keeps);
    const openBelow = this.#details.size > 0
      ? this.#kept.slice(this.#shown).filter((row) => this.#details.has(row))
      : [];
    const visible = [...this.#kept.slice(0, this.#shown), ...openBelow];
    const focused = document.activeElement;
    const lines = document.createDocumentFragment();
    for (const row of visible) lines.append(this.#lineOf(row), this.#details.get(row) ?? "");
    this.#body.replaceChildren(lines);
    if (focused instanceof HTMLElement && this.#body.contains(focused)) focused.focus({ preventScroll: true });
    this.#status.textContent = this.#describe(visible.length);
    this.#more.hidden = visible.length === this.#kept.length;
  }

  /** @param {number} visible */
  #describe(visible) {
    const kept = this.#kept.length;
    const cases = this.#caseCount === this.#rows.length ? kept : countCases(this.#kept);
    const matches = kept < this.#rows.length ? `${cases} of ${this.#caseCount} cases match. ` : "";
    if (visible === kept) return matches;
    const each = cases < kept ? ` rows: ${cases} ${cases === 1 ? "case" : "cases"}, a row for each candidate` : "";
    return `${matches}Showing ${visible} of ${kept}${each}.`;
  }
}
