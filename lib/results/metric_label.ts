// The unit of a figure that has none right behind it: in its label, in the next cell, or in a field of its line.
import { conversion, unitInHeading, unitOf } from "../core/unit_table.ts";

/** A line may be a whole JSON file, so only this much is looked at on each side of the number. */
const REACH = 80;
/** As in `900,us` or `| 900 | us |`. */
const NEXT_CELL = /^"?\s*[|,;]\s*"?([^\s"|,;]+)"?\s*(?:[|,;]|$)/;
/** As in `900, "unit": "us"`. */
const NEXT_FIELD = /^"?[\s,;]+"?units?"?\s*[:=]\s*"?([^\s",;}]+)/i;
/** Units that are more often a name or a count, such as `pop`, `GFLOP` and `s`, and those of a clock. */
const PLAIN_WORD = /^(?:[Ss]|ps|[kmgtp]?ops|[KMGTP]ops|[A-Za-z]*(?:op|OP)|min|h|.?[Hh]z)$/;
const RATE_WORD = /(?<![a-z])(?:throughput|bandwidth|speed-?up)$/i;
/** As in `3.1x`. */
const TIMES_AS_FAST = /^ ?[x×](?![\w ]*\d|\w)/;

/** What stands on each side of a number. */
export interface Around {
  label: string;
  after: string;
}

/** Whether a word near a figure can be its unit. A size there, as in `4096 bytes: 12`, more often names the problem. */
function fits(word: string | undefined, expected: string): word is string {
  if (word === undefined) return false;
  const kind = unitOf(word)?.kind;
  return kind === "time" || kind === "rate" || (kind !== undefined && conversion(word, expected) !== undefined);
}

/**
 * Gives the unit, or else a word that shows the figure to be a rate, and that the table of units lacks. `expected` is
 * the unit of `--unit`, if any.
 */
export function unitAround({ label, after }: Around, expected: string): string | undefined {
  const rest = after.slice(0, REACH);
  const behind = NEXT_FIELD.exec(rest)?.[1] ?? NEXT_CELL.exec(rest)?.[1];
  if (fits(behind, expected) && !/^(min|h)$/.test(behind)) return behind;
  const heading = label.slice(-REACH).replace(/[\s:=|"]+$/, "").replace(/^.*[",;|]\s*/, "");
  const word = unitInHeading(heading);
  if (fits(word, expected)) {
    const lead = heading.slice(0, heading.lastIndexOf(word));
    if (/[([_]$/.test(lead)) return word;
    // In `100 req/s: 12` the unit may be that of the number before it.
    const isTaken = /(?<![a-z\d_])\d+ ?$/i.test(lead);
    if (!isTaken && !PLAIN_WORD.test(word)) return word;
    const mayBeRate = isTaken && expected === "" && unitOf(word)?.kind === "rate" &&
      /[:=]\s*$/.test(label.slice(-REACH));
    if (mayBeRate) return `${word}:`;
  }
  return expected === "" ? RATE_WORD.exec(heading)?.[0] ?? TIMES_AS_FAST.exec(rest)?.[0].trim() : undefined;
}
