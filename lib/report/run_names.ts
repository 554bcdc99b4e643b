import type { ResultSet } from "../core/result_set.ts";
import { shorten } from "../core/text.ts";
import { legible } from "./markup.ts";

/** How much all the labels share at their start, in whole words or folders. */
function sharedStart(labels: readonly string[]): number {
  const [first = ""] = labels;
  let length = 0;
  while (length < first.length && labels.every((label) => label[length] === first[length])) length++;
  return Math.max(...[..."/ _-"].map((separator) => first.slice(0, length).lastIndexOf(separator))) + 1;
}

/** The sets' labels, cut to fit a column or a legend. Long paths keep the part in which they differ. */
export function runNames(sets: readonly ResultSet[], most = 28): string[] {
  const labels = sets.map(({ label }) => legible(label));
  const long = labels.filter(({ length }) => length > most);
  const start = sharedStart(long);
  const names = labels.map((label) =>
    label.length <= most ? label : shorten(start > 0 ? `…${label.slice(start)}` : label, most)
  );
  return new Set(names).size === names.length ? names : names.map((name, i) => `${i + 1}: ${name}`);
}
