// How `--help` is laid out: a short usage line, the flags of the usual job, and then the rest by group.
import type { Argument, Command, CommandGroup } from "./command.ts";

/** Where a script's own flags go that are neither usual nor in a group. */
const OTHERS = "other options";

export interface Section {
  /** The first section has the parser's own title. */
  title: string | undefined;
  arguments: [name: string, argument: Argument][];
}

export function isPositional({ flags }: Argument): boolean {
  return !flags[0]?.startsWith("-");
}

/** Every argument once, in the order of `--help`. A command that names no usual flags leads with all its own. */
export function sectionsOf(script: Command | CommandGroup): Section[] {
  const usual = "run" in script ? script.usual : undefined;
  const titleOf = ([name, argument]: [string, Argument]): string | undefined => {
    if (isPositional(argument) || argument.required || usual?.includes(name)) return undefined;
    return argument.group ?? (usual ? OTHERS : undefined);
  };
  const entries = Object.entries(script.arguments);
  const rankOf = (name: string): number => usual?.indexOf(name) ?? -1;
  const first = entries.filter((entry) => titleOf(entry) === undefined).sort(([a], [b]) => rankOf(a) - rankOf(b));
  const titles = new Set(entries.flatMap((entry) => titleOf(entry) ?? []));
  return [
    { title: undefined, arguments: first },
    ...[...titles].map((title) => ({ title, arguments: entries.filter((entry) => titleOf(entry) === title) })),
  ];
}

function formatPositional({ flags: [name = ""], many, required }: Argument): string {
  if (many) return required ? `${name} [${name} ...]` : `[${name} ...]`;
  return required ? name : `[${name}]`;
}

/** What follows the name on the usage line. Of the flags it shows only those that are required. */
export function formatUsage(script: Command | CommandGroup): string {
  const all = Object.values(script.arguments);
  const required = all.filter((argument) => argument.required && !isPositional(argument));
  return [
    ...required.map(({ flags, metavar = "VALUE" }) => `${flags[0]} ${metavar}`),
    "[OPTION ...]",
    ..."run" in script ? all.filter(isPositional).map(formatPositional) : ["COMMAND ..."],
  ].join(" ");
}
