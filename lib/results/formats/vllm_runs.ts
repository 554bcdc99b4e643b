// The runs of vLLM's benchmarks. Their text and their JSON give a figure the same name.
import { fieldsOf } from "../../core/json.ts";
import { numberOf } from "./cases.ts";
import { findJson, type JsonObject, refuseBroken } from "./embedded_json.ts";
import type { Settings } from "./names.ts";
import type { Input } from "./reader.ts";

interface Figure {
  name: string;
  /** Its name in the JSON. */
  field?: string;
  value: unknown;
  unit: string;
}

export interface Run {
  figures: Figure[];
  settings: Settings;
  /** How many requests failed. */
  failures: number;
}

const REQUESTS = { name: "Request throughput", unit: "req/s" };
const OUTPUT_TOKENS = { name: "Output token throughput", unit: "tok/s" };
const ALL_TOKENS = { name: "Total token throughput", unit: "tok/s" };
const FIELDS = new Map([
  ["request_throughput", REQUESTS],
  ["requests_per_second", REQUESTS],
  ["request_goodput", { name: "Request goodput", unit: "req/s" }],
  ["output_throughput", OUTPUT_TOKENS],
  ["total_token_throughput", ALL_TOKENS],
  ["tokens_per_second", ALL_TOKENS],
  ["avg_latency", { name: "Avg latency", unit: "s" }],
]);

const SERVING_TITLE = /=+ Serving Benchmark Result =+/;
const SERVING_TIME = /^(Mean|Median|P[\d.]+) (\w+) \(ms\)$/;
const THROUGHPUT = /^Throughput: (\S+) requests\/s, (\S+) (?:total )?tokens\/s(?:, (\S+) output tokens\/s)?/;
const LATENCY = /^(Avg latency|\d+% percentile latency): (\S+) seconds/;

function settingsOf(given: JsonObject): Settings {
  const known = Object.entries(given).filter(([, value]) => value !== undefined && value !== null && value !== "inf");
  return new Map(known.map(([name, value]) => [name, String(numberOf(value) || value)]));
}

/** A line of `serve`. Counts, the duration and the peaks of single seconds are no figures. */
function servingFigure(label: string, value: string): Figure[] {
  const [, statistic, what] = SERVING_TIME.exec(label) ?? [];
  if (what) {
    return [{ name: `${statistic} ${what}`, field: `${statistic}_${what}_ms`.toLowerCase(), value, unit: "ms" }];
  }
  const found = [...FIELDS].find(([, { name, unit }]) => `${name} (${unit})`.toLowerCase() === label.toLowerCase());
  return found ? [{ ...found[1], field: found[0], value }] : [];
}

function servingRun(lines: readonly string[]): Run {
  const end = lines.findIndex((line) => /^\s*={10,}\s*$/.test(line));
  const rows = lines.slice(0, end < 0 ? undefined : end).flatMap((line) => {
    const [, label, value] = /^([^:]+):\s+(\S+)\s*$/.exec(line) ?? [];
    return label && value ? [[label.trim(), value] as const] : [];
  });
  const values = new Map(rows);
  const failures = numberOf(values.get("Failed requests")) || 0;
  const settings = settingsOf({
    num_prompts: numberOf(values.get("Successful requests")) + failures || undefined,
    max_concurrency: values.get("Maximum request concurrency"),
    request_rate: values.get("Request rate configured (RPS)"),
  });
  return { figures: rows.flatMap(([label, value]) => servingFigure(label, value)), settings, failures };
}

function offlineFigures(line: string): Figure[] {
  const [, name, value] = LATENCY.exec(line) ?? [];
  if (name) return [{ name, field: name.toLowerCase().replace(" ", "_"), value, unit: "s" }];
  const rates = THROUGHPUT.exec(line)?.slice(1) ?? [];
  return [REQUESTS, ALL_TOKENS, OUTPUT_TOKENS].flatMap((kind, i) => rates[i] ? { ...kind, value: rates[i] } : []);
}

export function runsInText(lines: readonly string[]): Run[] {
  const starts = lines.flatMap((line, i) => SERVING_TITLE.test(line) ? [i] : []);
  const serving = starts.map((start, i) => servingRun(lines.slice(start + 1, starts[i + 1])));
  const figures = lines.flatMap(offlineFigures);
  return figures.length === 0 ? serving : [...serving, { figures, settings: new Map(), failures: 0 }];
}

function figuresOfField(field: string, value: unknown): Figure[] {
  if (field === "percentiles") {
    return Object.entries(fieldsOf(value))
      .map(([share, value]) => ({ name: `${share}% percentile latency`, value, unit: "s" }));
  }
  const [, first = "", rest, what] = /^(?=mean|median|p\d)(.)([\w.]*?)_([a-z\d]+)_ms$/.exec(field) ?? [];
  if (what) return [{ name: `${first.toUpperCase()}${rest} ${what.toUpperCase()}`, field, value, unit: "ms" }];
  const kind = FIELDS.get(field);
  return kind && value !== null ? [{ ...kind, field, value }] : [];
}

function runOfResult(result: JsonObject): Run {
  const { model_id, num_prompts = result.num_requests, max_concurrency, request_rate } = result;
  return {
    figures: Object.entries(result).flatMap(([field, value]) => figuresOfField(field, value)),
    settings: settingsOf({ model_id, num_prompts, max_concurrency, request_rate }),
    // Old versions count only the requests that succeeded.
    failures: numberOf(result.failed ?? numberOf(num_prompts) - numberOf(result.completed)) || 0,
  };
}

/** `--append-result` writes a run on each line. */
export function runsInJson(input: Input): Run[] {
  const { objects, broken: [broken] } = findJson(input.text);
  const marks = [["completed", "request_throughput"], ["avg_latency", "latencies"], [
    "elapsed_time",
    "requests_per_second",
  ]];
  const results = objects.filter((object) => marks.some((fields) => fields.every((field) => field in object)));
  const isBroken = broken !== undefined && (results.length === 0 || input.origin === "file");
  return isBroken ? refuseBroken(input, broken) : results.map(runOfResult);
}
