import type { ResultSet } from "../core/result_set.ts";
import { shortNames } from "../core/short_names.ts";
import { legible } from "./markup.ts";

/** The sets' labels, cut where they are too long for a column or a legend. No two come out the same. */
export function namesOfSets(sets: readonly ResultSet[], most = 32): string[] {
  return shortNames(sets.map(({ label }) => legible(label)), most);
}

/** Looks up the name that {@link namesOfSets} gives a set. */
export function namerOf(sets: readonly ResultSet[], most?: number): (set: ResultSet) => string {
  const names = namesOfSets(sets, most);
  return (set) => names[sets.indexOf(set)] ?? set.label;
}
