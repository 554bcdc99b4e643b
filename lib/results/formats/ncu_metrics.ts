// The layouts in which Nsight Compute prints the metrics of each launch.
import { splitLines } from "../../core/text.ts";
import { type Cells, type CsvTable, findTables, spelledAs, wholeRows } from "./embedded_csv.ts";
import type { Input } from "./reader.ts";
import { findTextTables } from "./text_tables.ts";

export interface Launch {
  kernel: string;
  /** As `(64, 1, 1)`. Old versions print neither. */
  grid: string;
  block: string;
  device: string;
  /** How many launches the metrics are the average of. */
  count: number;
}

export interface Metric {
  launch: Launch;
  section: string;
  name: string;
  unit: string;
  value: string;
  line: number;
}

interface Found {
  metrics: Metric[];
  warnings: string[];
}

const HEADINGS = [
  "ID",
  "Kernel Name",
  "Grid Size",
  "Block Size",
  "Device",
  "Section Name",
  "Metric Name",
  "Metric Unit",
  "Metric Value",
  "Average",
];
const LAUNCH_LINE = /^ {2}(\S.*) (\(\d+, \d+, \d+\))x(\(\d+, \d+, \d+\)), .*\bDevice (\d+)/;

/** `--print-summary` has the average of a kernel's launches in place of each. */
function isValue(heading: string): boolean {
  return heading === "Metric Value" || heading === "Average";
}

/** Such as `gpu__time_duration.sum`. */
function isMetric(heading: string): boolean {
  return heading.includes("__");
}

function launchOf(cells: Cells): Launch {
  const [kernel = "", grid = "", block = "", device = ""] = ["Kernel Name", "Grid Size", "Block Size", "Device"]
    .map((heading) => cells.get(heading));
  return { kernel, grid, block, device, count: Number(cells.get("Invocations") ?? 1) };
}

/** A row for each metric. The columns of the rules come after its value, and only a rule's row has them all. */
function inDetails(table: CsvTable, input: Input, context?: Pick<Metric, "launch" | "section">): Found {
  const { header } = table;
  const column = header.findIndex(isValue);
  const filled = (cells: string[]): string[] =>
    cells.length > column ? cells.concat(header.slice(cells.length).map(() => "")) : cells;
  const lines = table.lines.map((row) => ({ ...row, cells: filled(row.cells) }));
  const { rows, warnings } = wholeRows({ ...table, lines }, input, (cells) => !!cells.get("Metric Name"));
  const metrics = rows.map(({ cells, line }) => ({
    ...context ?? { launch: launchOf(cells), section: cells.get("Section Name") ?? "" },
    name: cells.get("Metric Name") ?? "",
    unit: cells.get("Metric Unit") ?? "",
    value: cells.get(header[column] ?? "") ?? "",
    line,
  }));
  return { metrics, warnings };
}

/** `--page raw` has a column for each metric, and their units in the first row. */
function inRawPage(table: CsvTable, input: Input): Found {
  const units = table.lines.find(({ cells }) => cells[0] === "")?.cells ?? [];
  const columns = table.header.flatMap((name, i) => isMetric(name) ? { name, unit: units[i] ?? "" } : []);
  const { rows, warnings } = wholeRows(table, input, (cells) => /^\d+$/.test(cells.get("ID") ?? ""));
  const metrics = rows.flatMap(({ cells, line }) => {
    const launch = launchOf(cells);
    return columns.map(({ name, unit }) => ({ launch, section: "", name, unit, value: cells.get(name) ?? "", line }));
  });
  return { metrics, warnings };
}

/** Without `--csv`, each section of each launch is a table under their titles. */
function inText(input: Input): Found[] {
  const tables = findTextTables(input, (names) => names.includes("Metric Name") && names.some(isValue));
  const byLine = new Map(tables.map((table) => [table.line, table]));
  let launch: Launch | undefined;
  let section = "";
  return splitLines(input.text).flatMap((text, i) => {
    const [, kernel, grid = "", block = "", device = ""] = LAUNCH_LINE.exec(text) ?? [];
    if (kernel) launch = { kernel, grid, block, device, count: Number(/\bInvocations (\d+)/.exec(text)?.[1] ?? 1) };
    section = /^\s*Section: (.*)/.exec(text)?.[1]?.trim() ?? section;
    const table = byLine.get(i + 1);
    return table && launch ? inDetails(table, input, { launch, section }) : [];
  });
}

export function findMetrics(input: Input): Found | undefined {
  const isHeader = (names: string[]): boolean =>
    names.includes("Kernel Name") && (names.includes("Metric Name") ? names.some(isValue) : names.some(isMetric));
  const inCsv = findTables(input, /Kernel Name/i, isHeader, spelledAs(HEADINGS))
    .map((table) => table.header.includes("Metric Name") ? inDetails(table, input) : inRawPage(table, input));
  const found = inCsv.length > 0 ? inCsv : inText(input);
  if (found.length === 0) return undefined;
  return { metrics: found.flatMap(({ metrics }) => metrics), warnings: found.flatMap(({ warnings }) => warnings) };
}
