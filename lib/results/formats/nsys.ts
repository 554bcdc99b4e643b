import { keyed } from "../../core/case_keys.ts";
import { parseInteger } from "../../core/numbers.ts";
import type { CaseResult } from "../../core/result_set.ts";
import { caseOf, isNumeric, numberRepeats, poolRepeats } from "./cases.ts";
import { type CsvTable, findTables, wholeRows } from "./embedded_csv.ts";
import { labelKernels } from "./names.ts";
import { type Extracted, type Input, unknownValue } from "./reader.ts";
import { scaleOf } from "./scales.ts";

const NAME = /^(Name|Range|Operation)$/;
const COUNT = /^(Instances|Num Calls|Calls|Count|Operations)$/;
const TIME = /^(Avg|Average|Med|Min|Minimum|Max|Maximum|Total Time|Duration)( ?\((.*)\))?$/;

function isHeader(names: string[]): boolean {
  const has = (pattern: RegExp): boolean => names.some((name) => pattern.test(name));
  return has(NAME) && ((has(/^Total/) && has(COUNT)) || (has(/^Start \(/) && has(/^Duration \(/)));
}

function isTrace({ header }: CsvTable): boolean {
  return header.some((name) => name.startsWith("Duration"));
}

function isKernelSummary({ header }: CsvTable): boolean {
  return header.includes("Instances") && header.includes("Name");
}

function casesOfTable(table: CsvTable, input: Input): { cases: CaseResult[]; warnings: string[] } {
  const { header, line } = table;
  const { value } = input.options;
  const times = header.filter((name) => TIME.test(name));
  const usual = times.find((name) => /^(Av|Duration)/.test(name));
  const column = value === undefined ? usual : times.find((name) => name === value || TIME.exec(name)?.[1] === value);
  if (column === undefined) throw unknownValue({ ...input, options: { value: value ?? "Avg" } }, times);
  // Old versions give the unit only with the total.
  const unit = [column, ...times].map((name) => TIME.exec(name)?.[3]).find(Boolean) ?? "";
  const scale = scaleOf(unit, input.options, { file: input.source, line }, column);
  const nameColumn = header.findLast((name) => NAME.test(name)) ?? "";
  const countColumn = header.find((name) => COUNT.test(name)) ?? "";

  const isRow = (cells: ReadonlyMap<string, string>): boolean => isNumeric(cells.get(countColumn || column) ?? "");
  const { rows, warnings } = wholeRows(table, input, isRow);
  const cases = rows.map(({ cells }) => {
    const shape = [...cells].filter(([name]) => name.endsWith("XYZ"));
    const name = keyed(cells.get(nameColumn) ?? "", shape.map(([key, cell]) => [key, cell.replace(/\s+/g, " ")]));
    const calls = column === usual ? parseInteger(cells.get(countColumn) ?? "") : undefined;
    return { ...caseOf(name, [cells.get(column)], scale), calls };
  });
  return { cases: isTrace(table) ? poolRepeats(cases) : cases, warnings };
}

/** Reads `nsys stats --format csv`. Of several reports it takes the summary of the kernels, or else their trace. */
export function readNsys(input: Input): Extracted | undefined {
  const all = findTables(input, /Total|Duration/, isHeader);
  const timed = all.filter(({ header }) => header.some((name) => /^(Total Time|Duration)/.test(name)));
  if (timed.length === 0) return undefined;
  const traces = timed.filter((table) => isTrace(table) && table.header.includes("GrdX"));
  const ofKernels = [timed.filter(isKernelSummary), traces].find(({ length }) => length > 0);
  const found = (ofKernels ?? timed).map((table) => casesOfTable(table, input));
  const warnings = found.flatMap((item) => item.warnings);
  if (!ofKernels) {
    const advice = "Ask nsys stats for --report cuda_gpu_kern_sum";
    warnings.push(`${input.source} times API calls, ranges or copies, not kernels alone. ${advice}.`);
  }
  return { cases: labelKernels(numberRepeats(found.flatMap(({ cases }) => cases))), warnings };
}
