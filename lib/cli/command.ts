/** What every kind of argument can say. An argument whose flags have no dash is positional. */
interface Common {
  flags: readonly string[];
  help: string;
  metavar?: string;
  required?: boolean;
  /** `repeat`: may be given several times. `list`: takes one or more values at once. Both give arrays. */
  many?: "repeat" | "list";
  /** The heading under which `--help` lists it, unless it is one of the command's usual flags. */
  group?: string;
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

/** A script or a subcommand. `run` gives the exit status. */
export interface Command<A extends Arguments = Arguments, Globals = never> {
  description: string;
  /** Whole command lines, shown at the end of `--help`. */
  examples: readonly string[];
  arguments: A;
  /** The few flags of the usual job, by name. `--help` shows them first. */
  usual?: readonly string[];
  /** `globals` are the values of the flags before a subcommand. */
  run(values: Values<A>, globals: Globals): number | Promise<number>;
}

/** A script with subcommands. Only the chosen one is loaded. */
export interface CommandGroup {
  description: string;
  examples: readonly string[];
  arguments: Arguments;
  commands: Readonly<Record<string, { summary: string; load(): Promise<Command> }>>;
}

/** Puts flags under a heading of `--help`. Those that have a heading keep it. */
export function inGroup<const A extends Arguments>(group: string, all: A): A {
  return Object.fromEntries(Object.entries(all).map(([name, argument]) => [name, { group, ...argument }])) as A;
}

/** Checks `run` and `usual` against the arguments. */
export function defineCommand<const A extends Arguments, Globals>(
  command: Command<A, Globals> & { usual?: readonly NoInfer<keyof A>[] },
): Command {
  return command as Command;
}
