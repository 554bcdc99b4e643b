// The one loop that sees every byte. It is kept small and apart, so that V8 optimizes it early and once.
import { LF } from "./bytes.ts";

const DASH = 45;
const SEMICOLON = 59;
const SHARED_PREFIX = ".amdhsa_";
const SLOT_BITS = 14;

function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

const prefix = viewOf(new TextEncoder().encode(SHARED_PREFIX));
const PREFIX_LOW = prefix.getInt32(0, true);
const PREFIX_HIGH = prefix.getInt32(4, true);

/** Hashes a word's first four bytes, after the prefix that all descriptor directives share. It reads up to 12. */
function slotOf(view: DataView, at: number): number {
  let head = view.getInt32(at, true);
  if (head === PREFIX_LOW && view.getInt32(at + 4, true) === PREFIX_HIGH) head = view.getInt32(at + 8, true);
  return Math.imul(head, 0x9e3779b1) >>> (32 - SLOT_BITS);
}

/** The next LF, or else `size`. Lines are short, so testing four bytes at once is faster than `indexOf`. */
function endOfLine(view: DataView, at: number, size: number): number {
  for (; at + 4 <= size; at += 4) {
    // An LF becomes zero, and the lowest flag marks the first byte that is zero.
    const word = view.getInt32(at, true) ^ 0x0a0a0a0a;
    const flags = (word - 0x01010101) & ~word & 0x80808080;
    if (flags !== 0) return at + ((31 - Math.clz32(flags & -flags)) >> 3);
  }
  while (at < size && view.getUint8(at) !== LF) at++;
  return at;
}

/**
 * Steps through the lines that start with a dash, or with one of some words, also after a `;`. A few other lines slip
 * through. A word needs four characters or more.
 */
export class Sieve {
  /** The present line: its number, its start, its first byte that is not blank, and its end. */
  line = 0;
  start = 0;
  first = 0;
  end = -1;
  readonly #bytes: Uint8Array;
  readonly #view: DataView;
  readonly #wanted = new Uint8Array(2 ** SLOT_BITS);

  constructor(bytes: Uint8Array, words: readonly string[]) {
    this.#bytes = bytes;
    this.#view = viewOf(bytes);
    for (const word of words) this.#wanted[slotOf(viewOf(new TextEncoder().encode(word.padEnd(12))), 0)] = 1;
  }

  /** Moves to the next such line, and tells whether there is one. */
  next(): boolean {
    const bytes = this.#bytes;
    const view = this.#view;
    const wanted = this.#wanted;
    const size = bytes.length;
    let line = this.line + 1;
    for (let start = this.end + 1; start < size; line++) {
      let first = start;
      while (first < size && bytes[first]! <= 32 && bytes[first] !== LF) first++;
      const end = endOfLine(view, first, size);
      let word = first;
      if (first < end && bytes[first] === SEMICOLON) {
        do word++; while (word < end && bytes[word]! <= 32);
      }
      if (word < end && (word + 12 > size || bytes[first] === DASH || wanted[slotOf(view, word)] === 1)) {
        this.line = line;
        this.start = start;
        this.first = first;
        this.end = end;
        return true;
      }
      start = end + 1;
    }
    return false;
  }
}
