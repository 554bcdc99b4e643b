import type { SweepText } from "../core/sweep/sweep.ts";
import type { FigureFlags } from "../run/command/job.ts";
import type { RefFlags } from "./commit_sides.ts";

/**
 * The flags by which `bisect` builds and times a commit as a run of `versus` did its last side. They are stored with
 * the results, for the command that `trend` prints.
 */
export function bisectFlagsOf(flags: RefFlags & FigureFlags & SweepText): string[] | undefined {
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
    ["--format", flags.format],
    ["--value", flags.value],
    ["--unit", flags.unit],
    ...flags.case.map((text): [string, string] => ["--case", text]),
  ];
  const words = values.flatMap(([flag, value]) => {
    if (!value) return [];
    return value.startsWith("-") ? `${flag}=${value}` : [flag, value];
  });
  if (flags.higherIsBetter === undefined) return words;
  return [...words, flags.higherIsBetter ? "--higher-is-better" : "--no-higher-is-better"];
}
