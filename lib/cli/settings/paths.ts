// A path in a settings file starts from that file's folder, and one that is typed from the current folder.
import { isAbsolute, join, relative } from "node:path";
import { statOf } from "../../system/files.ts";
import type { Argument } from "../command.ts";
import { isPositional } from "../help.ts";
import { type Level, standing } from "../levels.ts";

const PATHS = ["FILE", "DIR"];
/** These begin with a path, or else with a name that is looked up elsewhere. */
const PERHAPS_PATHS = ["PATH", "PROGRAM", "BENCH", "LIB", "SUITE", "REPO", "FILE:NAME"];

/** A value that was meant from one folder, as it must be given in another. */
function moved(value: unknown, argument: Argument, from: string, to: string): unknown {
  if (Array.isArray(value)) return value.map((item) => moved(item, argument, from, to));
  if (typeof value !== "string" || from === to || value === "" || value === "-" || isAbsolute(value)) return value;
  const { metavar = "" } = argument;
  if (PATHS.includes(metavar)) return join(relative(to, from), value);
  const [start = ""] = value.split(/[ :]/);
  const isPath = PERHAPS_PATHS.includes(metavar) && start !== "" && statOf(join(from, start));
  return isPath ? `${relative(to, from)}/${value}` : value;
}

/** Whether an argument says what to run or to read. Paths in a command cannot be rewritten, so we change folder. */
function namesWork(argument: Argument): boolean {
  return isPositional(argument) ? argument.many !== undefined : argument.flags.includes("--bench");
}

/** The folder of the settings file that names the work, if one does. A script with a file of its own builds there. */
export function workFolderOf(level: Level): string | undefined {
  const settings = standing(level);
  if ("ownFiles" in level.script) {
    const stored = [...level.stored.values()];
    return stored.every(({ folder }) => folder !== undefined) ? stored[0]?.folder : undefined;
  }
  return settings.find(([, argument]) => namesWork(argument))?.[2].folder;
}

/** The level with its paths as they must be given in the folder `to`. The command line was typed in `here`. */
export function withPathsFor({ script, typed, stored }: Level, here: string, to: string): Level {
  const movedTyped = { ...typed };
  const movedStored = new Map(stored);
  for (const [name, argument] of Object.entries(script.arguments)) {
    if (name in typed) movedTyped[name] = moved(typed[name], argument, here, to);
    const setting = stored.get(name);
    if (!setting) continue;
    movedStored.set(name, { ...setting, value: moved(setting.value, argument, setting.folder ?? here, to) });
  }
  return { script, typed: movedTyped, stored: movedStored };
}
