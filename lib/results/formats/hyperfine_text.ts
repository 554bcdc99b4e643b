import type { CaseResult } from "../../core/result_set.ts";
import { caseOf, caseWithout, failed, numberOf, numberRepeats } from "./cases.ts";
import { TOO_QUICK } from "./hyperfine.ts";
import { type Extracted, type Input, unknownValue } from "./reader.ts";
import { knownScale, MILLISECONDS } from "./scales.ts";
import { wholeLines } from "./whole_lines.ts";

const TITLE = /^Benchmark #?\d+: (.*)/;
const MEAN = /^ +Time \((?:mean|abs) [^)]*\): +([\d.]+) (\S+)/;
/** These are on stderr, so only a log of both streams shows them. */
const FAILURE = /Ignoring non-zero exit code|Command terminated with non-zero exit code[^.]*/;

function caseOfBlock([title = "", ...lines]: readonly string[]): CaseResult[] {
  const name = TITLE.exec(title)?.[1]?.trim() ?? "";
  const failure = FAILURE.exec(lines.join("\n"))?.[0];
  if (failure) return [caseWithout(name, failed("exit", failure), MILLISECONDS)];
  const [, number, unit = ""] = lines.map((line) => MEAN.exec(line)).find(Boolean) ?? [];
  const scale = knownScale(unit);
  if (!scale) return [];
  return [numberOf(number) === 0 ? caseWithout(name, TOO_QUICK, scale) : caseOf(name, [number], scale)];
}

/** Reads what hyperfine prints. That has only the mean of a command's runs, which counts as one process. */
export function readHyperfineText(input: Input): Extracted | undefined {
  const { lines, warnings } = wholeLines(input);
  const starts = lines.flatMap((line, i) => TITLE.test(line) ? [i] : []);
  const cases = starts.flatMap((start, i) => caseOfBlock(lines.slice(start, starts[i + 1])));
  if (cases.length === 0) return undefined;
  if ((input.options.value ?? "mean") !== "mean") throw unknownValue(input, []);
  return { cases: numberRepeats(cases), warnings };
}
