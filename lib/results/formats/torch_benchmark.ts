import { inputError } from "../../core/errors.ts";
import { caseOf, numberRepeats } from "./cases.ts";
import { nameByVarying, type Settings, varyingSettings, warnOfLookAlikes } from "./names.ts";
import { cutShortWarning, type Extracted, type Input, unknownValue } from "./reader.ts";
import { scaleOf } from "./scales.ts";
import { wholeLines } from "./whole_lines.ts";

interface Timing {
  stem: string;
  settings: Settings;
  number: string;
  /** A table gives it only at its end. */
  unit?: string;
  line: number;
}

const TITLE = /^\s*\[-* (.*) -*\]\s*$/;
const THREADS = /^\s*(\d+) threads: ?-*\s*$/;
const UNIT = /^\s*Times are in \w+ \((\w+)\)/;
const MEASUREMENT = /<torch\.utils\.benchmark\.\S*Measurement object at/;
const MEDIAN = /^ +(?:Median: )?([\d.]+) ([num]?s)\s*$/;
const RUNS = /^ +\d+ measurements?, \d+ runs.* (\d+) threads?\s*$/;

/** Only `trim_significant_figures` prints whole numbers, and their last zeros are then no digits. */
function significant(number: string): string {
  return number.replace(/^(\d*[1-9])(0+)$/, (_, digits, zeros) => `${digits}e${zeros.length}`);
}

/** A table of `Compare`, from its title on. Each cell is a case, and an empty one was not measured. */
function inTable(lines: readonly string[], start: number): Timing[] {
  const label = TITLE.exec(lines[0] ?? "")?.[1]?.trim();
  const columns = lines[1]?.split(" | ").slice(1).map((heading) => heading.trim()) ?? [];
  if (columns.length === 0 || !THREADS.test(lines[2] ?? "")) return [];
  const end = lines.findIndex((line) => UNIT.test(line));
  const unit = UNIT.exec(lines[end] ?? "")?.[1];
  let threads = "";
  let env: string | undefined;
  return lines.slice(2, end < 0 ? undefined : end).flatMap((text, i) => {
    threads = THREADS.exec(text)?.[1] ?? threads;
    const cells = text.split("|");
    if (cells.length <= columns.length) return [];
    // Only the first row of an environment names it, in the margin.
    const [, named = env, row = ""] = /^(?: {2}\((.*?)\) {2})?(.*)/.exec(cells.slice(0, -columns.length).join("|")) ??
      [];
    env = named;
    const settings = new Map(Object.entries(env === undefined ? { threads } : { threads, env }));
    return cells.slice(-columns.length).flatMap((cell, column) => {
      const number = significant(cell.replace(/\(!.*/, "").trim());
      const stem = `${label ? `${label}: ` : ""}${row.trim()} ${columns[column]}`.trim();
      return number === "" ? [] : { stem, settings, number, unit, line: start + i + 3 };
    });
  });
}

/** A printed `Measurement`: its title, description and set-up, its time, and how it was run. */
function inMeasurement(lines: readonly string[], start: number): Timing[] {
  const end = lines.findIndex((line) => RUNS.test(line));
  const at = lines.slice(0, Math.max(end, 0)).findLastIndex((line) => MEDIAN.test(line));
  const [, number, unit] = MEDIAN.exec(lines[at] ?? "") ?? [];
  if (number === undefined) return [];
  const stem = lines.slice(1, at).join("\n").replace(/^setup:[^]*/m, "").replace(/\s+/g, " ").trim();
  const threads = RUNS.exec(lines[end] ?? "")?.[1] ?? "";
  return [{ stem, settings: new Map([["threads", threads]]), number, unit, line: start + at + 1 }];
}

function findTimings(lines: readonly string[]): Timing[] {
  const starts = lines.flatMap((line, i) => TITLE.test(line) || MEASUREMENT.test(line) ? [i] : []);
  const blocks = starts.map((start, i) => ({ start, own: lines.slice(start, starts[i + 1]) }));
  const inTables = blocks.flatMap(({ own, start }) => TITLE.test(own[0] ?? "") ? inTable(own, start) : []);
  const alone = blocks.flatMap(({ own, start }) => TITLE.test(own[0] ?? "") ? [] : inMeasurement(own, start));
  // Scripts often print each measurement as it comes, and a table of them all at the end.
  const tabled = new Set(inTables.map(({ stem }) => stem));
  return [...alone.filter(({ stem }) => !tabled.has(stem)), ...inTables];
}

/** Reads the tables and the measurements that `torch.utils.benchmark` prints. */
export function readTorchBenchmark(input: Input): Extracted | undefined {
  const { lines, warnings } = wholeLines(input);
  const timings = findTimings(lines);
  if (timings.length === 0) return undefined;
  if ((input.options.value ?? "median") !== "median") throw unknownValue(input, []);
  const varying = varyingSettings(timings.map(({ settings }) => settings));
  const cases = timings.flatMap(({ stem, settings, number, unit = input.options.unit, line }) => {
    const place = { file: input.source, line };
    if (unit) {
      return caseOf(nameByVarying(stem, settings, varying), [number], scaleOf(unit, input.options, place, stem));
    }
    if (input.origin === "file") {
      throw inputError(place, 'the table lacks its last line, "Times are in…"', "Name the unit with --unit");
    }
    warnings.push(cutShortWarning(input.source));
    return [];
  });
  warnings.push(...warnOfLookAlikes(cases, input.source, "Give each Timer a sub_label"));
  return { cases: numberRepeats(cases), warnings };
}
