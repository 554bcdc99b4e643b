import { parseInteger } from "../../core/numbers.ts";
import type { CaseResult } from "../../core/result_set.ts";
import { caseOf, isNumeric, numberRepeats, poolRepeats } from "./cases.ts";
import { type CsvRecord, findTables, wholeRows } from "./embedded_csv.ts";
import { labelKernels } from "./names.ts";
import { type Extracted, type Input, unknownValue } from "./reader.ts";
import { NANOSECONDS } from "./scales.ts";

const STATISTICS = ["Name", "Calls", "TotalDurationNs"];
const TRACE = ["Kernel_Name", "Start_Timestamp", "End_Timestamp"];
/** The statistics of API calls, of copies and of whole domains have the same header as those of kernels. */
const OTHER_FILE = /(api|hip|hsa|copy|memory|allocation|domain|marker)_stats\.csv$/;
const OTHER_NAME = /^((__)?hip[A-Z]\w*|hsa_\w+|roctx[A-Z]\w*|(MEMORY|SCRATCH|KERNEL|HIP|HSA|MARKER)_[A-Z_]+)$/;

/** The older rocprof names a kernel's descriptor. */
function kernelName(name = ""): string {
  return name.replace(/ \[clone \.kd\]$|\.kd$/, "");
}

function caseOfStatistics({ cells }: CsvRecord, input: Input): CaseResult {
  const column = input.options.value ?? "AverageNs";
  const columns = [...cells.keys()].filter((name) => name.endsWith("Ns"));
  if (!columns.includes(column)) throw unknownValue(input, columns);
  const result = caseOf(kernelName(cells.get("Name")), [cells.get(column)], NANOSECONDS);
  return column === "AverageNs" ? { ...result, calls: parseInteger(cells.get("Calls") ?? "") } : result;
}

function caseOfLaunch({ cells }: CsvRecord, input: Input): CaseResult {
  if (input.options.value !== undefined) throw unknownValue(input, []);
  // Timestamps can be too large for a double to hold them to the nanosecond.
  const start = cells.get("Start_Timestamp") ?? "";
  const end = cells.get("End_Timestamp") ?? "";
  const duration = /^\d+ \d+$/.test(`${start} ${end}`) ? Number(BigInt(end) - BigInt(start)) : NaN;
  return caseOf(kernelName(cells.get("Kernel_Name")), [duration], NANOSECONDS);
}

/** Reads the kernel statistics of rocprofv3 or rocprof, or rocprofv3's kernel trace, where each launch is a sample. */
export function readRocprof(input: Input): Extracted | undefined {
  const has = (names: string[], wanted: string[]): boolean => wanted.every((name) => names.includes(name));
  const tables = findTables(input, /Name/, (names) => has(names, STATISTICS) || has(names, TRACE));
  const [first] = tables;
  // A file of hardware counters has a row for each counter of each launch.
  if (!first || first.header.includes("Counter_Name")) return undefined;
  const isTrace = has(first.header, TRACE);
  const isRow = (cells: ReadonlyMap<string, string>): boolean =>
    isNumeric(cells.get(isTrace ? "Start_Timestamp" : "Calls") ?? "");
  const found = tables.map((table) => wholeRows(table, input, isRow));
  const rows = found.flatMap(({ rows }) => rows);
  const warnings = found.flatMap(({ warnings }) => warnings);
  const cases = isTrace
    ? poolRepeats(rows.map((row) => caseOfLaunch(row, input)))
    : numberRepeats(rows.map((row) => caseOfStatistics(row, input)));
  if (OTHER_FILE.test(input.source) || (cases.length > 0 && cases.every(({ name }) => OTHER_NAME.test(name)))) {
    warnings.push(`${input.source} times API calls or copies, not kernels. Those are in the file kernel_stats.csv.`);
  }
  return { cases: labelKernels(cases), warnings };
}
