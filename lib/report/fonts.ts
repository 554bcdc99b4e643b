// @ts-types="npm:@types/fontkit@2.0.9"
import * as fontkit from "npm:fontkit@3.1.1";
import { distinct } from "../core/collections.ts";
import { inputError } from "../core/errors.ts";
import { listSome } from "../core/text.ts";
import { fontBytes } from "./assets.ts";
import type { FormatOptions } from "./findings.ts";

export interface Face {
  bytes: Uint8Array;
  family: string;
  /** The face's name within its file, where that is a collection. */
  member?: string;
  has(codePoint: number): boolean;
}

export interface Fonts {
  regular: Face;
  bold: Face;
  /** The user's font, for text with letters that the others lack. */
  extra?: Face;
}

function openFace(bytes: Uint8Array, file: string): Face {
  try {
    const opened = fontkit.create(bytes as Parameters<typeof fontkit.create>[0]);
    const font = "fonts" in opened ? opened.fonts[0]! : opened;
    const known = new Set(font.characterSet);
    const member = font === opened ? undefined : font.postscriptName;
    return { bytes, family: font.familyName, member, has: (codePoint) => known.has(codePoint) };
  } catch {
    throw inputError({ file }, "this is not a font that can be read", "Give a .ttf, .otf or .ttc file to --font");
  }
}

export async function loadFonts({ font }: FormatOptions): Promise<Fonts> {
  const [regular, bold] = await Promise.all([fontBytes("regular"), fontBytes("bold")]);
  const name = "the built-in font";
  return {
    regular: openFace(regular, name),
    bold: openFace(bold, name),
    extra: font && openFace(font.bytes, font.file),
  };
}

/** The letters of a text, beyond ASCII, that a face cannot show. */
export function lacking(face: Face, text: string): string[] {
  return (text.match(/[^\0-~]/gu) ?? []).filter((letter) => !face.has(letter.codePointAt(0) ?? 0));
}

/** Says which letters of `text` will show as boxes in `where`, if any. */
export function warnOfBoxes(text: string, { regular, extra }: Fonts, where: string, { warn }: FormatOptions): void {
  const letters = distinct(lacking(regular, text)).filter((letter) => !extra?.has(letter.codePointAt(0) ?? 0));
  if (letters.length > 0) {
    warn?.(`The font lacks ${listSome(letters)}, so ${where} will show boxes. Name one that has them with --font.`);
  }
}
