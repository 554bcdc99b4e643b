import { inputError } from "../../core/errors.ts";
import { splitLines } from "../../core/text.ts";
import { isNumeric } from "./cases.ts";
import { type Cells, findTables, wholeRows } from "./embedded_csv.ts";
import { cutShortWarning, type Extracted, type Input } from "./reader.ts";
import { findingsOfPlots, isLabelled, type Plot } from "./triton.ts";

const USE_CSV = "Pass save_path to the script's run(), and read the CSV files";

/** Cuts right-aligned columns apart. Headings may hold spaces, so a column ends where a word ends in every line. */
function splitAligned(lines: readonly string[]): string[][] {
  const ends = [...(lines[0] ?? "").matchAll(/\S(?= |$)/g)].map(({ index }) => index + 1)
    .filter((end) => lines.every((line) => line[end - 1] !== " " && (line[end] ?? " ") === " "));
  return lines.map((line) => ends.map((end, i) => line.slice(ends[i - 1] ?? 0, end).trim()));
}

/** The table that pandas printed with its header at `start`. Its rows begin with an index that the header lacks. */
function printedPlot(lines: readonly string[], start: number, input: Input): { plot: Plot; warnings: string[] } {
  const heading = lines[start] ?? "";
  const place = { file: input.source, line: start + 1 };
  if (heading.endsWith("\\")) throw inputError(place, "pandas has wrapped the table", USE_CSV);
  const warnings: string[] = [];
  const rows: string[] = [];
  let isShortened = false;
  for (let i = start + 1; i < lines.length && (i === start + 1 || !lines[i]?.startsWith("0 ")); i++) {
    const line = lines[i] ?? "";
    const index = /^\d+(?= |$)/.exec(line)?.[0];
    if (/^\.{2,} +\.{2,}/.test(line)) isShortened = true;
    else if (index === undefined || (!isShortened && Number(index) !== rows.length)) continue;
    else if (line.length === heading.length) rows.push(" ".repeat(index.length) + line.slice(index.length));
    else if (i === lines.length - 1) warnings.push(cutShortWarning(input.source));
    else if (/^\d+ {2,}\S+ +\S/.test(line)) {
      throw inputError({ ...place, line: i + 1 }, "the row does not line up with its header", USE_CSV);
    }
  }
  const [names = [], ...cells] = splitAligned([heading, ...rows]);
  const isShown = (_: string, column: number): boolean => names[column] !== "...";
  if (isShortened || names.includes("...")) {
    warnings.push(`pandas left part of a table out of ${input.source}. ${USE_CSV}.`);
  }
  const name = /^(\S.*):$/.exec(lines[start - 1] ?? "")?.[1];
  return {
    plot: { name, header: names.filter(isShown), rows: cells.map((row) => row.filter(isShown)), place },
    warnings,
  };
}

/** Reads the tables of `perf_report` with `print_data=True`. */
export function readTritonPrinted(input: Input): Extracted | undefined {
  const lines = splitLines(input.text).map((line) => line.trimEnd());
  const starts = lines.flatMap((line, i) => {
    const firstRow = lines[i + 1] ?? "";
    if (!/^ {2,}\S/.test(line) || !firstRow.startsWith("0 ")) return [];
    const endsInFigure = /\s(-?\d+\.\d+(e[+-]\d+)?|NaN|inf|\\)$/.test(firstRow) || line.endsWith("\\");
    const isTitled = lines[i - 1]?.endsWith(":") || input.options.format !== undefined;
    return isLabelled(line) || (isTitled && endsInFigure) ? [i] : [];
  });
  const found = starts.map((start) => printedPlot(lines, start, input)).filter(({ plot }) => plot.header.length > 1);
  if (found.length === 0) return undefined;
  return findingsOfPlots(found.map(({ plot }) => plot), found.flatMap(({ warnings }) => warnings), input);
}

function csvPlots(input: Input, isLastHeading: (heading: string) => boolean): Extracted | undefined {
  const isHeader = (names: string[]): boolean =>
    names.length > 1 && names.every((name) => name !== "" && !isNumeric(name)) && isLastHeading(names.at(-1) ?? "");
  const found = findTables(input, /[a-z]/i, isHeader).flatMap((table) => {
    const last = table.header.at(-1) ?? "";
    const isRow = (cells: Cells): boolean =>
      [...cells.values()].some(isNumeric) ||
      (cells.get(last) === "" && table.lines.every((line) => line.cells.length > 1));
    const { rows, warnings } = wholeRows(table, input, isRow);
    const figures = rows.map(({ cells }) => cells.get(last) ?? "");
    const hasFigures = isLabelled(last) || figures.some((cell) => /^\d+\.\d/.test(cell));
    if (rows.length === 0 || !hasFigures || !figures.every((cell) => cell === "" || isNumeric(cell))) return [];
    const place = { file: input.source, line: table.line };
    return [{ plot: { header: table.header, rows: rows.map(({ cells }) => [...cells.values()]), place }, warnings }];
  });
  if (found.length === 0) return undefined;
  return findingsOfPlots(found.map(({ plot }) => plot), found.flatMap(({ warnings }) => warnings), input);
}

/** Reads a file that `perf_report` saved. Without labels it is like any CSV, and a program's output is left alone. */
export function readTritonCsv(input: Input): Extracted | undefined {
  const isExpected = input.origin === "file" || input.options.format !== undefined;
  return csvPlots(input, isLabelled) ?? (isExpected ? csvPlots(input, () => true) : undefined);
}
