import { firstFailure } from "../../core/causes.ts";
import { distinct, groupBy } from "../../core/collections.ts";
import { inputError } from "../../core/errors.ts";
import type { CaseResult, Failure } from "../../core/result_set.ts";
import { quoted } from "../../core/text.ts";
import { caseOf, caseWithout, numberRepeats } from "./cases.ts";
import { type Input, unknownValue } from "./reader.ts";
import { knownScale, MILLISECONDS, rate, type Scale, scaleOf } from "./scales.ts";

/** One entry of Google Benchmark's JSON, or one row of its console table or CSV. */
export interface Entry {
  /** Without the suffix of an aggregate. */
  name: string;
  /** Tells apart benchmarks that were registered under one name. */
  instance?: string;
  /** Such as `median` or `BigO`. Absent for a repetition. */
  aggregate?: string;
  failure?: Failure;
  iterations?: unknown;
  timeUnit: string;
  /** `real_time`, `cpu_time` and the counters. */
  values: Readonly<Record<string, unknown>>;
  line?: number;
}

export const WRITE_AGAIN = "Write the results again with --benchmark_out=FILE";

const TIME_UNITS = ["ns", "us", "ms", "s"];

/**
 * Marks the aggregates where only a suffix shows them. A benchmark's own name may end in `_mean`, so a suffix counts
 * only beside a mean and a standard deviation, and all of them must give the same count of iterations.
 */
export function markAggregates(entries: readonly Entry[]): Entry[] {
  const names = new Set(entries.map(({ name }) => name));
  const counted = new Set(entries.map(({ name, iterations }) => `${name} ${iterations}`));
  return entries.map((entry) => {
    const { name, iterations } = entry;
    const isAggregateAt = (cut: number): boolean => {
      const stem = name.slice(0, cut);
      const isFit = ["BigO", "RMS"].includes(name.slice(cut + 1)) && names.has(`${stem}_BigO`);
      return isFit || ["mean", "stddev"].every((other) => counted.has(`${stem}_${other} ${iterations}`));
    };
    // A statistic of the user's may have underscores of its own, as p_99 does.
    const cut = [...name.matchAll(/_/g)].map(({ index }) => index).findLast(isAggregateAt);
    return cut === undefined ? entry : { ...entry, name: name.slice(0, cut), aggregate: name.slice(cut + 1) };
  });
}

function scaleOfEntry({ name, timeUnit, line }: Entry, field: string, input: Input): Scale {
  const place = { file: input.source, line };
  if (field === "bytes_per_second") return rate("B/s");
  if (field === "items_per_second") return rate("items/s");
  if (field !== "real_time" && field !== "cpu_time") {
    return scaleOf(knownScale(field) ? field : "", input.options, place, field);
  }
  const scale = TIME_UNITS.includes(timeUnit) ? knownScale(timeUnit) : undefined;
  if (scale) return scale;
  throw inputError(place, `the "time_unit" of ${quoted(name)} is not ns, us, ms or s`, WRITE_AGAIN);
}

function caseOfEntries(name: string, entries: readonly Entry[], field: string, input: Input): CaseResult[] {
  const failures = entries.flatMap(({ failure }) => failure ?? []);
  const failure = firstFailure(failures);
  if (failure) return [caseWithout(name, failure, MILLISECONDS)];

  const only = (wanted?: string): Entry[] => entries.filter(({ aggregate }) => aggregate === wanted);
  const chosen = [only(), only("median"), only("mean")].find(({ length }) => length > 0) ?? [];
  const [first] = chosen;
  if (!first) return [caseOf(name, [], MILLISECONDS)];
  if (!chosen.every(({ values }) => field in values)) {
    // Not every benchmark sets every counter.
    if (field !== "real_time") return [];
    throw inputError({ file: input.source, line: first.line }, `${quoted(name)} has no "real_time"`, WRITE_AGAIN);
  }
  return [caseOf(name, chosen.map(({ values }) => values[field]), scaleOfEntry(first, field, input))];
}

/** The entries of one process as cases. A benchmark's repetitions are the samples of one observation. */
export function casesOfEntries(entries: readonly Entry[], input: Input): CaseResult[] {
  const field = input.options.value ?? "real_time";
  const measured = entries.filter(({ aggregate }) => aggregate !== "BigO" && aggregate !== "RMS");
  const timed = measured.filter(({ failure }) => !failure);
  if (field !== "real_time" && timed.length > 0 && !timed.some(({ values }) => field in values)) {
    throw unknownValue(input, distinct(timed.flatMap(({ values }) => Object.keys(values))));
  }
  const cases = [...groupBy(measured, ({ name }) => name)].flatMap(([name, own]) =>
    [...groupBy(own, ({ instance }) => instance).values()].flatMap((one) => caseOfEntries(name, one, field, input))
  );
  // A failed case has no figure to take its unit from, and shares that of the others.
  const { unit = "ms", higherIsBetter = false } = cases.find(({ failures }) => failures.length === 0) ?? {};
  return numberRepeats(cases.map((item) => ({ ...item, unit, higherIsBetter })));
}
