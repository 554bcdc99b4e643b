import { setsOf } from "../compare/order.ts";
import type { Side } from "../compare/types.ts";
import { distinct, groupBy } from "../core/collections.ts";
import { hashText } from "../core/random.ts";
import { type CaseResult, type ResultSet, type Scale, scaleOf } from "../core/result_set.ts";
import { listSome, plural, printable } from "../core/text.ts";
import { sorted } from "../stats/summary.ts";
import type { FormatOptions } from "./findings.ts";
import { summariseAlone } from "./pairs/baseline.ts";
import type { Results } from "./pairs/types.ts";

// The input of two dashboards, which keep a history of figures by name and make their own comparisons.

const BENCHER_NAME_BYTES = 1024;
const BENCHER_MEASURE_BYTES = 64;
const NS_PER_MS = 1e6;

/** One case of one set. `low` and `high` are the least and the greatest of the values that `value` is the centre of. */
interface Figure extends Scale {
  name: string;
  value: number;
  low: number;
  high: number;
  processes: number;
}

/** Of two sets the new one, since a dashboard has the old one already. Of one set or several, all. */
function trackedSets({ sets = [], comparisons }: Results): ResultSet[] {
  const all = distinct([...sets, ...setsOf(comparisons)]);
  const [only] = comparisons;
  return only && all.length === 2 ? [only.candidate] : all;
}

/** Each case by a name of its own. The tag is added only where several cases share a name. */
function namedCases({ cases }: ResultSet): [string, CaseResult][] {
  const byName = groupBy(cases, ({ name }) => name);
  return cases.map((result) => {
    const { name, group } = result;
    const isShared = byName.get(name)?.length !== 1;
    return [isShared && group ? `${group}/${name}` : name, result];
  });
}

/** Neither dashboard can hold a failure, and a zero would pass for a gain. So cases that failed are left out. */
function figuresOf(results: Results, { warn }: FormatOptions): Figure[] {
  const compared = new Map<CaseResult, Side>();
  for (const { reference, candidate } of results.comparisons.flatMap(({ cases }) => cases)) {
    for (const side of [reference, candidate]) if (side) compared.set(side.result, side);
  }
  const sets = trackedSets(results);
  const figures: Figure[] = [];
  const leftOut: string[] = [];
  for (const set of sets) {
    for (const [ownName, result] of namedCases(set)) {
      const name = sets.length > 1 ? `${ownName} [${set.label}]` : ownName;
      const { centre, values } = compared.get(result) ?? summariseAlone(result, results.measure);
      if (centre === undefined || result.failures.some(({ status }) => status === "failed")) {
        leftOut.push(name);
        continue;
      }
      const ordered = sorted(values);
      const range = { low: Math.min(centre, ordered[0] ?? centre), high: Math.max(centre, ordered.at(-1) ?? centre) };
      figures.push({ name, value: centre, ...range, ...scaleOf(result, set), processes: result.observations.length });
    }
  }
  if (leftOut.length > 0) {
    const count = plural(leftOut.length, "failed or skipped case");
    warn?.(printable(`The dashboard's file leaves out ${count}: ${listSome(leftOut)}.`));
  }
  return figures;
}

/** Cuts a name that is too long. A hash keeps it apart from others, and the same from run to run. */
function withinBytes(name: string, most: number): string {
  if (new TextEncoder().encode(name).length <= most) return name;
  const ending = `~${hashText(name).toString(16)}`;
  const { read } = new TextEncoder().encodeInto(name, new Uint8Array(most - ending.length));
  return name.slice(0, read) + ending;
}

function bencherMeasureOf(unit: string): string {
  if (unit === "ms") return "latency";
  if (unit === "ops/s") return "throughput";
  return withinBytes(unit.trim() || "value", BENCHER_MEASURE_BYTES);
}

/** Bencher Metric Format. A time is its built-in `latency`, in ns. Any other unit names a measure of its own. */
export function formatBencher(results: Results, options: FormatOptions = {}): string {
  const entries = figuresOf(results, options).map(({ name, value, low, high, unit }) => {
    const factor = unit === "ms" ? NS_PER_MS : 1;
    const metric = { value: value * factor, lower_value: low * factor, upper_value: high * factor };
    return [withinBytes(name, BENCHER_NAME_BYTES), { [bencherMeasureOf(unit)]: metric }];
  });
  return JSON.stringify(Object.fromEntries(entries), null, 2) + "\n";
}

function inverted(figure: Figure): Figure {
  const { value, low, high, unit } = figure;
  return { ...figure, value: 1 / value, low: 1 / high, high: 1 / low, unit: `1/(${unit})`, higherIsBetter: false };
}

/** The custom JSON of github-action-benchmark. A file has one direction, so rates among times are turned over. */
export function formatGithubBenchmark(results: Results, options: FormatOptions = {}): string {
  const figures = figuresOf(results, options);
  const rates = figures.filter(({ higherIsBetter }) => higherIsBetter).length;
  const isMixed = rates > 0 && rates < figures.length;
  if (isMixed) {
    options.warn?.(
      `github-action-benchmark takes one direction for a file, so it gets 1/x for ${plural(rates, "case")} ` +
        "in which higher is better. Give it `tool: customSmallerIsBetter`.",
    );
  }
  const entries = figures.map((figure) => {
    const { name, value, low, high, unit, higherIsBetter, processes } = isMixed && figure.higherIsBetter
      ? inverted(figure)
      : figure;
    const range = low < high ? `${low.toPrecision(4)} to ${high.toPrecision(4)}` : undefined;
    const extra = `${plural(processes, "process", "processes")}; ${higherIsBetter ? "higher" : "lower"} is better`;
    return { name, value, unit, range, extra };
  });
  return JSON.stringify(entries, null, 2) + "\n";
}
