import argparse, { type ArgumentOptions, type ArgumentParser, type HelpFormatterOptions } from "npm:argparse@3.0.5";
import { distinct } from "../core/collections.ts";
import { UserError } from "../core/errors.ts";
import { quoted } from "../core/text.ts";
import { versionLine } from "../core/version.ts";
import { typable } from "../system/invocation.ts";
import { printText } from "../system/terminal.ts";
import { type Argument, type Arguments, type Command, type CommandGroup, dashed, negated } from "./command.ts";
import { formatHelp, isPositional } from "./help.ts";
import { type Level, runLevels, type Section } from "./levels.ts";
import { describeNumber, type NumberArgument, readNumber } from "./number_values.ts";
import { type FileChoice, takeFileChoice } from "./settings/find.ts";
import type { SettingsFiles } from "./settings/open.ts";

/** Thrown once `--help` or `--version` has been answered. */
export class Answered extends Error {}

/** A mistake in the command line. */
export class UsageError extends UserError {}

// With a width and no colour, argparse reads no environment variable.
class Formatter extends argparse.HelpFormatter {
  constructor(options: HelpFormatterOptions) {
    super({ ...options, width: 100, color: false });
  }
}

function numberReader(argument: NumberArgument): (text: string) => number | string {
  return (text) => {
    const value = readNumber(argument, text);
    if (value !== undefined) return value;
    throw new argparse.ArgumentTypeError(`expected ${describeNumber(argument)}, not ${quoted(text)}`);
  };
}

function optionsFor(argument: Argument): ArgumentOptions {
  if (argument.type === "switch") return { action: "store_true" };
  if (argument.type === "toggle") return { action: argparse.BooleanOptionalAction };
  const options: ArgumentOptions = {};
  if ("choices" in argument) options.choices = argument.choices;
  if (argument.type === "integer" || argument.type === "number") options.type = numberReader(argument);
  if (isPositional(argument)) {
    const nargs = argument.many ? (argument.required ? "+" : "*") : argument.required ? undefined : "?";
    return { ...options, nargs, metavar: argument.flags[0] };
  }
  // Every value is kept, so that none that is given twice is dropped in silence.
  options.action = argument.many === "list" ? "extend" : "append";
  if (argument.many === "list") options.nargs = "+";
  if ("bare" in argument) Object.assign(options, { nargs: "?", const: argument.bare });
  return { ...options, required: argument.required, metavar: argument.metavar };
}

function makeParser(name: string, script: Command | CommandGroup, stored: Section): ArgumentParser {
  // Given a usage, argparse does not spend time on making one.
  const parser = new argparse.ArgumentParser({ prog: name, usage: name, formatter_class: Formatter, color: false });
  parser.error = (message) => {
    throw new UsageError(`${message}. See \`${typable(name)} --help\`.`);
  };
  parser.print_help = () => printText(formatHelp(name, script));
  parser.exit = () => {
    throw new Answered();
  };
  parser.add_argument("--version", { action: "store_true", dest: "version" });
  for (const [dest, declared] of Object.entries(script.arguments)) {
    const argument = stored.has(dest) ? { ...declared, required: false } : declared;
    const [first = dest, ...others] = argument.flags;
    if (isPositional(argument)) parser.add_argument(dest, optionsFor(argument));
    else parser.add_argument(first, ...others, { ...optionsFor(argument), dest });
  }
  return parser;
}

/** Lets `--cmd-list` stand for `--cmd_list`, and the reverse, among the first `end` words. */
function respell(argv: readonly string[], all: Arguments, end: number): string[] {
  const known = new Map(Object.values(all).flatMap(({ flags }) => flags.map((flag) => [dashed(flag), flag])));
  const spell = (flag: string): string => known.get(dashed(flag)) ?? flag;
  return argv.map((word, i) => i < end ? word.replace(/^--[^=]+/, spell) : word);
}

/** How many words stand before the first of `stops`. */
function countBefore(argv: readonly string[], stops: readonly string[]): number {
  const index = argv.findIndex((word) => stops.includes(word));
  return index < 0 ? argv.length : index;
}

/** The value of a flag that takes one. */
function onlyValue(parser: ArgumentParser, { flags }: Argument, given: unknown): unknown {
  if (!Array.isArray(given)) return given;
  const [first, second] = distinct(given);
  if (second === undefined) return first;
  return parser.error(
    `${flags.at(-1)} is given twice, as ${quoted(`${first}`)} and ${quoted(`${second}`)}. Give it once`,
  );
}

