import type { CaseResult } from "../../core/result_set.ts";
import { caseOf, caseWithout, failed, numberRepeats, skipped } from "./cases.ts";
import { warnOfLookAlikes } from "./names.ts";
import { type Extracted, type Input, unknownValue } from "./reader.ts";
import { MILLISECONDS, scaleOf } from "./scales.ts";
import { wholeLines } from "./whole_lines.ts";

/** An estimate between its bounds, each with a unit of its own. A change since the last run has percentages there. */
const ESTIMATE = /(time|thrpt): +\[ *[\d.]+ +\S+ +(\S+) +(\S+) +[\d.]+ +[^\s\]]+\]/;
const PROGRESS = /^Benchmarking (.*): (Warming up|Collecting|Analyzing)/;
// deno-lint-ignore no-control-regex
const CLEAR_LINE = /\x1b\[2?K/g;
const VALUES = ["time", "thrpt"];

interface Estimate {
  number: string;
  unit: string;
  line: number;
}

interface Benchmark {
  name: string;
  estimates: Map<string, Estimate>;
}

function findBenchmarks(lines: readonly string[]): Benchmark[] {
  const benchmarks: Benchmark[] = [];
  for (const [i, text] of lines.entries()) {
    const match = ESTIMATE.exec(text);
    if (!match) continue;
    const [, kind = "", number = "", unit = ""] = match;
    // A long name has a line of its own.
    const name = text.slice(0, match.index).trim() || lines[i - 1]?.trim() || lines[i - 2]?.trim() || "";
    if (kind === "time") benchmarks.push({ name, estimates: new Map() });
    const estimates = benchmarks.at(-1)?.estimates;
    if (!estimates?.has(kind)) estimates?.set(kind, { number, unit, line: i + 1 });
  }
  return benchmarks;
}

/** The benchmark that was under way at a panic. Both are on stderr, so only a log of both streams shows it. */
function findPanic(lines: readonly string[]): CaseResult[] {
  const at = lines.findIndex((line) => /^thread .* panicked at/.test(line));
  const last = lines.slice(0, Math.max(at, 0)).findLast((line) => PROGRESS.test(line) || ESTIMATE.test(line));
  const name = PROGRESS.exec(last ?? "")?.[1];
  return name === undefined ? [] : [caseWithout(name, failed("crash", lines[at]), MILLISECONDS)];
}

/** Reads what criterion prints under `cargo bench`. */
export function readCriterion(input: Input): Extracted | undefined {
  const { lines, warnings } = wholeLines({ ...input, text: input.text.replace(CLEAR_LINE, "") });
  const benchmarks = findBenchmarks(lines);
  if (benchmarks.length === 0) return undefined;
  const value = input.options.value ?? "time";
  const known = VALUES.filter((kind) => benchmarks.some(({ estimates }) => estimates.has(kind)));
  if (!known.includes(value)) throw unknownValue(input, known);
  const cases = benchmarks.map(({ name, estimates }) => {
    const estimate = estimates.get(value);
    if (!estimate) return caseWithout(name, skipped("it has no throughput"), MILLISECONDS);
    const { number, unit, line } = estimate;
    return caseOf(name, [number], scaleOf(unit, input.options, { file: input.source, line }, name));
  });
  warnings.push(...warnOfLookAlikes(cases, input.source, "Give each benchmark a name of its own"));
  return { cases: numberRepeats([...cases, ...findPanic(lines)]), warnings };
}
