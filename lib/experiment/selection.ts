import { matchesFilter } from "../compare/case_rules.ts";
import { zip } from "../core/collections.ts";
import { UserError } from "../core/errors.ts";
import type { ResultSet } from "../core/result_set.ts";
import { numberedNames, plural, quoted } from "../core/text.ts";

/** Keeps the cases that `filter` matches. A filter that leaves none is a mistake. */
export function filterSets(sets: readonly ResultSet[], filter: RegExp): ResultSet[] {
  const kept = sets.map((set) => ({ ...set, cases: set.cases.filter((item) => matchesFilter(item, filter)) }));
  const example = sets.find(({ cases }) => cases.length > 0)?.cases[0];
  if (!example || kept.some(({ cases }) => cases.length > 0)) return kept;
  throw new UserError(
    `--filter ${quoted(filter.source)} matches no case. The names look like ${quoted(example.name)}.`,
  );
}

/** Refuses more labels than there are things to name. `what` is the script's word for one of those. */
export function checkLabelCount(labels: readonly string[], count: number, what = "set"): void {
  if (labels.length <= count) return;
  throw new UserError(
    `--label is given ${labels.length} times for ${plural(count, what)}. Give at most one for each.`,
  );
}

/** Gives the sets their labels, in order. Two that would share one are told apart. */
export function labelSets(sets: readonly ResultSet[], labels: readonly string[]): ResultSet[] {
  checkLabelCount(labels, sets.length);
  const names = numberedNames(sets.map((set, i) => labels[i] || set.label));
  return zip(sets, names).map(([set, label]) => ({ ...set, label }));
}
