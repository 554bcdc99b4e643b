// Finds the items of some lists in JSON that is too large to hold, such as the events of a trace.

const QUOTE = 34;
const BACKSLASH = 92;
const OPEN_LIST = 91;
const CLOSE_LIST = 93;
const OPEN_OBJECT = 123;
const CLOSE_OBJECT = 125;

/** The index of the quote that ends the string which starts at `start`, or -1. */
function endOfString(text: string, start: number): number {
  for (let end = text.indexOf('"', start + 1); end >= 0; end = text.indexOf('"', end + 1)) {
    let before = end - 1;
    while (text.charCodeAt(before) === BACKSLASH) before--;
    if ((end - before) % 2 === 1) return end;
  }
  return -1;
}

/** Takes JSON in pieces, and hands over the text of each object in the lists that stand under the wanted keys. */
export class JsonItems {
  readonly #keys: readonly string[];
  readonly #onItem: (key: string, item: string) => void;
  /** An item or a string that the last piece ended in, and how much of it has been looked at. */
  #rest = "";
  #seen = 0;
  #depth = 0;
  #lastString = "";
  #list: { key: string; depth: number } | undefined;

  constructor(keys: readonly string[], onItem: (key: string, item: string) => void) {
    this.#keys = keys;
    this.#onItem = onItem;
  }

  /** How many letters wait for the end of their item. */
  get waiting(): number {
    return this.#rest.length;
  }

  /** Whether every bracket and string so far has been closed. */
  get isWhole(): boolean {
    return this.#depth === 0 && this.#rest === "";
  }

  push(piece: string): void {
    const text = this.#rest + piece;
    let itemStart = 0;
    let at = this.#seen;
    for (; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (code === QUOTE) {
        const end = endOfString(text, at);
        if (end < 0) break;
        if (!this.#list) this.#lastString = text.slice(at + 1, end);
        at = end;
      } else if (code === OPEN_OBJECT || code === OPEN_LIST) {
        if (this.#depth++ === this.#list?.depth) itemStart = at;
        else if (code === OPEN_LIST && !this.#list && this.#keys.includes(this.#lastString)) {
          this.#list = { key: this.#lastString, depth: this.#depth };
        }
      } else if (code === CLOSE_OBJECT || code === CLOSE_LIST) {
        const list = this.#list;
        if (--this.#depth === list?.depth) this.#onItem(list.key, text.slice(itemStart, at + 1));
        else if (list && this.#depth < list.depth) {
          this.#list = undefined;
          this.#lastString = "";
        }
      }
    }
    const kept = this.#list && this.#depth > this.#list.depth ? itemStart : at;
    this.#rest = text.slice(kept);
    this.#seen = at - kept;
  }
}
