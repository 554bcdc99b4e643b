import { labelKernelCases } from "../../core/kernel_names/labels.ts";
import { parseInteger } from "../../core/numbers.ts";
import type { Part } from "../../core/process_record.ts";
import type { CaseResult } from "../../core/result_set.ts";
import { transferName } from "../profile/names.ts";
import { PartTally, requireAllRows, requireWhole, threadsOf } from "../profile/tally.ts";
import { caseOf, isNumeric, numberOf, numberRepeats } from "./cases.ts";
import { type Cells, type CsvRecord, findTables, wholeRowsOfAll } from "./embedded_csv.ts";
import { type Extracted, type Input, unknownValue } from "./reader.ts";
import { NANOSECONDS } from "./scales.ts";

const STATISTICS = ["Name", "Calls", "TotalDurationNs"];
const COPIES = ["Direction", "Start_Timestamp", "End_Timestamp"];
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

function partOfLaunch({ cells }: CsvRecord): Part {
  // Timestamps can be too large for a double to hold them to the nanosecond.
  const start = cells.get("Start_Timestamp") ?? "";
  const end = cells.get("End_Timestamp") ?? "";
  const ms = /^\d+ \d+$/.test(`${start} ${end}`) ? Number(BigInt(end) - BigInt(start)) / 1e6 : NaN;
  const name = cells.get("Kernel_Name") ?? transferName(cells.get("Direction") ?? "");
  // Its grids count threads.
  const size = threadsOf([...cells].filter(([heading]) => /^Grid_Size/i.test(heading)).map(([, cell]) => cell));
  return { name, launches: 1, ms, size, registers: numberOf(cells.get("VGPR_Count")) || undefined };
}

function partOfStatistics({ cells }: CsvRecord): Part {
  const ms = numberOf(cells.get("TotalDurationNs")) / 1e6;
  return { name: cells.get("Name") ?? "", launches: numberOf(cells.get("Calls")), ms };
}

/** Reads the kernel statistics of rocprofv3 or rocprof, or rocprofv3's trace. With `--value`, each row is a plain case. */
export function readRocprof(input: Input): Extracted | undefined {
  const has = (names: string[], wanted: string[]): boolean => wanted.every((name) => names.includes(name));
  const isHeader = (names: string[]): boolean => [STATISTICS, TRACE, COPIES].some((wanted) => has(names, wanted));
  const tables = findTables(input, /Name|Direction/, isHeader);
  const [first] = tables;
  // A file of hardware counters has a row for each counter of each launch.
  if (!first || first.header.includes("Counter_Name")) return undefined;
  const isTrace = !has(first.header, STATISTICS);
  const isRow = (cells: Cells): boolean => isNumeric(cells.get(isTrace ? "Start_Timestamp" : "Calls") ?? "");
  const { rows, warnings } = wholeRowsOfAll(tables, input, isRow);

  const isOfCalls = OTHER_FILE.test(input.source) ||
    (rows.length > 0 && rows.every(({ cells }) => OTHER_NAME.test(cells.get("Name") ?? "")));
  if (isOfCalls) {
    warnings.push(`${input.source} times API calls or copies, not kernels. Those are in the file kernel_stats.csv.`);
  }
  if (isOfCalls || input.options.value !== undefined) {
    if (isTrace) throw unknownValue(input, []);
    return { cases: labelKernelCases(numberRepeats(rows.map((row) => caseOfStatistics(row, input)))), warnings };
  }
  requireWhole(warnings, input.source);
  const shares = rows.map(({ cells }) => ({
    time: numberOf(cells.get("TotalDurationNs")),
    percent: numberOf(cells.get("Percentage")),
  }));
  requireAllRows(shares, input.source);
  const tally = new PartTally(input.source);
  for (const row of rows) tally.add(isTrace ? partOfLaunch(row) : partOfStatistics(row), row.line);
  return { cases: tally.cases(), warnings };
}
