import type { BuildSettings } from "../build/commits/checkouts.ts";
import { benchmarkSettingsOf, buildSettingsOf, checkForCommits, outFolderOf } from "../cli/flags/benchmark_settings.ts";
import { gateOf } from "../cli/flags/judging.ts";
import { reportsOf } from "../cli/flags/reporting.ts";
import { runSettingsOf } from "../cli/flags/running.ts";
import type { Range, SearchOptions } from "../compare/bisect/types.ts";
import { distinct } from "../core/collections.ts";
import { readSweep } from "../core/sweep/sweep.ts";
import type { BenchmarkSettings } from "../experiment/measure_commands.ts";
import type { ReportPaths } from "../experiment/report_files.ts";
import type { RunSettings } from "../experiment/run_settings.ts";
import { arrangeSides, checkBraces, type CommandSide } from "../run/command/plan.ts";
import type { BisectFlags } from "./flags.ts";

export interface BisectSettings {
  /** The two ends, as the user named them. */
  refs: Range;
  /** The values of `--skip`. */
  skips: readonly string[];
  builds: BuildSettings;
  /** How each commit is run. Its `cwd` is within the commit's folder. */
  side: CommandSide;
  benchmark: BenchmarkSettings;
  run: RunSettings;
  search: SearchOptions;
  out: string;
  reports: ReportPaths;
}

/** Reads and checks the flags, so that a slip shows before the first build. */
export async function bisectSettingsOf(flags: BisectFlags): Promise<BisectSettings> {
  const { good, bad, bench, prepares: prepare, find: direction, firstParent } = flags;
  const { filter, compare } = gateOf(flags);
  const out = outFolderOf(flags);
  const run = runSettingsOf(flags);
  const sweep = await readSweep({ param: [], case: flags.case, where: [] }, ["out"]);
  const builds = buildSettingsOf(flags);
  const cwd = distinct([flags.cwd]);
  checkForCommits(builds, sweep);
  const [side] = arrangeSides({ commands: [bench], env: distinct([flags.env]), cwd, prepare, labels: [] });
  if (!side) throw new RangeError("Cannot arrange the benchmark: expected a side");
  checkBraces([side], sweep);
  const maxRounds = run.rounds.kind === "fixed" ? run.rounds.count : run.rounds.maxRounds;
  const search = { direction, firstParent, compare, maxRounds };
  const benchmark = benchmarkSettingsOf(flags, sweep, filter);
  return {
    refs: { good, bad },
    skips: flags.skip,
    builds,
    side,
    benchmark,
    run,
    search,
    out,
    reports: reportsOf(flags),
  };
}
