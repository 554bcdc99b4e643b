import { keyed } from "../../core/case_keys.ts";
import { groupBy } from "../../core/collections.ts";
import { inputError } from "../../core/errors.ts";
import { parseInteger, sum } from "../../core/numbers.ts";
import type { CaseResult } from "../../core/result_set.ts";
import { caseOf, isNumeric, numberOf, numberRepeats, poolRepeats } from "./cases.ts";
import { type CsvRecord, type CsvTable, findTables, wholeRows } from "./embedded_csv.ts";
import { labelKernels } from "./names.ts";
import { type Extracted, type Input, unknownValue } from "./reader.ts";
import { scaleOf } from "./scales.ts";
import { findTextTables } from "./text_tables.ts";

const NAME = /^(Name|Range|Operation)$/;
const COUNT = /^(Instances|Num Calls|Calls|Count|Operations)$/;
const TIME = /^(Avg|Average|Med|Min|Minimum|Max|Maximum|Total Time|Duration)( ?\((.*)\))?$/;
const CUT_NAME = /(…|\.\.\.)$/;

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

/**
 * The printed table cuts long names short, so kernels may look alike. Their order is that of their times, and cannot
 * match them, so they become one row.
 */
function joinCutNames(rows: readonly CsvRecord[], column: string, countColumn: string, input: Input): CsvRecord[] {
  const groups = groupBy(rows, (row) => CUT_NAME.test(row.cells.get("Name") ?? "") ? row.cells.get("Name") : row);
  return [...groups.values()].map((alike) => {
    const [{ cells, line }] = alike;
    if (alike.length === 1) return alike[0];
    if (!/^(Av|Total)/.test(column)) {
      const cause = "its name is cut short, and so looks like another kernel's";
      throw inputError({ file: input.source, line }, cause, "Give nsys stats --format csv");
    }
    const countOf = (row: CsvRecord): number => numberOf(row.cells.get(countColumn));
    const count = sum(alike.map(countOf));
    const weightOf = (row: CsvRecord): number => column.startsWith("Total") ? 1 : countOf(row) / count;
    const figure = sum(alike.map((row) => numberOf(row.cells.get(column)) * weightOf(row)));
    const decimals = cells.get(column)?.split(".")[1]?.length ?? 0;
    return { line, cells: new Map([...cells, [countColumn, String(count)], [column, figure.toFixed(decimals)]]) };
  });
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
  const cases = (isKernelSummary(table) ? joinCutNames(rows, column, countColumn, input) : rows).map(({ cells }) => {
    const shape = [...cells].filter(([name]) => name.endsWith("XYZ"));
    const name = keyed(cells.get(nameColumn) ?? "", shape.map(([key, cell]) => [key, cell.replace(/\s+/g, " ")]));
    const calls = column === usual ? parseInteger(cells.get(countColumn) ?? "") : undefined;
    return { ...caseOf(name, [cells.get(column)], scale), calls };
  });
  return { cases: isTrace(table) ? poolRepeats(cases) : cases, warnings };
}

/** Reads `nsys stats`, as tables or CSV. Of several reports it takes the summary of the kernels, or else their trace. */
export function readNsys(input: Input): Extracted | undefined {
  const all = [...findTables(input, /Total|Duration/, isHeader), ...findTextTables(input, isHeader)];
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
