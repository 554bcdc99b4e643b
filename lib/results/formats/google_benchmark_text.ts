import { inputError } from "../../core/errors.ts";
import type { Failure } from "../../core/result_set.ts";
import { splitLines } from "../../core/text.ts";
import { failed, isNumeric, skipped } from "./cases.ts";
import { type Cells, findTables, wholeRowsOfAll } from "./embedded_csv.ts";
import { casesOfEntries, type Entry, markAggregates } from "./google_benchmark.ts";
import { cutShortWarning, endsOpen, type Extracted, formatFacts, type Input, isoTime } from "./reader.ts";

const HEADER = /Benchmark +Time +CPU +Iterations/;
const CSV_COLUMNS = ["name", "iterations", "real_time"];
const TIMED_ROW = /^(.*?\S) +(\S+) ([num]?s) +(\S+) [num]?s +(\d+)(?: |$)/;
const UNTIMED_ROW = /^(.*?\S) +(ERROR OCCURRED|SKIPPED): '(.*?)'?$/;

/** The description of the machine stands before the header, where it was sent to the same place. */
function findingsOf(entries: readonly Entry[], warnings: readonly string[], input: Input): Extracted {
  const [, cpus, clock] = /^Run on \((\d+) X ([\d.]+ MHz)/m.exec(input.text) ?? [];
  return {
    cases: casesOfEntries(markAggregates(entries), input),
    specs: formatFacts({ "cpus": cpus, "cpu clock": clock }),
    startedAt: isoTime(/^(\d{4}-\S+(?: \S+)?)\r?\nRunning /m.exec(input.text)?.[1]),
    warnings,
  };
}

function consoleEntry(text: string, line: number): Entry | undefined {
  const [, untimed, kind, message] = UNTIMED_ROW.exec(text) ?? [];
  if (untimed !== undefined) {
    const failure = kind === "SKIPPED" ? skipped(message) : failed("error", message);
    return { name: untimed.trim(), failure, timeUnit: "", values: {}, line };
  }
  const [, name, realTime = "", timeUnit = "", cpuTime, iterations] = TIMED_ROW.exec(text) ?? [];
  if (name === undefined || !isNumeric(realTime)) return undefined;
  return { name: name.trim(), iterations, timeUnit, values: { real_time: realTime, cpu_time: cpuTime }, line };
}

/** Reads the table that Google Benchmark prints by default. Its counters are too rounded to be read. */
export function readGoogleBenchmarkConsole(input: Input): Extracted | undefined {
  const lines = splitLines(input.text);
  const start = lines.findIndex((line) => HEADER.test(line));
  if (start < 0) return undefined;
  const { value = "real_time" } = input.options;
  if (value !== "real_time" && value !== "cpu_time") {
    const advice = "Give --value cpu_time, or run the program with --benchmark_format=json";
    throw inputError({ file: input.source }, "only the two times can be read from Google Benchmark's table", advice);
  }
  const entries = lines.flatMap((text, i) => i > start ? consoleEntry(text.trimEnd(), i + 1) ?? [] : []);
  const isCutShort = endsOpen(input.text) && entries.at(-1)?.line !== lines.length;
  return findingsOf(entries, isCutShort ? [cutShortWarning(input.source)] : [], input);
}

function csvFailure(cells: Cells): Failure | undefined {
  const flag = cells.get("error_occurred")?.toLowerCase();
  if (flag === "true") return failed("error", cells.get("error_message"));
  return flag === "false" ? skipped(cells.get("error_message")) : undefined;
}

function csvEntry(cells: Cells, line: number): Entry {
  const figures = [...cells].filter(([name, cell]) =>
    name === "real_time" || (name !== "iterations" && isNumeric(cell))
  );
  return {
    name: cells.get("name") ?? "",
    failure: csvFailure(cells),
    iterations: cells.get("iterations"),
    timeUnit: cells.get("time_unit") ?? "",
    values: Object.fromEntries(figures),
    line,
  };
}

export function readGoogleBenchmarkCsv(input: Input): Extracted | undefined {
  const tables = findTables(input, /real_time/, (names) => CSV_COLUMNS.every((name) => names.includes(name)));
  if (tables.length === 0) return undefined;
  const isRow = (cells: Cells): boolean =>
    csvFailure(cells) !== undefined || ["iterations", "real_time"].some((name) => isNumeric(cells.get(name) ?? ""));
  const filled = tables.map((table) => {
    // The row of an error or a skip ends before the columns of the counters.
    const lines = table.lines.map((line) => {
      if (line.cells.length <= table.header.indexOf("error_message")) return line;
      return { ...line, cells: table.header.map((_, i) => line.cells[i] ?? "") };
    });
    return { ...table, lines };
  });
  const { rows, warnings } = wholeRowsOfAll(filled, input, isRow);
  return findingsOf(rows.map(({ cells, line }) => csvEntry(cells, line)), warnings, input);
}
