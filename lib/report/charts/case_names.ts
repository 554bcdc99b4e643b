// The names of the cases in a chart. The chart library would cut their ends, and so make alike what differs late.
import { distinct } from "../../core/collections.ts";
import { wholeNameOf } from "../../core/kernel_names/case_labels.ts";
import { shortNames } from "../../core/short_names.ts";
import { legible } from "../markup.ts";
import type { Entry } from "../pairs/types.ts";

/** In pixels, in a wide sans-serif font. */
const SMALL_LETTER = 6;
const LARGE_LETTER = 7.6;
const FEWEST_LETTERS = 16;
/** The room for a name, in pixels: on a phone or beside a panel, and across a wide chart. */
export const NAME_ROOM = { narrow: 330, wide: 660 } as const;

function widthOf(text: string): number {
  const large = text.replace(/[^A-Z\d<>=…mw]/g, "").length;
  return large * LARGE_LETTER + (text.length - large) * SMALL_LETTER;
}

/** A name for each entry that fits `room` after its prefix. The entries of one case share theirs. */
export function namesWithin(entries: readonly Entry[], room: number, prefixes: readonly string[] = []): string[] {
  const ids = distinct(entries.map(({ caseId }) => caseId));
  const byId = new Map(entries.map((entry) => [entry.caseId, entry]));
  const cases = [...byId.values()];
  const left = room - Math.max(0, ...prefixes.map(widthOf));
  const fit = (names: readonly string[]): boolean => names.every((name) => widthOf(name) <= left);
  const wholes = cases.map((entry) => legible(wholeNameOf(entry) ?? entry.label));

  // The tables' labels come first, so that a case looks the same in both.
  let letters = Math.max(FEWEST_LETTERS, Math.floor(left / SMALL_LETTER));
  let names = shortNames(cases.map(({ label }) => legible(label)), Infinity);
  for (; !fit(names) && letters >= FEWEST_LETTERS; letters -= 3) names = shortNames(wholes, letters);
  return entries.map(({ caseId }, i) => `${prefixes[i] ?? ""}${names[ids.indexOf(caseId)]}`);
}
