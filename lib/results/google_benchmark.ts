import { groupBy } from "../core/collections.ts";
import { inputError } from "../core/errors.ts";
import { isRecord } from "../core/json.ts";
import type { CaseResult, Failure, ResultSet } from "../core/result_set.ts";
import { joinLines, quoted } from "../core/text.ts";
import { usableSamples } from "./journal.ts";

const MS_PER_UNIT = new Map<unknown, number>([["ns", 1e-6], ["us", 1e-3], ["ms", 1], ["s", 1e3]]);
const AGAIN = "Write the file again with --benchmark_out=FILE";

type Run = Record<string, unknown>;

/** Google Benchmark writes NaN and Infinity bare, which is not JSON. This makes them null, and leaves strings alone. */
export function withoutBareNumbers(text: string): string {
  if (!/nan|inf/i.test(text)) return text;
  let inString = false;
  return text.replace(/\\.|"|-?\b(?:nan|inf(?:inity)?)\b/gi, (found) => {
    if (found === '"') inString = !inString;
    return inString || found === '"' || found[0] === "\\" ? found : "null";
  });
}

export function looksLikeGoogleBenchmark(json: unknown): json is { benchmarks: unknown[]; context?: unknown } {
  return isRecord(json) && Array.isArray(json.benchmarks);
}

interface Named {
  name: string;
  /** Such as `median` or `BigO`. Absent for a repetition. */
  aggregate?: string;
  run: Run;
}

function named(run: unknown, index: number, file: string): Named {
  if (!isRecord(run) || typeof run.name !== "string") {
    throw inputError({ file }, `benchmark ${index + 1} has no "name"`, AGAIN);
  }
  // Before version 1.5, only the end of its name marks an aggregate.
  const [, stem, suffix] = /^(.*)_(mean|median|stddev|cv|BigO|RMS)$/s.exec(run.name) ?? [];
  const isAggregate = run.run_type === undefined ? suffix !== undefined : run.run_type === "aggregate";
  const name = typeof run.run_name === "string" ? run.run_name : isAggregate ? stem ?? run.name : run.name;
  const aggregate = typeof run.aggregate_name === "string" ? run.aggregate_name : suffix ?? "other";
  return { name, aggregate: isAggregate ? aggregate : undefined, run };
}

function failureOf({ error_occurred, error_message, skipped, skip_message }: Run): Failure | undefined {
  const detail = [error_message, skip_message].find((text): text is string => typeof text === "string");
  if (error_occurred === true) return { status: "failed", cause: "error", detail };
  return skipped === true ? { status: "skipped", cause: "skipped", detail } : undefined;
}

/** The real time, which is the manual time where a GPU benchmark sets one. NaN where the file says so. */
function timeOf({ name, run }: Named, file: string): number {
  const { real_time: time, time_unit: unit = "ns" } = run;
  const factor = MS_PER_UNIT.get(unit);
  if (factor === undefined) {
    throw inputError({ file }, `the "time_unit" of ${quoted(name)} is not ns, us, ms or s`, AGAIN);
  }
  if (time !== null && typeof time !== "number") {
    throw inputError({ file }, `${quoted(name)} has no "real_time"`, AGAIN);
  }
  return (time ?? NaN) * factor;
}

function caseOf(name: string, all: readonly Named[], file: string): CaseResult {
  const failure = all.map(({ run }) => failureOf(run)).find(Boolean);
  if (failure) return { name, observations: [], failures: [failure] };
  const of = (wanted?: string): Named[] => all.filter(({ aggregate }) => aggregate === wanted);
  const samples = ([of(), of("median"), of("mean")].find(({ length }) => length > 0) ?? []).map((item) =>
    timeOf(item, file)
  );
  if (usableSamples(samples)) return { name, observations: [{ samples }], failures: [] };
  return {
    name,
    observations: [],
    failures: [{ status: "failed", cause: "no_time", detail: "its time is zero or no number" }],
  };
}

function specsOf(context: unknown): string | undefined {
  if (!isRecord(context)) return undefined;
  const facts = { hostname: context.host_name, cpus: context.num_cpus, "cpu scaling": context.cpu_scaling_enabled };
  return joinLines(
    Object.entries(facts).flatMap(([name, value]) =>
      value === undefined || typeof value === "object" ? [] : `${name}: ${value}`
    ),
  );
}

/** One file is one process, so a benchmark's repetitions are the samples of one observation. */
export function readGoogleBenchmark(json: { benchmarks: unknown[]; context?: unknown }, file: string): ResultSet {
  const runs = json.benchmarks.map((run, index) => named(run, index, file))
    .filter(({ aggregate }) => aggregate !== "BigO" && aggregate !== "RMS");
  const cases = [...groupBy(runs, ({ name }) => name)].flatMap(([name, own]) => {
    // A name can be registered twice.
    const instances = groupBy(own, ({ run }) => JSON.stringify([run.family_index, run.per_family_instance_index]));
    return [...instances.values()].map((instance, i) => caseOf(i === 0 ? name : `${name} (${i + 1})`, instance, file));
  });
  return { label: file, source: file, kind: "other", unit: "ms", cases, specs: specsOf(json.context) };
}
