import { inputError } from "../../core/errors.ts";
import type { CaseResult } from "../../core/result_set.ts";
import { quoted } from "../../core/text.ts";
import { caseOf, caseWithout, failed, isNumeric } from "./cases.ts";
import { type Extracted, type Input, unknownValue } from "./reader.ts";
import { MILLISECONDS, scaleOf } from "./scales.ts";
import { wholeLines } from "./whole_lines.ts";

const HEADER = /^Name \(time in (\w+)\) +(.*)/;
const RULE = /^-{10,}\s*$/;
/** How a figure compares with the best of its column. */
const RATIO = /(?<=\d) \((>?[\d.]+|inf)\)/g;
const FIGURES = ["median", "mean", "min", "max", "ops"];

/** Each group is a table, with a unit of its own. */
function casesOfTable(lines: readonly string[], start: number, input: Input): CaseResult[] {
  const [, timeUnit = "", headings = ""] = HEADER.exec(lines[start] ?? "") ?? [];
  const columns = headings.replace(/ \(\S+\)/, "").trim().toLowerCase().split(/\s+/);
  const known = FIGURES.filter((name) => columns.includes(name));
  const value = input.options.value ?? known[0] ?? "median";
  if (!known.includes(value)) throw unknownValue({ ...input, options: { value } }, known);
  const unit = value === "ops" ? /OPS \((\S+)\)/.exec(headings)?.[1] ?? "ops/s" : timeUnit;
  const scale = scaleOf(unit, input.options, { file: input.source, line: start + 1 }, value);
  const end = lines.findIndex((line, i) => i > start + 1 && RULE.test(line));
  return lines.slice(start + 2, end < 0 ? undefined : end).flatMap((line) => {
    const words = line.replace(RATIO, "").trim().split(/\s+/);
    const name = words.slice(0, -columns.length).join(" ");
    const cells = words.slice(-columns.length).map((cell) => cell.replaceAll(",", ""));
    const isRow = name !== "" && cells.every((cell) => cell.split(";").every(isNumeric));
    return isRow ? caseOf(name, [cells[columns.indexOf(value)]], scale) : [];
  });
}

/** `--benchmark-compare` shows saved runs beside this one. */
function ofThisRun(cases: readonly CaseResult[]): readonly CaseResult[] {
  const own = cases.filter(({ name }) => name.endsWith(" (NOW)"));
  return own.length === 0 ? cases : own.map((item) => ({ ...item, name: item.name.slice(0, -" (NOW)".length) }));
}

/** Reads the tables that pytest-benchmark prints, and pytest's list of the tests that failed. */
export function readPytestBenchmarkTable(input: Input): Extracted | undefined {
  const { lines, warnings } = wholeLines(input);
  const timed = ofThisRun(lines.flatMap((line, i) => HEADER.test(line) ? casesOfTable(lines, i, input) : []));
  if (timed.length === 0) return undefined;
  const cases = new Map<string, CaseResult>();
  for (const item of timed) {
    // Rows are sorted by time, so their order cannot tell them apart.
    if (cases.has(item.name)) {
      const place = { file: input.source, line: lines.findLastIndex((line) => line.startsWith(`${item.name} `)) + 1 };
      throw inputError(place, `two tests are called ${quoted(item.name)}`, "Give pytest --benchmark-name=long");
    }
    cases.set(item.name, item);
  }
  for (const line of lines) {
    const [, path = "", detail] = /^FAILED (\S+::.*?)(?: - (.*))?$/.exec(line.trimEnd()) ?? [];
    const name = [path, path.replace(/^[^[]*::/, "")].find((candidate) => cases.has(candidate));
    if (name) cases.set(name, caseWithout(name, failed("error", detail), MILLISECONDS));
  }
  return { cases: [...cases.values()], warnings };
}
