import type { CaseResult, Failure } from "../../core/result_set.ts";
import { caseOf, caseWithout, failed, numberRepeats } from "./cases.ts";
import { warnOfLookAlikes } from "./names.ts";
import { type Extracted, type Input, unknownValue } from "./reader.ts";
import { knownScale, MILLISECONDS } from "./scales.ts";
import { wholeLines } from "./whole_lines.ts";

/** What stands under the title of a test case, or of a section within one. */
interface Section {
  /** The names of the test case and its sections, each with a slash after it. */
  path: string;
  lines: string[];
}

const RULE = /^-{40,}\s*$/;
const DOTS = /^\.{40,}\s*$/;
const HEADER = /^benchmark name +samples +iterations/;
const TIME = String.raw`([\d.e+-]+) ([num]?s|m)`;
/** Samples, iterations, and the estimated time of the run, which is the mean with `--benchmark-no-analysis`. */
const COUNTS = new RegExp(String.raw`(?:^| )\d+ +\d+ +${TIME}`);
const MEANS = new RegExp(String.raw`^ +${TIME} +${TIME} +${TIME}\s*$`);
/** The three columns of figures take this much of a rule's width. */
const FIGURES_WIDTH = 42;

/** A title stands between two rules, above the place in the source and a row of dots. */
function findSections(lines: readonly string[]): Section[] {
  const sections: Section[] = [{ path: "", lines: [] }];
  for (const line of lines) {
    const above = sections.at(-1)?.lines ?? [];
    if (!DOTS.test(line)) {
      above.push(line);
      continue;
    }
    const [start, end] = above.flatMap((text, i) => RULE.test(text) ? [i] : []).slice(-2);
    const title = start === undefined || end === undefined ? [] : above.splice(start).slice(1, end - start);
    // Sections are indented by two. Any other line goes on with the one before it.
    const names = title.join("\n").split(/\n {2}(?=\S)/).map((name) => name.replace(/\s+/g, " ").trim());
    sections.push({ path: names.filter(Boolean).map((name) => `${name}/`).join(""), lines: [] });
  }
  return sections;
}

/** A name wraps at blanks, and a word that fills the column is broken with a hyphen. */
function joinName(parts: readonly string[], width: number): string {
  const isBroken = (part: string): boolean => part.length === width - 2 && part.endsWith("-");
  return parts.map((part) => isBroken(part) ? part.slice(0, -1) : `${part} `).join("").trim();
}

function caseOfTime(name: string, [, number, unit = ""]: RegExpExecArray): CaseResult {
  return caseOf(name, [number], knownScale(unit === "m" ? "min" : unit) ?? MILLISECONDS);
}

/** What a benchmark prints may stand after its name, and after its counts. */
function casesOfTable(path: string, lines: readonly string[]): CaseResult[] {
  const ruleAt = lines.findIndex((line) => RULE.test(line));
  const width = (lines[ruleAt]?.trim().length ?? 0) - FIGURES_WIDTH;
  const hasAnalysis = ruleAt > 1;
  // Catch2 pads the first lines of a name, which tells them from other text, unless an editor has trimmed them.
  const isPadded = lines.some((line) => /\d [a-z]+ $/.test(line));
  const cases: CaseResult[] = [];
  let parts: string[] = [];
  let awaited: "name" | "counts" | "mean" = "name";
  for (const line of lines.slice(ruleAt + 1)) {
    const isName: boolean = awaited === "name" && /^\S/.test(line) && line.slice(width - 2, width).trim() === "" &&
      (line.length >= width || !isPadded);
    if (isName) parts.push(line.slice(0, width).trim());
    else if (awaited === "name" && line.trim() === "") parts = [];
    if (parts.length === 0) continue;
    const rest: string = isName ? line.slice(width) : line;
    const name = path + joinName(parts, width);
    const error = /Benchmark failed \((.*)/.exec(rest)?.[1]?.replace(/\)\s*$/, "");
    const counts = COUNTS.exec(rest);
    const mean = hasAnalysis ? awaited === "mean" && MEANS.exec(line) : counts;
    if (error !== undefined) cases.push(caseWithout(name, failed("error", error), MILLISECONDS));
    else if (mean) cases.push(caseOfTime(name, mean));
    else {
      if (counts) awaited = "mean";
      else if (isName && rest.trim() !== "") awaited = "counts";
      continue;
    }
    parts = [];
    awaited = "name";
  }
  return cases;
}

/** A failed assertion closes the table, and the next benchmark opens another. */
function casesOfSection({ path, lines }: Section): CaseResult[] {
  const starts = lines.flatMap((line, i) => HEADER.test(line) ? [i] : []);
  return starts.flatMap((start, i) => casesOfTable(path, lines.slice(start, starts[i + 1])));
}

function failureOf({ lines }: Section): Failure | undefined {
  const at = lines.findIndex((line) => /(^|: )FAILED:\s*$/.test(line));
  return at < 0 ? undefined : failed("error", `an assertion failed: ${lines[at + 1]?.trim() ?? ""}`);
}

/** Reads the console reporter of Catch2 2 and 3. An assertion that fails takes the benchmarks of its section with it. */
export function readCatch2(input: Input): Extracted | undefined {
  const { lines, warnings } = wholeLines(input);
  if (!lines.some((line) => HEADER.test(line))) return undefined;
  if ((input.options.value ?? "mean") !== "mean") throw unknownValue(input, []);
  const sections = findSections(lines);
  const broken = sections.map((section) => ({ path: section.path, failure: failureOf(section) }))
    .filter(({ failure }) => failure);
  const cases = sections.flatMap((section) => {
    const failure = broken.find(({ path }) => section.path.startsWith(path))?.failure;
    return casesOfSection(section).map((item) =>
      failure && item.failures.length === 0 ? caseWithout(item.name, failure, MILLISECONDS) : item
    );
  });
  warnings.push(...warnOfLookAlikes(cases, input.source, "Put what varies into the benchmark's name"));
  return { cases: numberRepeats(cases), warnings };
}
