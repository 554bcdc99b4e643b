import { UserError } from "../core/errors.ts";
import type { CaseResult, ResultSet } from "../core/result_set.ts";
import { plural, quoted } from "../core/text.ts";

/** Whether `filter` matches the case's name, its shorter name or its tag. */
export function matchesFilter(
  { name, label, group }: Pick<CaseResult, "name" | "label" | "group">,
  filter: RegExp,
): boolean {
  return [name, label, group].some((text) => text && filter.test(text));
}

/** Keeps the cases that `filter` matches. A filter that leaves none is a mistake. */
export function filterSets(sets: readonly ResultSet[], filter: RegExp): ResultSet[] {
  const kept = sets.map((set) => ({ ...set, cases: set.cases.filter((item) => matchesFilter(item, filter)) }));
  const example = sets.find(({ cases }) => cases.length > 0)?.cases[0];
  if (!example || kept.some(({ cases }) => cases.length > 0)) return kept;
  throw new UserError(
    `--filter ${quoted(filter.source)} matches no case. The names look like ${quoted(example.name)}.`,
  );
}

export function checkLabelCount(labels: readonly string[], setCount: number): void {
  if (labels.length <= setCount) return;
  throw new UserError(
    `--label is given ${labels.length} times for ${plural(setCount, "set")}. Give at most one for each.`,
  );
}

/** Gives the sets their labels, in order. Two that would share one are told apart. */
export function labelSets(sets: readonly ResultSet[], labels: readonly string[]): ResultSet[] {
  checkLabelCount(labels, sets.length);
  const uses = new Map<string, number>();
  return sets.map((set, i) => {
    const wanted = labels[i] || set.label;
    const use = (uses.get(wanted) ?? 0) + 1;
    uses.set(wanted, use);
    return { ...set, label: use > 1 ? `${wanted} (${use})` : wanted };
  });
}
