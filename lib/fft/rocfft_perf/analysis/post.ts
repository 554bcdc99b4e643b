import { withoutGate } from "../../../experiment/judge_pairs.ts";
import { publish } from "../../../experiment/publish.ts";
import { print } from "../../../system/terminal.ts";
import type { Confidence } from "../../results/post_tables.ts";
import { readRunTokens } from "../run_directory.ts";
import { judgeRuns, noteUnjudgedCases, type RunsOptions } from "./judging.ts";
import { writeSpeedups, writeSummaries } from "./post_files.ts";

export interface PostOptions extends RunsOptions {
  /** The folder for the speedups. */
  output: string;
  confidence: Confidence;
  verbose: boolean;
}

function printPaths({ output, runs }: PostOptions): void {
  print(`docdir: ${output}`);
  print(`outdirs: ['${runs.join("', '")}']`);
  for (const run of runs) print(`reading ${run}`);
}

/** Writes the summaries of each run, and the speedups between runs. */
export async function postRuns(options: PostOptions): Promise<void> {
  const { runs, output, confidence, compare } = options;
  if (options.verbose) printPaths(options);
  const sets = runs.map((run) => readRunTokens(run));
  for (const set of sets) writeSummaries(set, { measure: compare.measure, confidence });
  const findings = judgeRuns(sets, options);
  const { comparisons } = findings.results;
  if (comparisons.length > 0) writeSpeedups(findings.groups, output);
  noteUnjudgedCases(comparisons);
  await publish({ ...withoutGate(findings), text: () => "" });
}
