import { zip } from "../../core/collections.ts";
import { sum } from "../../core/numbers.ts";
import type { Row, Table } from "../blocks.ts";
import { TONES } from "../charts/style.ts";
import { columnWidths } from "../widths.ts";
import { lineHeight, MARGIN, type Sheet, type TextStyle, WIDTH } from "./sheet.ts";

const BODY = { size: 7.5 } as const;
const STRONG = { ...BODY, bold: true } as const;
const NOTE = { size: 6.5, colour: "muted" } as const;
const PAD = { x: 4.5, y: 2 } as const;
const LINE = lineHeight(BODY);
// A taller row may be split between pages.
const LINES_KEPT_TOGETHER = 12;

/** For each cell, its lines. */
type Cells = { text: string; style: TextStyle }[][];

export function sectionAnchor(section: number): string {
  return `tag-${section}`;
}

export function drawTable(sheet: Sheet, table: Table): void {
  const { columns, rows } = table;
  const noted = columns.findIndex(({ wide }) => wide);
  const widths = columnWidths(table, WIDTH, (text, isBold) => sheet.widthOf(text, isBold ? STRONG : BODY) + 2 * PAD.x);
  const edges = zip(columns, widths).map(([{ align }, width], i) => {
    const left = MARGIN + sum(widths.slice(0, i));
    return left + (align ? width - PAD.x : PAD.x);
  });
  const linesOf = (text: string, style: TextStyle, i: number): Cells[number] =>
    sheet.wrap(text, style, (widths[i] ?? 0) - 2 * PAD.x).map((text) => ({
      text,
      style: { ...style, align: columns[i]?.align },
    }));
  const cellsOf = ({ cells, tone, note, section }: Row): Cells =>
    cells.map((cell, i) => {
      const plain = i === noted && section !== undefined ? "blue" : "ink";
      const colour = columns[i]?.toned && tone ? TONES[tone] : plain;
      const lines = linesOf(cell, { ...BODY, colour, bold: colour === "red" || colour === "green" }, i);
      return i === noted && note ? [...lines, ...linesOf(note, NOTE, i)] : lines;
    });
  const heightOf = (cells: Cells): number => Math.max(...cells.map(({ length }) => length));

  const header = columns.map(({ title }, i) => linesOf(title, { ...STRONG, colour: "muted" }, i));
  const drawHeader = (): void => columns.some(({ title }) => title) ? draw(header) : sheet.rule();
  function draw(cells: Cells): void {
    sheet.y += PAD.y;
    for (let line = 0; line < heightOf(cells); line++) {
      if (sheet.reserve(LINE) && cells !== header) drawHeader();
      for (const [lines, edge] of zip(cells, edges)) {
        const piece = lines[line];
        if (piece) sheet.write(piece.text, piece.style, edge);
      }
      sheet.y += LINE;
    }
    sheet.y += PAD.y;
    sheet.rule();
  }

  rows.forEach((row, index) => {
    const cells = cellsOf(row);
    const height = Math.min(heightOf(cells), LINES_KEPT_TOGETHER) * LINE + 2 * PAD.y;
    if (sheet.reserve(index === 0 ? height + (heightOf(header) + 2) * LINE : height) || index === 0) drawHeader();
    if (row.section !== undefined) sheet.pdf.goTo(MARGIN, sheet.y, WIDTH, height, sectionAnchor(row.section));
    draw(cells);
  });
  sheet.y += 6;
}
