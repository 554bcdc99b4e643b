// `--help`: a short usage line, the flags of the usual job, and then the rest by group. It does without the parser,
// which takes longer to load than all else that `--help` needs.
import { joinLines } from "../core/text.ts";
import { dispatchedScript, typable } from "../system/invocation.ts";
import { terminalWidth } from "../system/terminal.ts";
import { type Argument, type Command, type CommandGroup, COMMON_FLAGS, negated } from "./command.ts";

/** Where a script's own flags go that are neither usual nor in a group. */
const OTHERS = "other options";
const FIRST = "options";
/** Where the explanations begin. */
const COLUMN = 24;

export interface Section {
  title: string;
  arguments: [name: string, argument: Argument][];
}

export function isPositional({ flags }: Argument): boolean {
  return !flags[0]?.startsWith("-");
}

/** Every argument once, in the order of `--help`. A command that names no usual flags leads with all its own. */
export function sectionsOf(script: Command | CommandGroup): Section[] {
  const usual = "run" in script ? script.usual : undefined;
  const titleOf = ([name, argument]: [string, Argument]): string => {
    if (isPositional(argument) || argument.required || usual?.includes(name)) return FIRST;
    return argument.group ?? (usual ? OTHERS : FIRST);
  };
  const entries = Object.entries(script.arguments);
  const rankOf = (name: string): number => usual?.indexOf(name) ?? -1;
  const first = entries.filter((entry) => titleOf(entry) === FIRST).sort(([a], [b]) => rankOf(a) - rankOf(b));
  const titles = new Set(entries.map(titleOf).filter((title) => title !== FIRST));
  return [
    { title: FIRST, arguments: first },
    ...[...titles].map((title) => ({ title, arguments: entries.filter((entry) => titleOf(entry) === title) })),
  ];
}

function formatPositional({ flags: [name = ""], many, required }: Argument): string {
  if (many) return required ? `${name} [${name} ...]` : `[${name} ...]`;
  return required ? name : `[${name}]`;
}

/** What follows the name on the usage line. Of the flags it shows only those that are required. */
function formatUsage(script: Command | CommandGroup): string {
  const all = Object.values(script.arguments);
  const required = all.filter((argument) => argument.required && !isPositional(argument));
  return [
    ...required.map(({ flags, metavar = "VALUE" }) => `${flags[0]} ${metavar}`),
    "[OPTION ...]",
    ..."run" in script ? all.filter(isPositional).map(formatPositional) : ["COMMAND ..."],
  ].join(" ");
}

/** A flag with its value, as in `-o, --out DIR`. */
function formatFlag(argument: Argument): string {
  const { flags, type, metavar, many } = argument;
  const names = flags.join(", ");
  if (isPositional(argument) || type === "switch") return names;
  if (type === "toggle") return `${names}, ${flags.map(negated).join(", ")}`;
  const value = metavar ?? ("choices" in argument ? `{${argument.choices?.join()}}` : "VALUE");
  if ("bare" in argument) return `${names} [${value}]`;
  return many === "list" ? `${names} ${value} [${value} ...]` : `${names} ${value}`;
}

function wrap(text: string, width: number): string[] {
  const lines: string[] = [];
  for (const word of text.split(" ")) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + 1 + word.length <= width) lines[lines.length - 1] = `${last} ${word}`;
    else lines.push(word);
  }
  return lines;
}

/** A term and its explanation, which starts on the next line if the term is too long. */
function entryLines(term: string, explanation: string): string[] {
  const width = Math.max(20, Math.min(terminalWidth(), 120) - 2 - COLUMN);
  const [first = "", ...rest] = wrap(explanation, width).map((line) => " ".repeat(COLUMN) + line);
  const lead = `  ${term}`;
  return lead.length + 2 <= COLUMN ? [lead + first.slice(lead.length), ...rest] : [lead, first, ...rest];
}

function argumentLines([, argument]: [string, Argument]): string[] {
  const fallback = "default" in argument ? argument.default : undefined;
  return entryLines(formatFlag(argument), fallback === undefined ? argument.help : `${argument.help} [${fallback}]`);
}

/** The whole of `--help`. `name` is a script's, with its subcommand if it has one. */
export function formatHelp(name: string, script: Command | CommandGroup): string {
  const sections = sectionsOf(script);
  const positionals = Object.entries(script.arguments).filter(([, argument]) => isPositional(argument));
  const commands = "run" in script ? [] : Object.entries(script.commands);
  const always = [
    ...COMMON_FLAGS.flatMap(([flag, value, help]) => entryLines(`${flag} ${value}`.trim(), help)),
    ...entryLines("-h, --help", "show this help"),
    ...entryLines("--version", "show the version"),
  ];
  const blocks: [title: string, lines: string[]][] = [
    ["arguments", positionals.flatMap(argumentLines)],
    ["commands", commands.flatMap(([command, { summary }]) => entryLines(command, summary))],
    ...sections.map(({ title, arguments: own }): [string, string[]] => {
      const lines = own.filter(([, argument]) => !isPositional(argument)).flatMap(argumentLines);
      return [title, title === FIRST ? [...lines, ...always] : lines];
    }),
    ["examples", script.examples.map((line) => `  ${typable(line)}`)],
  ];
  return joinLines([
    `usage: ${dispatchedScript() ? "wavekit " : ""}${name} ${formatUsage(script)}`,
    "",
    script.description,
    ...blocks.flatMap(([title, lines]) => lines.length > 0 ? ["", `${title}:`, ...lines] : []),
  ]);
}
