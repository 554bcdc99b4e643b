import { inputError } from "../../core/errors.ts";
import { fieldsOf, isRecord } from "../../core/json.ts";
import type { Failure } from "../../core/result_set.ts";
import { failed, skipped } from "./cases.ts";
import { findJson, type JsonObject, objectsIn, refuseBroken } from "./embedded_json.ts";
import { casesOfEntries, type Entry, markAggregates, WRITE_AGAIN } from "./google_benchmark.ts";
import { cutShortWarning, type Extracted, formatFacts, type Input, isoTime, textOf } from "./reader.ts";

const BOOKKEEPING = /index$|^(threads|repetitions|iterations)$/;

function failureOf(run: JsonObject): Failure | undefined {
  const detail = textOf(run.error_message) ?? textOf(run.skip_message);
  if (run.error_occurred === true) return failed("error", detail);
  return run.skipped === true ? skipped(detail) : undefined;
}

function entryOf(run: unknown, index: number, file: string): Entry {
  if (!isRecord(run) || typeof run.name !== "string") {
    throw inputError({ file }, `benchmark ${index + 1} has no "name"`, WRITE_AGAIN);
  }
  const isAggregate = run.run_type === "aggregate";
  const [, stem, suffix] = isAggregate ? /^(.*)_([^_]+)$/s.exec(run.name) ?? [] : [];
  const values = Object.entries(run).filter(([name, value]) =>
    (typeof value === "number" || value === null) && !BOOKKEEPING.test(name)
  );
  return {
    name: textOf(run.run_name) ?? stem ?? run.name,
    instance: JSON.stringify([run.family_index, run.per_family_instance_index]),
    aggregate: isAggregate ? textOf(run.aggregate_name) ?? suffix ?? "other" : undefined,
    failure: failureOf(run),
    iterations: run.iterations,
    timeUnit: run.time_unit === undefined ? "ns" : textOf(run.time_unit) ?? "",
    values: Object.fromEntries(values),
  };
}

/** Before version 1.9.0, the real time of a threaded benchmark was divided by its threads. */
function threadedTimes(context: JsonObject): string | undefined {
  // The field is newer than 1.8.3, so a file without it is older than the change.
  if (context.library_version === undefined) return "divided by the threads";
  const [, major, minor] = /^v?([1-9]\d*)\.(\d+)/.exec(textOf(context.library_version) ?? "") ?? [];
  if (major === undefined) return undefined;
  return major === "1" && Number(minor) < 9 ? "divided by the threads" : "not divided";
}

function specsOf(context: JsonObject, hasThreadedTimes: boolean): string | undefined {
  return formatFacts({
    "hostname": context.host_name,
    "cpus": context.num_cpus,
    "cpu clock": typeof context.mhz_per_cpu === "number" ? `${context.mhz_per_cpu} MHz` : undefined,
    "cpu caches": objectsIn(context.caches).map(({ level, size }) => `L${level} ${Number(size) / 1024} KiB`).join(", "),
    "cpu scaling": context.cpu_scaling_enabled,
    "threaded times": hasThreadedTimes ? threadedTimes(context) : undefined,
  });
}

/** The context and the runs. The program prints each run as it ends, so other text or a crash can come between. */
function findRuns(input: Input): { context: JsonObject; runs: unknown[]; warnings: string[] } | undefined {
  const { objects, broken } = findJson(input.text);
  const isRun = (object: JsonObject): boolean => "name" in object && ("real_time" in object || "run_type" in object);
  const documents = objects.filter(({ benchmarks }) => Array.isArray(benchmarks));
  const runs = objects.flatMap((object) =>
    Array.isArray(object.benchmarks) ? object.benchmarks : isRun(object) ? [object] : []
  );
  const context = fieldsOf(documents[0]?.context ?? objects.find((object) => "num_cpus" in object));

  const startsWith = (pattern: RegExp): number[] => broken.filter((at) => pattern.test(input.text.slice(at, at + 200)));
  const opened = startsWith(/^\{\s*"(context|benchmarks)"/);
  const [start] = opened;
  if (start === undefined) {
    if (documents.length > 0) return { context, runs, warnings: [] };
    return broken[0] === undefined ? undefined : refuseBroken(input, broken[0]);
  }
  const isClosed = /\n {2}\]\r?\n\}/.test(input.text.slice(opened.at(-1)));
  const isWhole = isClosed && runs.length === input.text.slice(start).match(/"run_type"/g)?.length;
  if (runs.length === 0 || (!isWhole && input.origin === "file")) refuseBroken(input, start);
  return { context, runs, warnings: isWhole ? [] : [cutShortWarning(input.source)] };
}

export function readGoogleBenchmarkJson(input: Input): Extracted | undefined {
  const found = findRuns(input);
  if (!found) return undefined;
  const { context, runs, warnings } = found;
  const entries = runs.map((run, index) => entryOf(run, index, input.source));
  // Before version 1.5, only the end of its name marks an aggregate.
  const isOld = runs.map((run) => fieldsOf(run).run_type === undefined);
  const marked = markAggregates(entries).map((entry, i) => isOld[i] ? entry : entries[i] ?? entry);
  const hasThreadedTimes = input.options.value !== "cpu_time" && runs.some((run) => Number(fieldsOf(run).threads) > 1);
  return {
    cases: casesOfEntries(marked, input),
    specs: specsOf(context, hasThreadedTimes),
    startedAt: isoTime(context.date),
    warnings,
  };
}
