import { formatKeys } from "../../core/case_keys.ts";
import type { Place } from "../../core/errors.ts";
import { parseNumber } from "../../core/numbers.ts";
import type { CaseResult } from "../../core/result_set.ts";
import { printable } from "../../core/text.ts";
import { unitInHeading } from "../../core/unit_table.ts";
import { caseOf, isNumeric, numberRepeats } from "./cases.ts";
import { type Extracted, type Input, unknownValue } from "./reader.ts";
import { checkUnitFlag, knownScale, scaleOf } from "./scales.ts";

/** One table of Triton's `perf_report`: the x columns, then a column for each line of the plot. */
export interface Plot {
  /** Absent in a CSV file. */
  name?: string;
  header: readonly string[];
  rows: readonly (readonly string[])[];
  place: Place;
}

/** What stands in the brackets that end a heading, as in `Triton (GB/s)` or `Triton (Time (ms))`. */
function labelOf(heading: string): string | undefined {
  return / \(((?:[^()]|\([^()]*\))*)\)$/.exec(heading)?.[1];
}

/** The unit in a label such as `GB/s`, `Time (ms)` or `Throughput in TFLOPS`. */
function unitOfLabel(label: string): string | undefined {
  const inBrackets = /[([]([^()[\]]+)[)\]]$/.exec(label)?.[1];
  const lastWord = /\s(\S{2,})$/.exec(label)?.[1];
  return [inBrackets, lastWord, label].find((text) => text !== undefined && knownScale(text));
}

/** The unit in a line's name, as in `fused(TFLOPS)` or `fused_ms`. A line may be called `ops`, or `torch_s`. */
function unitInName(name: string): string | undefined {
  const unit = unitInHeading(name);
  return unit !== undefined && (/[)\]]$/.test(name) || /^([num]s|[gt]flops|\w+\/s|.bps)$/i.test(unit))
    ? unit
    : undefined;
}

/** Whether a heading ends as newer versions end that of a line: with a unit in brackets, or with empty brackets. */
export function isLabelled(heading: string): boolean {
  const label = labelOf(heading);
  return label !== undefined && (label === "" || unitOfLabel(label) !== undefined);
}

/** The number of x columns, where the headings show it. Every line has the plot's label, and no x column has. */
function shownXCount(header: readonly string[]): number | undefined {
  const labels = header.map(labelOf);
  const last = labels.at(-1);
  const firstAlike = labels.indexOf(last);
  if (isLabelled(header.at(-1) ?? "")) {
    return Math.max(header.findIndex((heading, i) => i > 0 && isLabelled(heading)), 1);
  }
  return last !== undefined && firstAlike > 0 && firstAlike < header.length - 1 ? firstAlike : undefined;
}

/** Without labels, the x columns are the first one and those after it that hold only words and whole numbers. */
function likelyXCount({ header, rows }: Plot): number {
  const isFigure = (cell = ""): boolean => cell === "" || (isNumeric(cell) && !Number.isInteger(Number(cell)));
  const first = header.findIndex((_, column) => column > 0 && rows.some((row) => isFigure(row[column])));
  return first < 0 ? header.length - 1 : first;
}

/** A line's name, without the unit. */
function lineOf(heading: string): string {
  return isLabelled(heading) ? heading.slice(0, -` (${labelOf(heading)})`.length) : heading;
}

function isWanted(heading: string, { options: { value } }: Input): boolean {
  if (value === undefined) return true;
  return [value, ...value.split(",")].some((name) => [heading, lineOf(heading)].includes(name.trim()));
}

function xOf(xNames: readonly string[], row: readonly string[]): (readonly [string, string])[] {
  // pandas prints 1024 as 1024.0 or 1024.000000.
  return xNames.map((name, i) => [name, String(parseNumber(row[i] ?? "") ?? row[i])] as const);
}

/** What a cell would be called if its table were taken for Triton's, as commit 091b9df took `name,Time (ms)`. */
export function nameAsTriton(header: readonly string[], row: readonly string[], column: number): string | undefined {
  const xCount = isLabelled(header.at(-1) ?? "") ? shownXCount(header) : undefined;
  if (xCount === undefined || column < xCount) return undefined;
  return `${formatKeys(xOf(header.slice(0, xCount), row))} ${lineOf(header[column] ?? "")}`.trim();
}

function readPlot(plot: Plot, input: Input): { cases: CaseResult[]; warnings: string[] } {
  const { header, rows, place } = plot;
  const shown = shownXCount(header);
  const firstNamed = input.options.value === undefined ? -1 : header.findIndex((heading) => isWanted(heading, input));
  const xCount = shown ?? Math.min(likelyXCount(plot), firstNamed > 0 ? firstNamed : Infinity);
  const xNames = header.slice(0, xCount);
  const lines = header.map((heading, column) => ({ heading, column }))
    .filter(({ heading, column }) => column >= xCount && isWanted(heading, input))
    .map(({ heading, column }) => {
      const label = labelOf(heading) ?? "";
      const hasLabel = shown !== undefined || xCount === header.length - 1;
      // The plot's label is that of all its lines, so a unit in a line's own name comes first.
      const unit = unitInName(lineOf(heading)) ?? unitOfLabel(label) ?? (hasLabel ? label : "");
      const scale = scaleOf(unit, input.options, place, heading);
      checkUnitFlag(heading, unit, input.options, place);
      return { name: lineOf(heading), column, scale };
    });
  const cases = rows.flatMap((row) => {
    const x = xOf(xNames, row);
    const title = plot.name ?? "";
    return lines.map(({ name: line, column, scale }) => {
      const name = `${title} ${formatKeys(x)} ${line}`.trim();
      return caseOf({ name, stem: `${title} ${line}`.trim(), keys: Object.fromEntries(x) }, [row[column]], scale);
    });
  });
  if (shown !== undefined || header.length === 2 || input.options.value !== undefined) return { cases, warnings: [] };
  const warning =
    `${input.source} does not show which columns are figures, so all but ${printable(xNames.join(", "))} ` +
    "were taken. To choose, list them after --value, with commas.";
  return { cases, warnings: [warning] };
}

/** Each cell of a line is a case, named by its plot, its x values and its line. */
export function findingsOfPlots(plots: readonly Plot[], warnings: readonly string[], input: Input): Extracted {
  const read = plots.map((plot) => readPlot(plot, input));
  const cases = read.flatMap((plot) => plot.cases);
  if (cases.length === 0 && input.options.value !== undefined) {
    throw unknownValue(input, plots.flatMap(({ header }) => header.slice(shownXCount(header) ?? 1).map(lineOf)));
  }
  return { cases: numberRepeats(cases), warnings: [...warnings, ...read.flatMap((plot) => plot.warnings)] };
}
