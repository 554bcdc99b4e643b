// Assembly is searched as bytes: decoding it would cost time and memory, and damage what is not UTF-8.
import { decodeText, encodingOf } from "../core/encoding.ts";

export const LF = 10;
const CR = 13;

/** A run of bytes; `end` is past the last. */
export interface Span {
  start: number;
  end: number;
}

/** A change at one line: the bytes from `start` up to `end` become `text`, which may hold whole new lines. */
export interface Edit {
  /** Counts from 1. */
  line: number;
  start: number;
  end: number;
  text: string;
}

const decoder = new TextDecoder();

export function textOf(bytes: Uint8Array, { start, end }: Span): string {
  return decoder.decode(bytes.subarray(start, end));
}

/** Whether the span holds just this ASCII text. */
export function spells(bytes: Uint8Array, start: number, end: number, text: string): boolean {
  if (end - start !== text.length) return false;
  for (let i = text.length - 1; i >= 0; i--) if (bytes[start + i] !== text.charCodeAt(i)) return false;
  return true;
}

export function isDigit(byte: number): boolean {
  return byte >= 48 && byte <= 57;
}

export function skipBlanks(bytes: Uint8Array, at: number, end: number): number {
  while (at < end && bytes[at]! <= 32) at++;
  return at;
}

/** A word ends at a blank, a comma, a colon or a comment. */
export function endOfWord(bytes: Uint8Array, at: number, end: number): number {
  for (; at < end; at++) {
    const byte = bytes[at]!;
    if (byte <= 59 && (byte <= 32 || byte === 44 || byte >= 58)) break;
  }
  return at;
}

/** Looks a span up among named things without making a string of it. */
export function finderOf<T extends { name: string }>(
  things: readonly T[],
): (bytes: Uint8Array, start: number, end: number) => T | undefined {
  const longest = Math.max(...things.map(({ name }) => name.length));
  const byLength = Array.from({ length: longest + 1 }, (_, n) => things.filter(({ name }) => name.length === n));
  return (bytes, start, end) => {
    if (end - start > longest) return undefined;
    const candidates = byLength[end - start]!;
    for (let i = 0; i < candidates.length; i++) {
      if (spells(bytes, start, end, candidates[i]!.name)) return candidates[i];
    }
    return undefined;
  };
}

/** Gives assembly as the assembler wants it: no BOM, no UTF-16, and LF line ends. `reuse` may overwrite `saved`. */
export function cleanAssembly(saved: Uint8Array, { reuse = false } = {}): Uint8Array {
  if (encodingOf(saved) !== "utf-8") {
    return cleanAssembly(new TextEncoder().encode(decodeText(saved)), { reuse: true });
  }
  const bytes = spells(saved, 0, 3, "\xef\xbb\xbf") ? saved.subarray(3) : saved;
  const first = bytes.indexOf(CR);
  if (first < 0) return bytes;
  const clean = reuse ? bytes : new Uint8Array(bytes);
  let size = first;
  for (let at = first; at < clean.length; at++) {
    const byte = clean[at]!;
    if (byte !== CR) clean[size++] = byte;
    else if (clean[at + 1] !== LF) clean[size++] = LF;
  }
  return clean.subarray(0, size);
}
