import * as docx from "npm:docx@9.16.2";
import { sum } from "../core/numbers.ts";
import { flatten, type PlainBlock, type Row, type Table, type Tile } from "./blocks.ts";
import { CHART_WIDTH, heightOnPaper } from "./charts/chart.ts";
import { rasteriser } from "./charts/png.ts";
import { type Colour, colour, tint, TONES } from "./charts/style.ts";
import { renderSvg } from "./charts/svg.ts";
import type { Content, FormatOptions } from "./findings.ts";
import { loadFonts, warnOfBoxes } from "./fonts.ts";
import { legible } from "./markup.ts";
import { columnWidths } from "./widths.ts";

// Lengths are in twentieths of a point, type sizes in half points, and pictures in pixels.
const MARGIN = 850;
const WIDTH = 11906 - 2 * MARGIN;
const PADDING = 70;
const PICTURE = { width: WIDTH / 15, mostHeight: 860 } as const;

type Part = docx.Paragraph | docx.Table;
type RunStyle = Omit<docx.IRunOptions, "text">;

function hex(css: string): string {
  return css.slice(1);
}

function paint(name: Colour): RunStyle {
  return { color: hex(colour(name)) };
}

function paragraph(text: string, options: docx.IParagraphOptions = {}, style: RunStyle = {}): docx.Paragraph {
  return new docx.Paragraph({ ...options, children: [new docx.TextRun({ ...style, text: legible(text) })] });
}

const STYLES: docx.IStylesOptions = {
  default: {
    document: { run: { font: "Arial", size: 19, ...paint("ink") }, paragraph: { spacing: { after: 100 } } },
    title: { run: { size: 28, bold: true }, paragraph: { spacing: { after: 40 } } },
    heading1: { run: { size: 24, bold: true }, paragraph: { keepNext: true, spacing: { before: 320, after: 100 } } },
    heading2: { run: { size: 20, bold: true }, paragraph: { keepNext: true, spacing: { before: 220, after: 60 } } },
  },
  paragraphStyles: [
    { id: "Cell", name: "Cell", run: { size: 15 }, paragraph: { spacing: { after: 0 } } },
    { id: "Figure", name: "Figure Cell", basedOn: "Cell", paragraph: { alignment: "right" } },
    { id: "Caption", name: "caption", run: { size: 16, ...paint("muted") } },
  ],
};

function grid(
  widths: readonly number[],
  rows: docx.TableRow[],
  line: docx.IBorderOptions,
  padding: number,
): docx.Table {
  const none = { style: "none", size: 0 } as const;
  return new docx.Table({
    rows,
    layout: "fixed",
    columnWidths: widths.map(Math.round),
    width: { size: WIDTH, type: "dxa" },
    borders: { top: none, left: none, right: none, insideVertical: none, bottom: line, insideHorizontal: line },
    margins: { left: padding, right: padding, top: padding / 2, bottom: padding / 2 },
  });
}

/** Word would join two tables that touch. */
function spacer(): docx.Paragraph {
  return new docx.Paragraph({ spacing: { after: 0, line: 120, lineRule: "exact" } });
}

/** The reader's program chooses the font, so this is a generous estimate. An m or a w counts for a letter and a half. */
function cellWidth(text: string, isBold?: boolean): number {
  const letters = text.length + (text.match(/[mw]/gi)?.length ?? 0) / 2;
  return (letters + 1) * (isBold ? 94 : 82) + 2 * PADDING;
}

function tableParts(table: Table): Part[] {
  const { columns, rows } = table;
  const noted = columns.findIndex(({ wide }) => wide);
  const styleOf = (i: number): string => columns[i]?.align ? "Figure" : "Cell";
  const rowOf = ({ cells, tone, note, section }: Row, index: number): docx.TableRow => {
    const children = cells.map((text, i) => {
      const shade = columns[i]?.toned && tone && TONES[tone];
      const options = { style: styleOf(i), keepNext: index === 0 && rows.length > 1 || undefined };
      if (i === noted && section !== undefined) {
        const link = {
          anchor: `tag_${section}`,
          children: [new docx.TextRun({ text: legible(text), ...paint("blue") })],
        };
        return [new docx.Paragraph({ ...options, children: [new docx.InternalHyperlink(link)] })];
      }
      const main = paragraph(
        text,
        options,
        shade ? { ...paint(shade), bold: shade === "red" || shade === "green" } : {},
      );
      return i === noted && note ? [main, paragraph(note, options, { size: 13, ...paint("muted") })] : [main];
    });
    return new docx.TableRow({
      cantSplit: true,
      children: children.map((children) => new docx.TableCell({ children })),
    });
  };
  const titles = columns.map(({ title }, i) =>
    new docx.TableCell({
      children: [paragraph(title, { style: styleOf(i), keepNext: true }, { bold: true, ...paint("muted") })],
    })
  );
  const header = columns.some(({ title }) => title) ? [new docx.TableRow({ tableHeader: true, children: titles })] : [];
  const widths = columnWidths(table, WIDTH, cellWidth);
  const line = { style: "single", size: 4, color: hex(colour("rule")) } as const;
  return [grid(widths, [...header, ...rows.map(rowOf)], line, PADDING), spacer()];
}

