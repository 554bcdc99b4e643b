import { LIMITS } from "../core/limits.ts";

// Most of a log is noise. A search for the driver's name and a look at each line's start pass over it several times
// sooner than a regular expression that searches whole lines.

/** How a line starts that does not name the driver, and may yet be blank, a comment, an `export` or a command. */
const TELLING_START =
  /[^\S\n]*(?:\d+[\t ,;]+)?(?:[\n#"',;|$./-]|export |conv|grouped_conv|ck|[A-Za-z]\w*(?:[=/]|\s+[\\-]))/y;
const BRACKET = "[".charCodeAt(0), M = "M".charCodeAt(0);

/** Passes over the noise in one block of a log's lines. */
export class LogScan {
  /** How many lines the last {@link skipNoise} passed over. */
  skipped = 0;
  readonly #block: string;
  #driverAt = -1;

  constructor(block: string) {
    this.#block = block;
  }

  /** The start of the next line that needs reading, or the block's length. `start` must never go back. */
  skipNoise(start: number): number {
    const block = this.#block;
    if (this.#driverAt < start) {
      const found = block.indexOf("Driver", start);
      this.#driverAt = found < 0 ? block.length : found;
    }
    this.skipped = 0;
    for (let end; (end = block.indexOf("\n", start)) >= 0 && end < this.#driverAt; start = end + 1) {
      if (end - start > LIMITS.lineLength) break;
      const first = block.charCodeAt(start), isTagged = first === BRACKET || first === M && block[start + 6] === "(";
      TELLING_START.lastIndex = start;
      // A rank's tag or `MIOpen(` settles it at once.
      if (!isTagged && TELLING_START.test(block)) break;
      this.skipped++;
    }
    return start;
  }
}
