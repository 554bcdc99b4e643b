// From what was typed, what a settings file holds and the defaults, to the values that a command runs with.
import type { Place } from "../core/errors.ts";
import type { Argument, Command, CommandGroup, FileFacts } from "./command.ts";

/** One value of a settings file. */
export interface Setting {
  value: unknown;
  place: Place;
  /** Where its paths start from. Absent where that is the current folder. */
  folder?: string;
}

/** By the names of the arguments. */
export type Section = ReadonlyMap<string, Setting>;

/** A script's own arguments, or its subcommand's. */
export interface Level {
  script: Command | CommandGroup;
  typed: Readonly<Record<string, unknown>>;
  stored: Section;
}

/** A flag that stands alone, such as a bare `--bench`, leaves its value to the file. */
function isBare(argument: Argument, value: unknown): boolean {
  return "bare" in argument && [value].flat().every((item) => item === argument.bare);
}

/** The file's settings that no flag beats. */
export function standing({ script, typed, stored }: Level): [name: string, argument: Argument, setting: Setting][] {
  return Object.entries(script.arguments).flatMap(([name, argument]) => {
    const setting = stored.get(name);
    const isBeaten = name in typed ? !isBare(argument, typed[name]) : argument.isOverruled?.(typed);
    return setting && !isBeaten ? [[name, argument, setting]] : [];
  });
}

function defaultOf(argument: Argument): unknown {
  if (argument.many) return [];
  if (argument.type === "switch") return false;
  return "default" in argument ? argument.default : undefined;
}

function valuesOf(level: Level): Record<string, unknown> {
  return {
    ...Object.fromEntries(Object.entries(level.script.arguments).map(([name, one]) => [name, defaultOf(one)])),
    ...level.typed,
    ...Object.fromEntries(standing(level).map(([name, , { value }]) => [name, value])),
  };
}

/** Runs the last level's command, to which the one before gives its globals. */
export function runLevels(
  levels: readonly Level[],
  facts: Omit<FileFacts, "typed"> = { settingsFiles: [] },
): number | Promise<number> {
  const [own, outer] = levels.toReversed();
  if (!own || !("run" in own.script)) throw new RangeError("Cannot run a command line that ends in no command");
  const isUndone = (name: string): boolean => own.script.arguments[name]?.type === "switch" && !own.typed[name];
  const typed = new Set(Object.keys(own.typed).filter((name) => !isUndone(name)));
  const values = { ...valuesOf(own), ...facts, typed };
  return own.script.run(values as never, (outer ? valuesOf(outer) : {}) as never);
}
