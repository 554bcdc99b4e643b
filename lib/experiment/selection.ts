import { matchesFilter } from "../compare/case_rules.ts";
import { zip } from "../core/collections.ts";
import { UserError } from "../core/errors.ts";
import { hasParts, keepParts } from "../core/parts.ts";
import type { CaseResult, ResultSet } from "../core/result_set.ts";
import { numberedNames, plural, quoted } from "../core/text.ts";

/** The cases that `filter` matches. A total that it does not match becomes that of the parts that it does. */
export function filterCases(cases: readonly CaseResult[], filter: RegExp): CaseResult[] {
  return cases.flatMap((item) => {
    if (matchesFilter(item, filter)) return item;
    const observations = hasParts(item) ? item.observations.flatMap((one) => keepParts(one, filter) ?? []) : [];
    return observations.length > 0 ? { ...item, observations } : [];
  });
}

/** Keeps the cases that `filter` matches. A filter that leaves none is a mistake. */
export function filterSets(sets: readonly ResultSet[], filter: RegExp): ResultSet[] {
  const kept = sets.map((set) => ({ ...set, cases: filterCases(set.cases, filter) }));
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
