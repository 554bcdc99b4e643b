import { formatKeys } from "../../core/case_keys.ts";
import { distinct, groupBy } from "../../core/collections.ts";
import { caseOf, numberOf, skipped } from "./cases.ts";
import { type Cells, type CsvRecord, type CsvTable, findTables, spelledAs, wholeRows } from "./embedded_csv.ts";
import { casesOfRows, type StateRow, UNIT_IN_HEADING } from "./nvbench_rows.ts";
import { type Extracted, formatFacts, type Input } from "./reader.ts";
import { scaleOf } from "./scales.ts";

/** With those that have a unit, the columns that are never axes. */
const USUAL =
  /^(Benchmark|Device|Device Name|Skipped|Samples|Batch|Noise|BWUtil|HBWPeak|\w+Eff|L\dHitRate)( \(\d+\))?$/;
const HEADINGS = [
  "Benchmark",
  "Device",
  "Device Name",
  "Skipped",
  "Samples",
  "Noise",
  "BWUtil",
  "CPU Time (sec)",
  "GPU Time (sec)",
];
const POWER = " (pow2)";
const LONG_FRACTION = /\.\d{6}/;

/** nvbench quotes nothing, so a type such as `pair<int, int>` falls into several cells. */
function withWholeTypes(table: CsvTable): CsvTable {
  const isOpen = (text: string): boolean => text.split(/[<({[]/).length > text.split(/[>)}\]]/).length;
  function rejoined(cells: readonly string[]): string[] {
    const whole: string[] = [];
    for (const cell of cells) whole.push(isOpen(whole.at(-1) ?? "") ? `${whole.pop()}, ${cell}` : cell);
    // The row seemed too wide, and so has lost its last empty cells.
    return whole.concat(table.header.slice(whole.length).map(() => ""));
  }
  const lines = table.lines.map((row) => row.cells.some(isOpen) ? { ...row, cells: rejoined(row.cells) } : row);
  return { ...table, lines };
}

function filledColumns(rows: readonly CsvRecord[]): string[] {
  return [...rows[0]?.cells.keys() ?? []].filter((heading) => rows.some(({ cells }) => cells.get(heading)));
}

function isUsual(heading: string): boolean {
  return USUAL.test(heading) || UNIT_IN_HEADING.test(heading);
}

/** Each benchmark adds the columns that it needs at the end: first its axes, and then its summaries. */
function findSummaries(benchmarks: readonly (readonly CsvRecord[])[]): Set<string> {
  const seen = new Set(["Benchmark", "Device", "Device Name"]);
  const summaries = new Set<string>();
  for (const rows of benchmarks) {
    const added = filledColumns(rows).filter((heading) => !seen.has(heading));
    for (const heading of added) seen.add(heading);
    const start = added.findIndex(isUsual);
    for (const heading of start < 0 ? [] : added.slice(start)) summaries.add(heading);
  }
  return summaries;
}

/** Nothing marks where a later benchmark's axes end. A column in doubt is an axis only where the rows need one more. */
function axesOf(rows: readonly CsvRecord[], summaries: ReadonlySet<string>): string[] {
  const headings = filledColumns(rows).filter((heading) => !heading.endsWith(POWER));
  const axes: string[] = [];
  for (const [column, heading] of headings.entries()) {
    if (isUsual(heading)) continue;
    const states = distinct(rows.map(({ cells }) => `${["Device", ...axes].map((axis) => cells.get(axis))}`));
    const isNeeded = states.length < rows.length;
    const looksMeasured = rows.some(({ cells }) => LONG_FRACTION.test(cells.get(heading) ?? ""));
    const isAxis = summaries.has(heading) ? isNeeded && !looksMeasured : isNeeded || !looksMeasured;
    if (isAxis || column < headings.indexOf("Skipped")) axes.push(heading);
  }
  return axes;
}

function stateOf({ cells, line }: CsvRecord, axes: readonly string[]): StateRow {
  const valueOf = (axis: string): string => {
    const cell = cells.get(axis + POWER) || cells.get(axis) || "";
    // Elsewhere a state's name keeps five digits of a float.
    return /^-?\d+\.\d+(e-?\d+)?$/.test(cell) ? String(Number(numberOf(cell).toPrecision(5))) : cell;
  };
  const name = formatKeys(["Device", ...axes].map((axis) => [axis, valueOf(axis)]));
  const failure = /^yes$/i.test(cells.get("Skipped") ?? "") ? skipped("nvbench skipped it, or it threw") : undefined;
  return { benchmark: cells.get("Benchmark") ?? "", name, cells, line, failure };
}

/** Reads nvbench's `--csv`. */
export function readNvbenchCsv(input: Input): Extracted | undefined {
  const isHeader = (names: string[]): boolean => names.includes("Benchmark") && names.includes("Skipped");
  const tables = findTables(input, /Skipped/i, isHeader, spelledAs(HEADINGS));
  if (tables.length === 0) return undefined;
  const isRow = (cells: Cells): boolean => /^(yes|no)$/i.test(cells.get("Skipped") ?? "");
  const found = tables.map((table) => wholeRows(withWholeTypes(table), input, isRow));
  const states = found.flatMap(({ rows }) => {
    const benchmarks = [...groupBy(rows, ({ cells }) => cells.get("Benchmark")).values()];
    const summaries = findSummaries(benchmarks);
    return benchmarks.flatMap((own) => {
      const axes = axesOf(own, summaries);
      return own.map((row) => stateOf(row, axes));
    });
  });
  const cases = casesOfRows(states, input, (name, { cells, line }, heading) => {
    const scale = scaleOf(
      UNIT_IN_HEADING.exec(heading)?.[1] ?? "",
      input.options,
      { file: input.source, line },
      heading,
    );
    // Its numbers have all their digits.
    return caseOf(name, [numberOf(cells.get(heading)) || cells.get(heading)], scale);
  });
  return {
    cases,
    specs: formatFacts({
      device: distinct(states.map(({ cells }) => cells.get("Device Name") || undefined)).join(", "),
    }),
    warnings: found.flatMap(({ warnings }) => warnings),
  };
}
