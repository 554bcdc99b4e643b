import { distinct } from "../../core/collections.ts";
import type { CaseResult } from "../../core/result_set.ts";
import { plural } from "../../core/text.ts";
import { caseOf, caseWithout, failed, numberOf, numberRepeats, skipped } from "./cases.ts";
import { nameByVarying, varyingSettings, warnOfLookAlikes } from "./names.ts";
import { type Extracted, type Input, unknownValue } from "./reader.ts";
import { scaleOf } from "./scales.ts";
import { type Run, runsInJson, runsInText } from "./vllm_runs.ts";
import { wholeLines } from "./whole_lines.ts";

function casesOfRun({ figures, settings, failures }: Run, varying: ReadonlySet<string>, input: Input): CaseResult[] {
  const wanted = input.options.value?.toLowerCase();
  const chosen = figures.filter(({ name, field }) => !wanted || wanted === name.toLowerCase() || wanted === field);
  return chosen.map(({ name: stem, value, unit }) => {
    const name = nameByVarying(stem, settings, varying);
    const scale = scaleOf(unit, input.options, { file: input.source }, stem);
    // The figures leave out the requests that failed, and so are of other work.
    if (failures > 0) return caseWithout(name, failed("error", `${plural(failures, "request")} failed`), scale);
    const isBetweenTokens = /TPOT|ITL/.test(stem) && numberOf(value) === 0;
    return isBetweenTokens
      ? caseWithout(name, skipped("no answer had two tokens"), scale)
      : caseOf(name, [value], scale);
  });
}

/** Each figure of each run is a case. */
function readRuns(runs: readonly Run[], input: Input, warnings: readonly string[] = []): Extracted | undefined {
  if (runs.length === 0) return undefined;
  const varying = varyingSettings(runs.map(({ settings }) => settings));
  const cases = runs.flatMap((run) => casesOfRun(run, varying, input));
  if (cases.length === 0 && input.options.value !== undefined) {
    throw unknownValue(input, distinct(runs.flatMap(({ figures }) => figures.map(({ name }) => name))));
  }
  const lookAlikes = warnOfLookAlikes(cases, input.source, "Save each run in a file of its own");
  return { cases: numberRepeats(cases), warnings: [...warnings, ...lookAlikes] };
}

/** Reads what `vllm bench serve`, `latency` and `throughput` print. */
export function readVllmText(input: Input): Extracted | undefined {
  const { lines, warnings } = wholeLines(input);
  return readRuns(runsInText(lines), input, warnings);
}

export function readVllmJson(input: Input): Extracted | undefined {
  return readRuns(runsInJson(input), input);
}
