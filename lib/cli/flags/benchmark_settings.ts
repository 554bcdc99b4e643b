// Reads the flags of benchmarking.ts. It stands apart from them so that `--help` loads none of this.
import type { BuildSettings } from "../../build/commits/checkouts.ts";
import { parseSteps } from "../../core/command_text.ts";
import { UserError } from "../../core/errors.ts";
import { placeholdersIn } from "../../core/sweep/placeholders.ts";
import { namesOf, type Sweep } from "../../core/sweep/sweep.ts";
import type { Gate } from "../../experiment/judge_pairs.ts";
import type { BenchmarkSettings } from "../../experiment/measure_commands.ts";
import type { ReportPaths } from "../../experiment/report_files.ts";
import type { RunSettings } from "../../experiment/run_settings.ts";
import { AUTO_ROUNDS_ADVICE } from "../../report/pairs/advice.ts";
import { figureSourceOf } from "../../run/command/job.ts";
import type { Values } from "../command.ts";
import type { BENCHMARK_ARGUMENTS, BUILD_ARGUMENTS } from "./benchmarking.ts";
import { gateOf, type VERDICT_ARGUMENTS } from "./judging.ts";
import { readOptionsOf } from "./reading.ts";
import { reportsOf } from "./reporting.ts";
import { type RunFlags, runSettingsOf } from "./running.ts";

export function benchmarkSettingsOf(
  flags: Values<typeof BENCHMARK_ARGUMENTS>,
  { cases }: Sweep,
  filter: RegExp | undefined,
): BenchmarkSettings {
  const { metric, profile, profileRange } = flags;
  const figures = figureSourceOf({ ...readOptionsOf(flags), metric, profile, profileRange });
  return { cases, figures, filter: filter?.source, warmup: flags.warmup };
}

export function buildSettingsOf({ build, repository, buildDir }: Values<typeof BUILD_ARGUMENTS>): BuildSettings {
  if (buildDir === "") throw new UserError("--build-dir is empty. Name a folder.");
  return { build, commands: build === undefined ? [] : parseSteps(build, "build"), repository, buildDir };
}

/** Refuses what cannot work where each commit is built once, and run in a folder of its own. */
export function checkForCommits({ build = "" }: BuildSettings, sweep: Sweep): void {
  const name = placeholdersIn(build).find((name) => namesOf(sweep).includes(name));
  if (name !== undefined) {
    throw new UserError(
      `--build holds {${name}}, but each commit is built once. To build for each value, use kernel_swap.`,
    );
  }
}

export function outFolderOf({ out }: { out: string }): string {
  if (out === "") throw new UserError("-o is empty. Name a folder.");
  return out;
}

/** What every script needs that times sides into one folder and judges them. */
export interface ExperimentSettings {
  run: RunSettings;
  out: string;
  /** Without the filter, which chooses what is measured. */
  gate: Gate;
  reports: ReportPaths;
}

export function experimentSettingsOf(
  flags: RunFlags & Values<typeof VERDICT_ARGUMENTS> & { out: string },
): ExperimentSettings & Pick<Gate, "filter"> {
  const { filter, compare, failOn } = gateOf(flags);
  const gate = { compare: { ...compare, moreRounds: AUTO_ROUNDS_ADVICE }, failOn };
  return { filter, gate, out: outFolderOf(flags), run: runSettingsOf(flags), reports: reportsOf(flags) };
}