/** A row of shaded cells. */
function panel(fill: string, widths: readonly number[], cells: readonly docx.Paragraph[][]): Part[] {
  const children = cells.map((children) =>
    new docx.TableCell({ children, shading: { type: "clear", fill: hex(fill) } })
  );
  return [grid(widths, [new docx.TableRow({ cantSplit: true, children })], { style: "none", size: 0 }, 130), spacer()];
}

function tilesOf(tiles: readonly Tile[]): Part[] {
  const needs = tiles.map(({ label, detail }) => Math.max(1.2 * label.length, detail.length) + 4);
  const cell = { style: "Cell" };
  const cells = tiles.map(({ value, label, detail, tone }) => {
    const shade = paint(tone ? TONES[tone] : "ink");
    return [
      paragraph(value, cell, { size: 30, bold: true, ...shade }),
      paragraph(label, cell, shade),
      paragraph(detail, cell, { size: 13, ...paint("muted") }),
    ];
  });
  return panel(colour("panel"), needs.map((need) => WIDTH * need / sum(needs)), cells);
}

function partsOf(block: PlainBlock, toPng: (svg: string) => Uint8Array): Part[] {
  const cell = { style: "Cell" };
  switch (block.kind) {
    case "heading": {
      const heading = block.level === 2 ? "Heading1" : "Heading2";
      const { text, section } = block;
      if (section === undefined) return [paragraph(text, { heading })];
      const mark = new docx.Bookmark({ id: `tag_${section}`, children: [new docx.TextRun(legible(text))] });
      return [new docx.Paragraph({ heading, children: [mark] })];
    }
    case "banner": {
      const tone = TONES[block.tone];
      const title = paragraph(block.title, cell, { size: 36, bold: true, ...paint(tone) });
      return panel(tint(tone), [WIDTH], [[title, paragraph(block.text, cell, { size: 21 })]]);
    }
    case "tiles":
      return tilesOf(block.tiles);
    case "warning":
      return panel(tint("amber"), [WIDTH], [[paragraph(`Warning: ${block.text}`, cell, { size: 17 })]]);
    case "text":
    case "footnote":
      return [paragraph(block.text)];
    case "command":
      return [paragraph(block.text, {}, { font: "Courier New" })];
    case "table":
      return tableParts(block);
    case "chart": {
      const { chart, name, caption } = block;
      const height = heightOnPaper(chart);
      const scale = Math.min(PICTURE.width / CHART_WIDTH, PICTURE.mostHeight / height);
      const image = new docx.ImageRun({
        type: "png",
        data: toPng(renderSvg(chart)),
        altText: { name: legible(name), description: legible(`Chart: ${name}`) },
        transformation: { width: CHART_WIDTH * scale, height: height * scale },
      });
      const picture = new docx.Paragraph({ keepNext: caption !== "", children: [image] });
      return caption ? [picture, paragraph(caption, { style: "Caption" })] : [picture];
    }
  }
}

/** A Word document with a picture for each chart, and real tables. */
export async function formatDocx(content: Content, options: FormatOptions = {}): Promise<Uint8Array> {
  const blocks = flatten(content.blocks("paper"));
  const fonts = await loadFonts(options);
  const toPng = await rasteriser(fonts);
  const charts = blocks.filter((block) => block.kind === "chart").map(({ chart }) => chart);
  warnOfBoxes(JSON.stringify(charts), fonts, "the DOCX's charts", options);
  const children = [
    paragraph(content.heading ?? "Benchmarks", { heading: "Title" }),
    paragraph(content.title, { style: "Caption" }),
    ...blocks.flatMap((block) => partsOf(block, toPng)),
  ];
  const pageNumber = new docx.TextRun({ children: [docx.PageNumber.CURRENT], ...paint("muted") });
  const footer = new docx.Footer({ children: [new docx.Paragraph({ style: "Figure", children: [pageNumber] })] });
  const margin = { top: MARGIN, bottom: MARGIN, left: MARGIN, right: MARGIN, footer: MARGIN / 2 };
  const document = new docx.Document({
    title: legible(content.title),
    creator: "wavekit",
    lastModifiedBy: "wavekit",
    styles: STYLES,
    sections: [{ properties: { page: { margin } }, footers: { default: footer }, children }],
  });
  return new Uint8Array(await docx.Packer.toArrayBuffer(document));
}
