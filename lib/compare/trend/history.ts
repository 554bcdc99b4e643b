// Many result sets, reduced to one figure for each case and set.
import { CaseIndex } from "../../core/case_index.ts";
import type { AppliedRule } from "../../core/case_rule.ts";
import { zip } from "../../core/collections.ts";
import { inUnitOf } from "../../core/figures.ts";
import { relabelCases } from "../../core/kernel_names/case_labels.ts";
import { hasParts, withPartsAsCases } from "../../core/parts.ts";
import type { CaseResult, ResultSet } from "../../core/result_set.ts";
import { median } from "../../stats/summary.ts";
import { type Setup, setupOfCase, setupOfSet } from "./setup.ts";

/** What is kept of a set, beside its figures. */
export interface SetSummary extends Pick<ResultSet, "label" | "source" | "startedAt" | "commit"> {
  /** The flags by which `bisect` would build and time other commits in the same way, where they are known. */
  bisectFlags?: readonly string[];
}

/** A case's figure in one set: the median of its processes' medians. */
export interface Figure {
  /** The index of the set. */
  set: number;
  value: number;
  /** Each process's median, where there are several. */
  processes?: readonly number[];
  setup: Setup;
}

/** One case through all the sets that have it. */
export interface Series {
  name: string;
  label: string;
  group?: string;
  unit: string;
  higherIsBetter: boolean;
  /** What the rules for single cases say of it, in the latest set that has it. */
  rule?: AppliedRule;
  /** The coarsest step in which a figure was printed. */
  step?: number;
  /** In the order of the sets. */
  figures: Figure[];
  /** The sets in which a process of the case failed, in order. */
  failures: { set: number; cause: string }[];
}

export interface History {
  sets: readonly SetSummary[];
  series: readonly Series[];
}

/**
 * The series of a case among those `known` for it, and the case in that series' unit. A case in a unit that measures
 * something else is another series. A failure has no unit, and belongs to the latest.
 */
function seriesOf(result: CaseResult, set: ResultSet, known: Series[]): { series: Series; result: CaseResult } {
  const { name, label = name, group, unit = set.unit, higherIsBetter = set.higherIsBetter ?? false } = result;
  for (const series of known.toReversed()) {
    if (result.observations.length === 0) return { series, result };
    if (series.higherIsBetter !== higherIsBetter) continue;
    if (series.unit === unit) return { series, result };
    const observations = series.figures.slice(-1).map(({ value }) => ({ samples: [value] }));
    const converted = inUnitOf({ name, unit: series.unit, observations, failures: [] }, result);
    if (converted !== result) return { series, result: converted };
  }
  const series: Series = { name, label, group, unit, higherIsBetter, figures: [], failures: [] };
  known.push(series);
  return { series, result };
}

/** Takes sets one at a time, so that a year of them need not be in memory at once. */
export class HistoryBuilder {
  readonly #sets: SetSummary[] = [];
  readonly #series = new CaseIndex<Series[]>();
  // Figures with equal setups share one object, which saves memory and makes them quick to compare.
  // They are kept by the facts of the set, then by those of the case.
  readonly #setups = new Map<string, Map<string, Setup>>();
  #followsParts: boolean | undefined;

  add(set: ResultSet & SetSummary): void {
    const { label, source, startedAt, commit, bisectFlags } = set;
    const index = this.#sets.push({ label, source, startedAt, commit, bisectFlags }) - 1;
    const setFacts = setupOfSet(set);
    const setKey = JSON.stringify(setFacts);
    const setups = this.#setups.get(setKey) ?? new Map<string, Setup>();
    this.#setups.set(setKey, setups);
    // A history that began with a profile's kernels as plain cases goes on with them.
    this.#followsParts ??= set.cases.length > 0 ? !set.cases.some(hasParts) : undefined;
    const cases = this.#followsParts ? withPartsAsCases(set.cases) : set.cases;
    for (const [given, known] of zip(cases, this.#series.add(cases, () => []))) {
      const { series, result } = seriesOf(given, set, known);
      series.rule = result.rule;
      const failure = result.failures.find(({ status }) => status === "failed");
      if (failure) series.failures.push({ set: index, cause: failure.cause });
      if (result.observations.length === 0) continue;
      const medians = result.observations.map(({ samples }) => median(samples));
      const processes = medians.length > 1 ? medians : undefined;
      if (result.step) series.step = Math.max(series.step ?? 0, result.step);
      const caseFacts = setupOfCase(result);
      const key = caseFacts.GPU === undefined ? caseFacts.timing : `${caseFacts.timing}\n${caseFacts.GPU}`;
      const setup = setups.get(key) ?? { ...setFacts, ...caseFacts };
      setups.set(key, setup);
      series.figures.push({ set: index, value: median(medians), processes, setup });
    }
  }

  /** The sets in the order in which they were added. */
  history(): History {
    const series = this.#series.values.flat();
    relabelCases(series);
    return { sets: this.#sets, series };
  }
}

function bySet(first: { set: number }, second: { set: number }): number {
  return first.set - second.set;
}

/** The history with all its cases taken for one, under the last name. Cases in different units stay apart. */
export function asOneCase(history: History): History {
  const last = history.series.findLast(({ figures }) => figures.length > 0);
  const isAlike = ({ unit, higherIsBetter, figures }: Series): boolean =>
    figures.length === 0 || (unit === last?.unit && higherIsBetter === last.higherIsBetter);
  if (!last || !history.series.every(isAlike)) return history;
  const figures = history.series.flatMap((series) => series.figures).sort(bySet);
  const failures = history.series.flatMap((series) => series.failures).sort(bySet);
  return { sets: history.sets, series: [{ ...last, figures, failures }] };
}

/** When a set was measured, in ms since 1970. NaN if that is not known. */
export function timeOf({ startedAt = "" }: SetSummary): number {
  return Date.parse(startedAt);
}

/** The history with its oldest set first. Every set must have a date. */
export function sortedByDate({ sets, series }: History): History {
  const ordered = [...sets.entries()].sort(([, first], [, second]) => timeOf(first) - timeOf(second));
  const newIndices = new Map(ordered.map(([oldIndex], newIndex) => [oldIndex, newIndex]));
  const reordered = <Item extends { set: number }>(items: readonly Item[]): Item[] =>
    items.map((item) => ({ ...item, set: newIndices.get(item.set) ?? item.set })).sort(bySet);
  return {
    sets: ordered.map(([, set]) => set),
    series: series.map((one) => ({ ...one, figures: reordered(one.figures), failures: reordered(one.failures) })),
  };
}
