import type { CaseRule } from "../core/case_rule.ts";

/** What every kind of argument can say. An argument whose flags have no dash is positional. */
interface Common {
  flags: readonly string[];
  help: string;
  /** `FILE` and `DIR` also mark a path, which in a settings file starts from that file's folder. */
  metavar?: string;
  required?: boolean;
  /** `repeat`: may be given several times. `list`: takes one or more values at once. Both give arrays. */
  many?: "repeat" | "list";
  /** The heading under which `--help` lists it, unless it is one of the command's usual flags. */
  group?: string;
  /** Whether the flags that were typed leave no room for a settings file's value. */
  isOverruled?(typed: Readonly<Record<string, unknown>>): boolean;
}

export type Argument =
  | Common & {
    /** `toggle` also takes `--no-name`, and is undefined when neither is given. */
    type: "switch" | "toggle";
  }
  | Common & {
    type: "text";
    choices?: readonly string[];
    default?: string;
    /** The value when the flag stands alone. */
    bare?: string;
  }
  | Common & {
    type: "integer" | "number";
    choices?: readonly number[];
    /** A word that may stand in place of a number. */
    or?: string;
    default?: number | string;
    min?: number;
    max?: number;
  };

/** Arguments by the name that the program knows them by. */
export type Arguments = Readonly<Record<string, Argument>>;

type One<A> = A extends { choices: readonly (infer Choice)[] } ? Choice
  : A extends { type: "text" } ? string
  : A extends { or: infer Word } ? number | Word
  : A extends { type: "integer" | "number" } ? number
  : boolean;

type Value<A> = A extends { many: string } ? One<A>[]
  : A extends { type: "switch" } | { required: true } | { default: unknown } ? One<A>
  : One<A> | undefined;

/** The parsed values of some arguments. */
export type Values<A extends Arguments> = { -readonly [Name in keyof A]: Value<A[Name]> };

/** What a command learns from the settings files, beside the values of its flags. */
export type FileFacts = {
  /** The names of the arguments that stood on the command line, without the switches that it turned off. */
  typed: ReadonlySet<string>;
  settingsFiles: readonly string[];
  caseRules?: readonly CaseRule[];
};

/** The flags that every script has. They are never abbreviated, so that they spoil no other flag's abbreviation. */
export const COMMON_FLAGS: readonly (readonly [flag: string, value: string, help: string])[] = [
  ["--config", "FILE", "the settings; - is stdin [wavekit.yaml, from here up to the repository's top]"],
  ["--no-config", "", "read no settings file"],
];

/** A script or a subcommand. `run` gives the exit status. */
export interface Command<A extends Arguments = Arguments, Globals = never> {
  description: string;
  /** Whole command lines, shown at the end of `--help`. */
  examples: readonly string[];
  arguments: A;
  /** The few flags of the usual job, by name. `--help` shows them first. */
  usual?: readonly string[];
  /** The arguments that its parent's section of wavekit.yaml sets too, by name. */
  inherits?: readonly string[];
  /** The names of a file in the current folder that holds just its section. The first that is there is read. */
  ownFiles?: readonly string[];
  /** `globals` are the values of the flags before a subcommand. */
  run(values: Values<A> & FileFacts, globals: Globals): number | Promise<number>;
}

/** A script with subcommands. Only the chosen one is loaded. */
export interface CommandGroup {
  description: string;
  examples: readonly string[];
  arguments: Arguments;
  commands: Readonly<Record<string, { summary: string; load(): Promise<Command> }>>;
}

/** A flag with dashes for its underscores, since either spelling is taken. */
export function dashed(flag: string): string {
  return flag.replaceAll("_", "-");
}

/** The flag that says the opposite, as `--no-slurm` does. A short flag has none, and stays as it is. */
export function negated(flag: string): string {
  return flag.replace(/^--/, "--no-");
}

/** Puts flags under a heading of `--help`. Those that have a heading keep it. */
export function inGroup<const A extends Arguments>(group: string, all: A): A {
  return Object.fromEntries(Object.entries(all).map(([name, argument]) => [name, { group, ...argument }])) as A;
}

/** Checks `run`, `usual` and `inherits` against the arguments. */
export function defineCommand<const A extends Arguments, Globals>(
  command: Command<A, Globals> & { [Key in "usual" | "inherits"]?: readonly NoInfer<keyof A>[] },
): Command {
  return command as Command;
}
