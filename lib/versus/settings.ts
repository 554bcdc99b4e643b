import type { BuildSettings } from "../build/commits/checkouts.ts";
import {
  benchmarkSettingsOf,
  buildSettingsOf,
  checkForCommits,
  type ExperimentSettings,
  experimentSettingsOf,
} from "../cli/flags/benchmark_settings.ts";
import { UserError } from "../core/errors.ts";
import { readSweep, type Sweep } from "../core/sweep/sweep.ts";
import type { BenchmarkSettings } from "../experiment/measure_commands.ts";
import type { SideTexts } from "../run/command/plan.ts";
import type { VersusFlags } from "./flags.ts";

/** The commits that are sides. */
export interface CommitSettings extends BuildSettings {
  refs: readonly string[];
  /** A copy of the working tree is the last side. */
  hasWorkingTree: boolean;
}

export interface SideSettings extends SideTexts {
  /** Absent where the user has built the sides. */
  commits?: CommitSettings;
  sweep: Sweep;
  /** The values of `--param` that the others are compared with. */
  baseline?: string;
}

export interface VersusSettings extends ExperimentSettings {
  sides: SideSettings;
  /** One for all sides, or one for each. */
  checks: readonly string[];
  benchmark: BenchmarkSettings;
  bisectFlags?: readonly string[];
}

/** Typed sides would be paired with a file's commits, and the verdict would blame a commit for their difference. */
function checkTypedSides(flags: VersusFlags): void {
  const { refs, typed } = flags;
  if (refs.length === 0 || typed.has("refs")) return;
  const hasSides = (["commands", "envs", "cwds"] as const).some((name) => typed.has(name) && flags[name].length > 1);
  if (!hasSides) return;
  throw new UserError(
    "--commit is set here, so each side that you typed would run in a different commit. " +
      "Add --no-config to compare just those sides, or type --commit too.",
  );
}

function commitSettingsOf(flags: VersusFlags, sweep: Sweep): CommitSettings | undefined {
  const { refs, alone, build, repository, buildDir } = flags;
  checkTypedSides(flags);
  if (alone && refs.length !== 1) throw new UserError("--alone goes with one --commit. Give one, or leave it out.");
  if (refs.length === 0 && build === undefined) {
    if (repository === undefined && buildDir === undefined) return undefined;
    throw new UserError("--repository and --build-dir need --commit or --build.");
  }
  const builds = buildSettingsOf(flags);
  checkForCommits(builds, sweep);
  return { ...builds, refs, hasWorkingTree: refs.length < 2 && !alone };
}

/**
 * The flags by which `bisect` builds and times a commit as a run of `versus` did its last side. They are stored with
 * the results, for the command that `trend` prints.
 */
function bisectFlagsOf(flags: VersusFlags): string[] | undefined {
  if (flags.param.length > 0) return undefined;
  const builds = flags.refs.length > 0 || flags.build !== undefined;
  const values: [flag: string, value: string | undefined][] = [
    // What the user built beforehand, only the user can say how to build.
    ["--build", builds ? flags.build : "CMD"],
    ["--bench", flags.commands.at(-1)],
    ["--repository", builds ? flags.repository : flags.cwds.at(-1)],
    ["--cwd", builds ? flags.cwds.at(-1) : undefined],
    ["--env", flags.envs.at(-1)],
    ["--prepare", flags.prepares.at(-1)],
    ["--metric", flags.metric],
    ["--profile-range", flags.profileRange],
    ["--format", flags.format],
    ["--value", flags.value[0]],
    ["--unit", flags.unit],
    ...flags.case.map((text): [string, string] => ["--case", text]),
  ];
  const words = values.flatMap(([flag, value]) => {
    if (!value) return [];
    return value.startsWith("-") ? `${flag}=${value}` : [flag, value];
  });
  if (flags.profile) return [...words, "--profile"];
  if (flags.higherIsBetter === undefined) return words;
  return [...words, flags.higherIsBetter ? "--higher-is-better" : "--no-higher-is-better"];
}

/** Reads and checks the flags, so that a slip shows before the first build. */
export async function versusSettingsOf(flags: VersusFlags): Promise<VersusSettings> {
  const { commands, envs: env, cwds: cwd, prepares: prepare, labels, baseline } = flags;
  const { filter, ...experiment } = experimentSettingsOf(flags);
  if (commands.length === 0) {
    throw new UserError("Name the benchmark's COMMAND, as in: versus old/bench new/bench. See --help.");
  }
  const sweep = await readSweep(flags, ["out"]);
  return {
    ...experiment,
    sides: { commands, env, cwd, prepare, labels, commits: commitSettingsOf(flags, sweep), sweep, baseline },
    checks: flags.checks,
    benchmark: benchmarkSettingsOf(flags, sweep, filter),
    bisectFlags: bisectFlagsOf(flags),
  };
}