function checkToggle(parser: ArgumentParser, { flags }: Argument, argv: readonly string[]): void {
  const words = argv.slice(0, countBefore(argv, ["--"]));
  const flag = flags.find((name) => words.includes(name) && words.includes(negated(name)));
  if (flag) parser.error(`${flag} and ${negated(flag)} are both given. Give one`);
}

/** The values that stand on the command line, and no others. */
function parseTyped(
  parser: ArgumentParser,
  all: Arguments,
  argv: string[],
  intermixed: boolean,
): Record<string, unknown> {
  const values: Record<string, unknown> = {
    ...(intermixed ? parser.parse_intermixed_args(argv) : parser.parse_args(argv)),
  };
  for (const [name, argument] of Object.entries(all)) {
    if (argument.type === "toggle") checkToggle(parser, argument, argv);
    const value = (argument.many ? values[name] : onlyValue(parser, argument, values[name])) ?? [];
    const isAbsent = (Array.isArray(value) && value.length === 0) || (argument.type === "switch" && !value);
    if (isAbsent) delete values[name];
    else values[name] = value;
  }
  delete values.version;
  return values;
}

/** Takes out each `--no-NAME` that undoes a switch of the settings file. The parser would let it spoil abbreviations. */
function takeUndone(
  words: string[],
  all: Arguments,
  stored: Section,
): { undone: Record<string, false>; rest: string[] } {
  const switches = Object.entries(all).filter(([name, { type }]) => type === "switch" && stored.has(name));
  const names = new Map(switches.flatMap(([name, { flags }]) => flags.map((flag) => [dashed(negated(flag)), name])));
  const end = countBefore(words, ["--"]);
  const found = words.map((word, i) => i < end && word.startsWith("--no") ? names.get(dashed(word)) : undefined);
  return {
    undone: Object.fromEntries(distinct(found).map((name) => [name, false])),
    rest: words.filter((_, i) => found[i] === undefined),
  };
}

/** The arguments of a script, and then those of its subcommand. */
async function parseLevels(
  name: string,
  script: Command | CommandGroup,
  argv: readonly string[],
  file: SettingsFiles | undefined,
): Promise<Level[]> {
  const names = "run" in script ? [] : Object.keys(script.commands);
  const words = respell(argv, script.arguments, countBefore(argv, ["--", ...names]));
  if (words.slice(0, countBefore(words, ["--"])).includes("--version")) {
    printText(versionLine(name.replace(/ .*/, "")));
    throw new Answered();
  }
  const stored: Section = file?.sectionOf(name, script) ?? new Map();
  const parser = makeParser(name, script, stored);
  const { undone, rest: left } = takeUndone(words, script.arguments, stored);
  const own = (intermixed: boolean): Record<string, unknown> => ({
    ...undone,
    ...parseTyped(parser, script.arguments, left, intermixed),
  });
  if ("run" in script) return [{ script, stored, typed: own(true) }];
  parser.add_argument("command", { nargs: argparse.PARSER, choices: names, metavar: "COMMAND" });
  const { command, ...typed } = own(false);
  const [chosen = "", ...rest] = command as string[];
  const inner = await parseLevels(`${name} ${chosen}`, await script.commands[chosen]!.load(), rest, file);
  return [{ script, stored, typed }, ...inner];
}

/** A command that is ready to run. */
export type Invocation = () => number | Promise<number>;

/**
 * Parses a command line as Python's argparse does, since the originals' users rely on its abbreviations. What it leaves
 * open comes from the files that `openSettings` gives.
 */
export async function parseCommandLine(
  name: string,
  script: Command | CommandGroup,
  argv: readonly string[],
  openSettings?: (choice: FileChoice) => Promise<SettingsFiles | undefined>,
): Promise<Invocation> {
  const { choice, words } = takeFileChoice(argv, "run" in script && script.ownFiles !== undefined);
  const onlyAsks = words.slice(0, countBefore(words, ["--"])).some((word) => /^(-h|--help|--version)$/.test(word));
  const files = onlyAsks ? undefined : await openSettings?.(choice);
  const levels = await parseLevels(name, script, words, files);
  return () => files ? files.run(levels) : runLevels(levels);
}
