import { type Chart, TONES } from "../charts/style.ts";
import type { Block, Column, Row, Table, Tile } from "../document/types.ts";
import { element, escapeMarkup } from "../markup.ts";

export function textElement(name: string, text: string, className?: string): string {
  return element(name, { class: className }, escapeMarkup(text));
}

export function classOf({ align, wide, minor, toned }: Column): string {
  return [align, wide && "wide", minor && "minor", toned && "toned"].filter(Boolean).join(" ");
}

function rowHtml({ cells, tone, note, id, section }: Row, columns: readonly Column[]): string {
  const noted = columns.findIndex(({ wide }) => wide);
  const content = cells.map((cell, i) => {
    const text = escapeMarkup(cell);
    const main = i !== noted ? text : section !== undefined ? element("a", { href: `#tag-${section}` }, text) : text;
    return element(
      "td",
      { class: classOf(columns[i]!) },
      main + (i === noted && note ? textElement("small", note) : ""),
    );
  });
  const opens = id === undefined ? {} : { "data-id": id, tabindex: 0, "aria-expanded": "false" };
  return element("tr", { class: tone && TONES[tone], ...opens }, content.join(""));
}

function tableHtml({ columns, rows }: Table): string {
  const titles = columns.map((column) => textElement("th", column.title, classOf(column))).join("");
  const head = columns.some(({ title }) => title) ? element("thead", {}, element("tr", {}, titles)) : "";
  const body = element("tbody", {}, rows.map((row) => rowHtml(row, columns)).join("\n"));
  return element("div", { class: "scroll" }, element("table", {}, head + body));
}

function tileHtml({ value, label, detail, tone }: Tile): string {
  const parts = [textElement("b", value), textElement("span", label), textElement("small", detail)];
  return element("div", { class: tone && TONES[tone] }, parts.join(""));
}

/** Markup that reads without scripts. Charts get an empty place, and are added to `charts` for the page to draw. */
export function blockHtml(block: Block, charts: Chart[]): string {
  switch (block.kind) {
    case "heading":
      return textElement(`h${block.level}`, block.text);
    case "banner":
      return element(
        "div",
        { class: `banner ${TONES[block.tone]}` },
        textElement("strong", block.title) + textElement("p", block.text),
      );
    case "tiles":
      return element("div", { class: "tiles" }, block.tiles.map(tileHtml).join(""));
    case "warning":
      return element("p", { class: "warning amber" }, `<b>Warning:</b> ${escapeMarkup(block.text)}`);
    case "text":
      return textElement("p", block.text);
    case "table":
      return tableHtml(block);
    case "chart": {
      const place = element("div", {
        "data-chart": charts.push(block.chart) - 1,
        style: `height:${block.chart.height}px`,
        role: "img",
        "aria-label": `Chart: ${block.name}`,
      });
      return element("figure", {}, place + (block.caption && textElement("figcaption", block.caption)));
    }
  }
}
