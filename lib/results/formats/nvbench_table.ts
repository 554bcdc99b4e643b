import { type CaseName, formatKeys } from "../../core/case_keys.ts";
import { distinct } from "../../core/collections.ts";
import { inputError } from "../../core/errors.ts";
import type { CaseResult } from "../../core/result_set.ts";
import { splitLines } from "../../core/text.ts";
import { caseOf, failed, skipped } from "./cases.ts";
import { type CsvTable, wholeRows } from "./embedded_csv.ts";
import { casesOfRows, type StateRow } from "./nvbench_rows.ts";
import { type Extracted, formatFacts, type Input } from "./reader.ts";
import { scaleOf } from "./scales.ts";
import { findTextTables } from "./text_tables.ts";

const RUN = /^Run: +(?:\[\d+\/\d+\] )?(.*?) \[(.*)\]\s*$/;
const DEVICE_TITLE = /^### \[(\d+)\] (.*)/;
/** A summary that a benchmark adds may stand among the axes. */
const SUMMARY_CELL = /^[\d.]+( [KMGTP]?i?B(\/s)?| [num]?s|%|[KMGTP])$/;

/** The states that the log names. The tables leave out those that were skipped or threw. */
function statesInLog(lines: readonly string[]): StateRow[] {
  const states: StateRow[] = [];
  for (const [i, text] of lines.entries()) {
    const [, benchmark, name = ""] = RUN.exec(text) ?? [];
    if (benchmark) states.push({ benchmark, name, cells: new Map(), line: i + 1 });
    const [, outcome, reason] = /^(Skip|Fail): +(.*)/.exec(text) ?? [];
    const last = states.at(-1);
    if (last && outcome) last.failure = outcome === "Fail" ? failed("error", reason) : skipped(reason);
  }
  return states;
}

/** The log tells axes from summaries. Without it, an axis is what stands before `Samples` and has no unit. */
function axesOf({ header, lines }: CsvTable, logged: StateRow | undefined): string[] {
  const isSummary = (column: number): boolean => lines.some(({ cells }) => SUMMARY_CELL.test(cells[column] ?? ""));
  const isAxis = (heading: string, column: number): boolean =>
    logged ? ` ${logged.name}`.includes(` ${heading}=`) : !isSummary(column);
  return distinct(header.slice(0, header.indexOf("Samples")).filter(isAxis));
}

function caseOfCell(name: CaseName, { cells, line }: StateRow, heading: string, input: Input): CaseResult {
  const [, number = cells.get(heading), shown = ""] = /^([\d.]+(?:e[+-]?\d+)?) ?(.*)$/.exec(cells.get(heading) ?? "") ??
    [];
  // A rate of elements shows only its prefix.
  const unit = heading === "Elem/s" ? `${shown}elem/s` : shown;
  return caseOf(name, [number], scaleOf(unit, input.options, { file: input.source, line }, heading));
}

/** Reads the Markdown that nvbench prints: a log, and then a table for each benchmark and GPU. */
export function readNvbenchTable(input: Input): Extracted | undefined {
  const lines = splitLines(input.text);
  const logged = statesInLog(lines);
  const tables = findTextTables(
    input,
    (names) => names.includes("Samples") && names.some((name) => /[CG]PU/.test(name)),
  );
  if (tables.length === 0 && !/^# Benchmark Results/m.test(input.text)) {
    const place = { file: input.source, line: lines.length };
    if (logged.length > 0) throw inputError(place, "nvbench's log ends before its tables", "Run it again");
  }
  if (tables.length === 0 && logged.length === 0) return undefined;
  const warnings: string[] = [];
  const rows = tables.flatMap((table) => {
    const titleAt = lines.findLastIndex((line, i) => i < table.line && line.startsWith("## "));
    const benchmark = lines[titleAt]?.slice("## ".length).trim() ?? "";
    const deviceTitle = lines.slice(titleAt + 1, table.line).findLast((line) => DEVICE_TITLE.test(line));
    const device = DEVICE_TITLE.exec(deviceTitle ?? "")?.[1] ?? "";
    const axes = axesOf(table, logged.find((state) => state.benchmark === benchmark));
    const found = wholeRows(table, input, (cells) => /^\d+x$/.test(cells.get("Samples") ?? ""));
    warnings.push(...found.warnings);
    return found.rows.map(({ cells, line }) => {
      const values = axes.map((axis) => [axis, cells.get(axis)?.replace(/^(2\^\d+) = \d+$/, "$1") ?? ""] as const);
      return { benchmark, name: formatKeys([["Device", device], ...values]), cells, line };
    });
  });
  const states = [...rows, ...logged.filter(({ failure }) => failure)];
  if (states.length < logged.length) warnings.push(`${input.source} has no row for some states that its log names.`);
  return {
    cases: casesOfRows(states, input, (name, row, heading) => caseOfCell(name, row, heading, input)),
    specs: formatFacts({ device: distinct(lines.map((line) => DEVICE_TITLE.exec(line)?.[2]?.trim())).join(", ") }),
    warnings,
  };
}
