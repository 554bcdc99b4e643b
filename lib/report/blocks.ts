// What a report is made of. A judge's findings are written as these blocks, and each format only lays them out.
import type { Verdict } from "../compare/types.ts";
import { splitLines } from "../core/text.ts";
import type { Chart } from "./charts/chart.ts";

/** Where blocks are shown. A comment is short, a page can be explored, and `svg` takes only the charts. */
export type Medium = "comment" | "page" | "paper" | "svg";

export interface Column {
  title: string;
  align?: "right";
  /** Holds users' text: it takes the spare width, and wraps. The first such column carries the row's note. */
  wide?: boolean;
  /** Its title is a set's label, and wraps. */
  labelled?: boolean;
  /** Its figures are in each case's own unit. */
  inUnit?: boolean;
  /** Left out on a narrow screen. */
  minor?: boolean;
  /** Takes the row's tone. */
  toned?: boolean;
}

export interface Row {
  cells: readonly string[];
  /** What each cell sorts by, where that is not its text. */
  keys?: readonly (number | undefined)[];
  tone?: Verdict;
  note?: string;
  /** The whole name of its case, where the cell has less. A page shows it on hover, tap or focus. */
  whole?: string;
  /** The case that the row shows, by its index in the report. */
  id?: number;
  /** The index of the section that the row leads to. */
  section?: number;
}

export interface Table {
  kind: "table";
  columns: readonly Column[];
  rows: readonly Row[];
}

export interface Tile {
  value: string;
  label: string;
  detail: string;
  tone?: Verdict;
}

/** The verdict: a word or two, and a sentence. */
export interface Banner {
  kind: "banner";
  tone: Verdict;
  title: string;
  text: string;
}

/** Blocks that belong together. A terminal sets them apart, and indents them under a title. */
export interface Group {
  kind: "group";
  blocks: readonly Block[];
  title?: string;
  tone?: Verdict;
  /** Its address on a page. */
  id?: string;
  /** The word that leads to it from the top of a page. */
  link?: string;
  /** It would be empty on a page whose scripts are off. */
  needsScripts?: boolean;
}

/** What only a page can show. Its parts are HTML and CSS already, with users' text escaped. */
export interface Markup {
  kind: "markup";
  html: string;
  style?: string;
  /** Gives the `<script>` elements for the end of the page. `charts` are all that the page has a place for. */
  scripts?(charts: readonly Chart[]): string | Promise<string>;
}

/** A block that holds no others, and that paper can show. */
export type PlainBlock =
  | { kind: "heading"; level: 2 | 3; text: string; section?: number }
  | Banner
  | { kind: "tiles"; tiles: readonly Tile[] }
  | { kind: "warning" | "text" | "command"; text: string }
  /** How the verdict was reached. A comment that runs out of room still has it. */
  | { kind: "footnote"; text: string }
  | { kind: "chart"; name: string; caption: string; chart: Chart }
  | Table;

/** `fold` is closed in a comment until the reader opens it. */
export type Block = PlainBlock | Group | Markup | { kind: "fold"; title: string; blocks: readonly Block[] };

export function heading(text: string, level: 2 | 3 = 2): PlainBlock {
  return { kind: "heading", level, text };
}

export function paragraphs(texts: readonly string[], kind: "text" | "warning" = "text"): PlainBlock[] {
  return texts.map((text) => ({ kind, text }));
}

export function group(...blocks: Block[]): Group {
  return { kind: "group", blocks };
}

export function tableOf(columns: readonly Column[], rows: readonly (readonly string[])[]): Table {
  return { kind: "table", columns, rows: rows.map((cells) => ({ cells })) };
}

/** A machine's description, from its `name: value` lines. */
export function specsBlock(specs: string): PlainBlock {
  const rows = splitLines(specs).filter((line) => !/^\s*$|:\s*$/.test(line)).map((line) => {
    const at = line.indexOf(":");
    return [line.slice(0, Math.max(0, at)).trim(), line.slice(at + 1).trim()];
  });
  if (rows.length === 0) return { kind: "text", text: "N/A: no specs were recorded." };
  return tableOf([{ title: "" }, { title: "", wide: true }], rows);
}

/** The blocks one after another, for a format that has no groups and no markup. */
export function flatten(blocks: readonly Block[]): PlainBlock[] {
  return blocks.flatMap((block) => {
    if (block.kind === "markup") return [];
    if (block.kind !== "group" && block.kind !== "fold") return block;
    return [...block.title === undefined ? [] : [heading(block.title)], ...flatten(block.blocks)];
  });
}
