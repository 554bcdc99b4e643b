import type { Block, Column, Row, Table, Tile } from "../blocks.ts";
import type { Chart, LegendItem } from "../charts/chart.ts";
import { type Marker, SHAPES, TONES } from "../charts/style.ts";
import { element, escapeMarkup } from "../markup.ts";

/** A title of this many letters is no wider than the figures under it. */
const SHORT_TITLE = 10;

export function textElement(name: string, text: string, className?: string): string {
  return element(name, { class: className }, escapeMarkup(text));
}

export function classOf({ title, align, wide, labelled, minor, toned }: Column): string {
  const wraps = labelled && title.length > SHORT_TITLE;
  return [align, wide && "wide", wraps && "label", minor && "minor", toned && "toned"].filter(Boolean).join(" ");
}

/**
 * A name leads to its tag or its case, and shows its whole on hover, tap or focus. The page's script gives a case's link
 * its address.
 */
export function nameHtml(name: string, { id, section, whole }: Omit<Row, "cells">): string {
  if (section !== undefined) return element("a", { href: `#tag-${section}` }, escapeMarkup(name));
  if (id === undefined && whole === undefined) return escapeMarkup(name);
  return element(
    id === undefined ? "span" : "a",
    { "data-case": id, "data-whole": whole, tabindex: whole && 0 },
    escapeMarkup(name),
  );
}

function rowHtml(row: Row, columns: readonly Column[]): string {
  const { cells, tone, note } = row;
  const noted = columns.findIndex(({ wide }) => wide);
  const content = columns.map((column, i) => {
    const cell = cells[i] ?? "";
    const html = i === noted ? nameHtml(cell, row) + (note ? textElement("small", note) : "") : escapeMarkup(cell);
    return element("td", { class: classOf(column) }, html);
  });
  return element("tr", { class: tone && TONES[tone] }, content.join(""));
}

function tableHtml({ columns, rows }: Table): string {
  const titles = columns.map((column) => textElement("th", column.title, classOf(column))).join("");
  const head = columns.some(({ title }) => title) ? element("thead", {}, element("tr", {}, titles)) : "";
  const body = element("tbody", {}, rows.map((row) => rowHtml(row, columns)).join("\n"));
  const hasFigures = columns.some(({ align }) => align === "right");
  return element(
    "div",
    { class: "scroll" },
    element("table", { class: hasFigures ? "figures" : undefined }, head + body),
  );
}

export function markerHtml({ shape, colour, isHollow }: Marker): string {
  const style = isHollow ? `fill:none;stroke:var(--${colour})` : `fill:var(--${colour})`;
  return element("svg", { class: "marker", viewBox: "-1 -1 12 12", style }, element("path", { d: SHAPES[shape] }));
}

function legendHtml(legend: readonly LegendItem[]): string {
  const items = legend.map((item) => element("span", {}, markerHtml(item) + escapeMarkup(item.name)));
  return element("div", { class: "legend" }, items.join(""));
}

function tileHtml({ value, label, detail, tone }: Tile): string {
  const parts = [textElement("b", value), textElement("span", label), textElement("small", detail)];
  return element("div", { class: tone && TONES[tone] }, parts.join(""));
}

function blockHtml(block: Block, charts: Chart[]): string {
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
    case "footnote":
      return element("p", {}, textElement("small", block.text));
    case "command":
      return textElement("pre", block.text, "command");
    case "markup":
      return block.html;
    case "fold":
      return element("details", {}, textElement("summary", block.title) + blocksHtml(block.blocks, charts));
    case "group": {
      const { id, title, needsScripts, blocks } = block;
      const classes = [title !== undefined && "titled", needsScripts && "scripted"].filter(Boolean).join(" ");
      const top = title === undefined ? "" : textElement("h2", title);
      // A link to it takes the keyboard's focus along.
      const attributes = { id, class: classes || undefined, tabindex: id && -1 };
      return element("section", attributes, top + blocksHtml(blocks, charts));
    }
    case "table":
      return tableHtml(block);
    case "chart": {
      const { height, narrow } = block.chart;
      const place = element("div", {
        "data-chart": charts.push(block.chart) - 1,
        style: `--height:${height}px${narrow ? `;--narrow-height:${narrow.height}px` : ""}`,
        role: "img",
        "aria-label": `Chart: ${block.name}`,
      });
      const caption = block.caption && textElement("figcaption", block.caption);
      return element("figure", { class: "scripted" }, legendHtml(block.chart.legend) + place + caption);
    }
  }
}

/** Markup that reads without scripts. Charts get an empty place, and are added to `charts` for the page to draw. */
export function blocksHtml(blocks: readonly Block[], charts: Chart[]): string {
  return blocks.map((block) => blockHtml(block, charts)).join("\n");
}
