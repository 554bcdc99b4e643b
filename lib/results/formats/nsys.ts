import { keyed } from "../../core/case_keys.ts";
import { groupBy } from "../../core/collections.ts";
import { inputError } from "../../core/errors.ts";
import { labelKernelCases } from "../../core/kernel_names/labels.ts";
import { parseInteger, sum } from "../../core/numbers.ts";
import type { CaseResult } from "../../core/result_set.ts";
import { conversion } from "../../core/unit_table.ts";
import { transferName } from "../profile/names.ts";
import { PartTally, requireAllRows, requireWhole, threadsOf } from "../profile/tally.ts";
import { caseOf, isNumeric, numberOf, numberRepeats, poolRepeats } from "./cases.ts";
import { type Cells, type CsvRecord, type CsvTable, findTables, wholeRows } from "./embedded_csv.ts";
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

  const isRow = (cells: Cells): boolean => isNumeric(cells.get(countColumn || column) ?? "");
  const { rows, warnings } = wholeRows(table, input, isRow);
  const cases = (isKernelSummary(table) ? joinCutNames(rows, column, countColumn, input) : rows).map(({ cells }) => {
    const shape = [...cells].filter(([name]) => name.endsWith("XYZ"));
    const name = keyed(cells.get(nameColumn) ?? "", shape.map(([key, cell]) => [key, cell.replace(/\s+/g, " ")]));
    const calls = column === usual ? parseInteger(cells.get(countColumn) ?? "") : undefined;
    return { ...caseOf(name, [cells.get(column)], scale), calls };
  });
  return { cases: isTrace(table) ? poolRepeats(cases) : cases, warnings };
}

function isCopySummary({ header }: CsvTable): boolean {
  return header.includes("Operation") && header.some((name) => name.startsWith("Total Time"));
}

/** The threads of a row's launches, or the bytes of its copy. Only the trace and the summary by grid have them. */
function sizeOf({ cells }: CsvRecord): number | undefined {
  const extents = [...cells].filter(([name]) => /^(Grd|Blk)[XYZ]$|XYZ$/.test(name));
  const [heading = "", bytes] = [...cells].find(([name]) => name.startsWith("Bytes")) ?? [];
  const factor = conversion(/\((.*)\)/.exec(heading)?.[1] ?? "B", "B") ?? NaN;
  // nsys rounds a small copy to 0.000 MB.
  return threadsOf(extents.flatMap(([, cell]) => cell.match(/\d+/g) ?? [])) ?? Math.max(1, numberOf(bytes) * factor);
}

function readProfile(tables: readonly CsvTable[], input: Input): Extracted {
  const tally = new PartTally(input.source);
  const warnings = tables.flatMap((table) => {
    const { header, line } = table;
    const column = header.find((name) => /^(Total Time|Duration)/.test(name)) ?? "";
    const { factor } = scaleOf(TIME.exec(column)?.[3] ?? "", input.options, { file: input.source, line }, column);
    const nameColumn = header.findLast((name) => NAME.test(name)) ?? "";
    const countColumn = header.find((name) => COUNT.test(name));
    const { rows, warnings } = wholeRows(table, input, (cells) => isNumeric(cells.get(countColumn ?? column) ?? ""));
    requireWhole(warnings, input.source);
    const share = header.find((name) => name.includes("%")) ?? "";
    const shareOf = ({ cells }: CsvRecord): number => numberOf(cells.get(share));
    requireAllRows(rows.map((row) => ({ time: numberOf(row.cells.get(column)), percent: shareOf(row) })), input.source);
    for (const row of rows) {
      const { cells } = row;
      const name = cells.get(nameColumn) ?? "";
      tally.add({
        name: /^\[CUDA mem/.test(name) ? transferName(name) : name,
        launches: countColumn ? numberOf(cells.get(countColumn)) : 1,
        ms: numberOf(cells.get(column)) * factor,
        size: sizeOf(row),
        registers: numberOf(cells.get("Reg/Trd")) || undefined,
      }, row.line);
    }
    return warnings;
  });
  return { cases: tally.cases(), warnings };
}

/**
 * Reads `nsys stats`, as tables or CSV. Of several reports it takes the summaries of the kernels and the copies, or else
 * their trace. With `--value`, each row is a plain case.
 */
export function readNsys(input: Input): Extracted | undefined {
  const all = [...findTables(input, /Total|Duration/, isHeader), ...findTextTables(input, isHeader)];
  const timed = all.filter(({ header }) => header.some((name) => /^(Total Time|Duration)/.test(name)));
  if (timed.length === 0) return undefined;
  const traces = timed.filter((table) => isTrace(table) && table.header.includes("GrdX"));
  const ofKernels = [timed.filter(isKernelSummary), traces].find(({ length }) => length > 0);
  if (ofKernels && input.options.value === undefined) {
    // Several summaries in one output, such as by name and by grid, are of the same launches.
    const alike = ofKernels.filter(({ header }) => String(header) === String(ofKernels[0]?.header));
    return readProfile([...alike, ...ofKernels === traces ? [] : timed.filter(isCopySummary)], input);
  }
  const found = (ofKernels ?? timed).map((table) => casesOfTable(table, input));
  const warnings = found.flatMap((item) => item.warnings);
  if (!ofKernels) {
    const advice = "Ask nsys stats for --report cuda_gpu_kern_sum";
    warnings.push(`${input.source} times API calls, ranges or copies, not kernels alone. ${advice}.`);
  }
  return { cases: labelKernelCases(numberRepeats(found.flatMap(({ cases }) => cases))), warnings };
}
