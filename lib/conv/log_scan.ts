import { LIMITS } from "../core/limits.ts";

// Most of a log is noise. A search for the driver's name or a convolution's, and a look at each line's start, pass over
// it several times sooner than a regular expression that searches whole lines.

/** How a line starts that names neither, and may yet be blank, a comment, an `export` or a command. */
const TELLING_START =
  /[^\S\n]*(?:\d+[\t ,;]+)?(?:[\n#"',;|$%./-]|export |conv|grouped_conv|ck|[A-Za-z]\w*(?:[=/]|\s+[\\-]))/y;
/** A convolution's base with a flag or a continuation behind it, or one of CK's operations. */
const CONV = /conv\S{0,20}\s+(?:\S+\s+)?[-–—−\\]|(?<=grouped_)conv_/y;
const DOT = 46;
const D = 68;
const M = 77;
const BRACKET = 91;
const C = 99;
const R = 114;

/** The next `Driver` or convolution, or else the block's length. The fourth letter of both is v: one search does. */
function findName(block: string, start: number): number {
  for (let v = start + 2; (v = block.indexOf("v", v + 1)) >= 0;) {
    const at = v - 3;
    const first = block.charCodeAt(at);
    if (first === D && block.charCodeAt(at + 1) === R) return at;
    // After a dot it is a layer's name, as in `block1.conv2`.
    if (first !== C || block.charCodeAt(at - 1) === DOT) continue;
    CONV.lastIndex = at;
    if (CONV.test(block)) return at;
  }
  return block.length;
}

/** Passes over the noise in one block of a log's lines. */
export class LogScan {
  /** How many lines the last {@link skipNoise} passed over. */
  skipped = 0;
  #nameAt = -1;

  constructor(private readonly block: string) {}

  /** The start of the next line that needs reading, or the block's length. `start` must never go back. */
  skipNoise(start: number): number {
    const block = this.block;
    if (this.#nameAt < start) this.#nameAt = findName(block, start);
    this.skipped = 0;
    for (let end; (end = block.indexOf("\n", start)) >= 0 && end < this.#nameAt; start = end + 1) {
      if (end - start > LIMITS.lineLength) break;
      const first = block.charCodeAt(start);
      const isTagged = first === BRACKET || first === M && block[start + 6] === "(";
      TELLING_START.lastIndex = start;
      // A rank's tag or `MIOpen(` settles it at once.
      if (!isTagged && TELLING_START.test(block)) break;
      this.skipped++;
    }
    return start;
  }
}
