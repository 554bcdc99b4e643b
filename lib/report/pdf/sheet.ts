// @ts-types="npm:@types/pdfkit@0.17.7"
import PdfDocument from "npm:pdfkit@0.21.0";
import drawSvg from "npm:svg-to-pdfkit@0.1.8";
import { type Colour, colour } from "../charts/style.ts";
import { type Fonts, lacking } from "../fonts.ts";
import { legible } from "../markup.ts";

// A4, in points.
const PAGE = { width: 595.28, height: 841.89 } as const;
export const MARGIN = 40;
export const WIDTH = PAGE.width - 2 * MARGIN;
const BOTTOM = PAGE.height - 48;
const LEADING = 1.3;

export interface TextStyle {
  size: number;
  bold?: boolean;
  colour?: Colour;
  align?: "right";
}

export function lineHeight({ size }: TextStyle): number {
  return size * LEADING;
}

/**
 * A PDF that is filled from top to bottom. It breaks lines and pages itself, so that tables can repeat their header.
 * pdfmake does that too, but takes up to ten times as long on long unbroken names, such as those of C++ kernels.
 */
export class Sheet {
  readonly pdf: PDFKit.PDFDocument;
  /** The top of the free part of the page. */
  y: number = MARGIN;
  /** All that was written, to be checked for letters that no font has. */
  readonly texts: Set<string> = new Set();
  #pages = 0;
  readonly #title: string;
  readonly #fonts: Fonts;
  readonly #advances = {
    regular: new Map<string, number>(),
    bold: new Map<string, number>(),
    extra: new Map<string, number>(),
  };

  constructor(title: string, fonts: Fonts) {
    // With no font named, pdfkit would read Helvetica's metrics from beside its source.
    const font = null as unknown as string;
    const info = { Title: legible(title), Creator: "wavekit" };
    this.pdf = new PdfDocument({
      size: "A4",
      margin: 0,

      font,
      info,
      lang: "en",
      displayTitle: true,
    });
    this.#title = title;
    this.#fonts = fonts;
    for (const [name, face] of Object.entries(fonts)) if (face) this.pdf.registerFont(name, face.bytes, face.member);
  }

  #faceFor(text: string, bold = false): keyof Fonts {
    const usual = bold ? "bold" : "regular";
    if (lacking(this.#fonts[usual], text).length === 0) return usual;
    return this.#fonts.extra && lacking(this.#fonts.regular, text).length > 0 ? "extra" : "regular";
  }

  /** Without kerning, which is slow and only makes text narrower. */
  widthOf(text: string, { size, bold }: TextStyle, face: keyof Fonts = this.#faceFor(text, bold)): number {
    const advances = this.#advances[face];
    let width = 0;
    for (const letter of text) {
      let advance = advances.get(letter);
      if (advance === undefined) {
        advance = this.pdf.font(face, 1).widthOfString(letter);
        advances.set(letter, advance);
      }
      width += advance;
    }
    return width * size;
  }

  /** Breaks after a space, an underscore or a slash, and anywhere in a word that fills a line. */
  wrap(raw: string, style: TextStyle, width: number): string[] {
    const text = legible(raw);
    const face = this.#faceFor(text, style.bold);
    const measure = (part: string): number => this.widthOf(part, style, face);
    if (measure(text) <= width + 0.01) return [text];
    const lines = [""];
    let used = 0;
    for (const piece of text.split(/(?<=[ _/])/).flatMap((word) => measure(word) > width ? [...word] : [word])) {
      if (used > 0 && used + measure(piece.trimEnd()) > width) used = 0, lines.push("");
      lines[lines.length - 1] += piece;
      used += measure(piece);
    }
    return lines.map((line) => line.trimEnd());
  }

  /** Writes one line, which starts at `x` or, aligned right, ends there. */
  write(text: string, style: TextStyle, x: number, y: number = this.y): void {
    if (text === "") return;
    this.texts.add(text);
    const face = this.#faceFor(text, style.bold);
    const left = style.align ? x - this.widthOf(text, style, face) : x;
    this.pdf.font(face, style.size).fillColor(colour(style.colour ?? "ink"))
      .text(text, left, y + style.size, { lineBreak: false, baseline: "alphabetic" });
  }

  /** Starts a new page unless `height` fits this one. Says whether it did. */
  reserve(height: number): boolean {
    if (this.y + height <= BOTTOM || this.y === MARGIN) return false;
    this.#writeFooter();
    this.pdf.addPage();
    this.y = MARGIN;
    return true;
  }

  paragraph(text: string, style: TextStyle): void {
    for (const line of this.wrap(text, style, WIDTH)) {
      this.reserve(lineHeight(style));
      this.write(line, style, MARGIN);
      this.y += lineHeight(style);
    }
  }

  rule(): void {
    this.pdf.moveTo(MARGIN, this.y).lineTo(MARGIN + WIDTH, this.y).lineWidth(0.5).stroke(colour("rule"));
  }

  /** Draws SVG of `size` as vectors, `height` points tall. */
  picture(svg: string, size: { width: number; height: number }, height: number): void {
    const face = this.#faceFor(svg);
    this.texts.add(lacking(this.#fonts.regular, svg).join(""));
    this.pdf.save().translate(MARGIN, this.y).scale(height / size.height);
    drawSvg(this.pdf, svg, 0, 0, { ...size, assumePt: true, fontCallback: () => face });
    this.pdf.restore();
    this.y += height;
  }

  #writeFooter(): void {
    const style = { size: 7, colour: "muted" } as const;
    const [title = ""] = this.wrap(this.#title, style, WIDTH - 60);
    this.write(title, style, MARGIN, BOTTOM + 16);
    this.write(String(++this.#pages), { ...style, align: "right" }, MARGIN + WIDTH, BOTTOM + 16);
  }

  /** Gives the file. */
  async finish(): Promise<Uint8Array> {
    this.#writeFooter();
    const pieces: BlobPart[] = [];
    await new Promise((resolve, reject) =>
      this.pdf.on("data", (piece) => pieces.push(piece)).on("end", resolve).on("error", reject).end()
    );
    return new Uint8Array(await new Blob(pieces).arrayBuffer());
  }
}
