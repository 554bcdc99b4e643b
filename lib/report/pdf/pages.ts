import { zip } from "../../core/collections.ts";
import { sum } from "../../core/numbers.ts";
import { shorten } from "../../core/text.ts";
import { flatten, type PlainBlock, type Tile } from "../blocks.ts";
import { type Chart, CHART_WIDTH, heightOnPaper } from "../charts/chart.ts";
import { type Colour, colour, tint, TONES } from "../charts/style.ts";
import { renderSvg } from "../charts/svg.ts";
import type { Content, FormatOptions } from "../findings.ts";
import { loadFonts, warnOfBoxes } from "../fonts.ts";
import { legible } from "../markup.ts";
import { lineHeight, MARGIN, Sheet, type TextStyle, WIDTH } from "./sheet.ts";
import { drawTable, sectionAnchor } from "./table.ts";

const TEXT = { size: 9 } as const;
const SMALL = { size: 7.5, colour: "muted" } as const;
const GAP = 6;
const TILE_HEIGHT = 48;

function drawPanel(sheet: Sheet, tone: Colour, parts: readonly (readonly [string, TextStyle])[]): void {
  const lines = parts.flatMap(([text, style]) =>
    sheet.wrap(shorten(text, 3000), style, WIDTH - 24).map((line) => [line, style] as const)
  );
  const height = sum(lines.map(([, style]) => lineHeight(style))) + 2 * GAP;
  sheet.reserve(height);
  sheet.pdf.rect(MARGIN, sheet.y, WIDTH, height).fill(tint(tone)).rect(MARGIN, sheet.y, 3, height).fill(colour(tone));
  sheet.y += GAP;
  for (const [line, style] of lines) {
    sheet.write(line, style, MARGIN + 12);
    sheet.y += lineHeight(style);
  }
  sheet.y += 2 * GAP;
}

function drawTiles(sheet: Sheet, tiles: readonly Tile[]): void {
  const label = { size: 8 };
  const detail = { ...SMALL, size: 6.5 };
  const needs = tiles.map((tile) => Math.max(sheet.widthOf(tile.label, label), sheet.widthOf(tile.detail, detail)));
  const spare = (WIDTH - sum(needs) - 4 * (tiles.length - 1)) / tiles.length;
  const inset = Math.min(8, spare / 2);
  sheet.reserve(TILE_HEIGHT);
  let x = MARGIN;
  for (const [tile, need] of zip(tiles, needs)) {
    const tone = tile.tone && TONES[tile.tone];
    sheet.pdf.roundedRect(x, sheet.y, need + spare, TILE_HEIGHT, 3).fill(colour("panel"));
    sheet.write(tile.value, { size: 14, bold: true, colour: tone }, x + inset, sheet.y + 4);
    sheet.write(tile.label, { ...label, colour: tone }, x + inset, sheet.y + 22);
    sheet.write(tile.detail, detail, x + inset, sheet.y + 34);
    x += need + spare + 4;
  }
  sheet.y += TILE_HEIGHT + GAP;
}

function heightOf(chart: Chart): number {
  return Math.min(heightOnPaper(chart) * WIDTH / CHART_WIDTH, 660);
}

/** A heading stays on the page of what follows it. */
function drawHeading(
  sheet: Sheet,
  { level, text, section }: Extract<PlainBlock, { kind: "heading" }>,
  next?: PlainBlock,
): void {
  if (!sheet.reserve(40 + (next?.kind === "chart" ? heightOf(next.chart) + 20 : next?.kind === "banner" ? 130 : 70))) {
    sheet.y += level === 2 ? 14 : 6;
  }
  if (level === 2) sheet.pdf.outline.addItem(legible(text));
  if (section !== undefined) sheet.pdf.addNamedDestination(sectionAnchor(section), "XYZ", 0, sheet.y, null);
  sheet.paragraph(text, { size: level === 2 ? 12 : 9.5, bold: true });
  sheet.y += level === 2 ? GAP : 2;
}

function drawBlock(sheet: Sheet, block: PlainBlock, next?: PlainBlock): void {
  switch (block.kind) {
    case "heading":
      return drawHeading(sheet, block, next);
    case "banner": {
      const tone = TONES[block.tone];
      return drawPanel(sheet, tone, [[block.title, { size: 18, bold: true, colour: tone }], [block.text, {
        size: 10.5,
      }]]);
    }
    case "tiles":
      return drawTiles(sheet, block.tiles);
    case "warning":
      return drawPanel(sheet, "amber", [[`Warning: ${block.text}`, { size: 8.5 }]]);
    case "table":
      return drawTable(sheet, block);
    case "text":
    case "footnote":
    case "command":
      sheet.paragraph(block.text, TEXT);
      break;
    case "chart":
      sheet.reserve(heightOf(block.chart) + 14);
      sheet.picture(
        renderSvg(block.chart),
        { width: CHART_WIDTH, height: heightOnPaper(block.chart) },
        heightOf(block.chart),
      );
      if (block.caption) sheet.paragraph(block.caption, SMALL);
  }
  sheet.y += GAP;
}

/** A4 pages with vector charts, and text that can be selected. */
export async function formatPdf(content: Content, options: FormatOptions = {}): Promise<Uint8Array> {
  const fonts = await loadFonts(options);
  const sheet = new Sheet(content.title, fonts);
  sheet.paragraph(content.title, { ...TEXT, colour: "muted" });
  sheet.y += GAP;
  flatten(content.blocks("paper")).forEach((block, i, all) => drawBlock(sheet, block, all[i + 1]));
  warnOfBoxes([...sheet.texts].join(""), fonts, "the PDF", options);
  return sheet.finish();
}
