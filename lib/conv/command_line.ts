import { UserError } from "../core/errors.ts";
import { quoted } from "../core/text.ts";
import { readVariables, splitWords } from "../core/words.ts";
import { CONV_BASES, type ConvCommand, readConvCommand } from "./miopen.ts";
import { ConvError } from "./problem.ts";

/** A command, apart from the log or table that it stood in. */
export interface Command {
  tool: "miopen" | "ck";
  /** As written, with its variables and program. */
  text: string;
  env: Readonly<Record<string, string>>;
  program?: string;
  /** The base or operation, then its arguments. */
  words: readonly string[];
  /** Why the words could not be read. */
  fault?: ConvError;
}

/** Where a command starts in a line: its variables, its program, its base. What it lacks takes no room. */
export interface Location {
  start: number;
  programStart: number;
  baseStart: number;
  tool: Command["tool"];
  /** The base is none that we know and no program vouches for it, so only flag and value pairs make it a command. */
  doubtful: boolean;
}

const MAX_COMMAND_LENGTH = 2 ** 16;
/** How far before a program its variables are looked for. */
const LONGEST_LEAD = 2 ** 13;

const CONV = `(?:${CONV_BASES.join("|")})(?!\\w)`;
const KNOWN = `(?:${CONV}|(?:bnorm|pool|gemm)(?:b?fp\\d+|int8)*(?!\\w))`;
const FLAG = "[-–—−]{1,2}[^\\s\\d-]";
const END = `\\s*(?:$|[,;"\`|#>&])`;
const AFTER_PROGRAM = `[\\w.+-]{0,64}["']?:?\\s+`;

/** `$op`, `conv${type}`, `"$@"`, a batch file's `%op%`, or a template's `{op}`. */
const VARIABLE = `["']?(?:[A-Za-z]\\w*)?(?:\\$[\\w{(@*]|%[\\w~%*]|\\{\\w*\\}|!\\w+!)`;
/** An operation that we may not know, or a variable in its place. */
const ANY_OPERATION = `["']?[A-Za-z]\\w*["']?\\s+(?:${FLAG}|${VARIABLE})|${VARIABLE}`;

/** What starts a comment in a shell script, a batch file, or a list in the style of C. */
export const COMMENT_MARK = `#|::|@?[Rr][Ee][Mm](?![^\\s.:])|//(?!\\w[\\w.-]*/)`;

const NAMED = new RegExp(
  `MIOpenDriver${AFTER_PROGRAM}(?=${CONV}|${KNOWN}${END}|${ANY_OPERATION})|` +
    `ck(?:Tile)?Profiler${AFTER_PROGRAM}(?=grouped_conv|\\w+\\s+\\d+\\s+\\d|(?:\\w+\\s+){1,2}${VARIABLE}|${ANY_OPERATION})`,
);
/** A program in a variable whose name tells what it holds, such as `$DRIVER`. */
const PROGRAM_VARIABLE = new RegExp(
  `^(\\s*(?:\\w+=\\S*\\s+){0,100})"?[$%]\\{?\\w*(driver|profiler)\\w*[}%]?"?\\s+(?=${ANY_OPERATION})`,
  "i",
);
const HOLDS_VARIABLE = new RegExp(`(?:^|\\s)${VARIABLE}|\\$[\\w{(]`);
const COMMENT_FOLLOWS = new RegExp(`^[;&|]+\\s*(?:${COMMENT_MARK})`);
const BARE = new RegExp(`(?<![\\w./-])(?:${KNOWN}(?=\\s+(?:\\S+\\s+)?${FLAG})|grouped_conv_\\w+(?=\\s+\\d))`);
const LEADING = new RegExp(
  `^(\\s*(?:\\d+[\\s,;]+)?"?(?:\\w+=\\S*\\s+){0,100})(?:${CONV}${END}|([A-Za-z]\\w*)\\s+${FLAG})`,
);
const ASSIGNMENT = /(?<=^|[\s",;])[A-Za-z_]\w*=(?:"[^"]*"|'[^']*'|[^\s"'])*\s+$/;
// What scripts hold beside the commands, and would pass for a base with a flag and its value.
const SHELL_WORDS = new Set(
  ("set shopt ulimit export unset declare read echo printf cd mkdir rm cp mv ln ls touch cat tee head tail date " +
    "sleep make ninja cmake bash sh python python3 torchrun mpirun srun sbatch").split(" "),
);

/** Steps back from within a program's name to its first character, leaving out a tag that touches it. */
function startOfProgram(line: string, inside: number, baseStart: number): number {
  const written = line.slice(inside, baseStart).trimEnd();
  const quote = written.at(-1);
  if (quote === '"' || quote === "'") return Math.max(0, line.lastIndexOf(quote, inside - 1));
  let start = inside;
  while (start > 0 && (line.charCodeAt(start - 1) > 32 || line[start - 2] === "\\")) start--;
  return start + (/^(?:.*(?:[\]>]:?|["`|])|[\w-]*[,;]|\d+:|@)/.exec(line.slice(start, inside))?.[0].length ?? 0);
}

function startOfVariables(line: string, end: number): number {
  const from = Math.max(0, end - LONGEST_LEAD);
  let lead = line.slice(from, end);
  for (let found; lead.includes("=") && (found = ASSIGNMENT.exec(lead));) lead = lead.slice(0, found.index);
  return from + lead.length;
}

function locateBare(line: string): Location | undefined {
  const bare = BARE.exec(line);
  if (!bare) return undefined;
  const baseStart = bare.index;
  const before = line.slice(Math.max(0, baseStart - LONGEST_LEAD), baseStart);
  // In half a command, `-m conv -g 1` is no base.
  if (/(?:^|\s)--?[A-Za-z]\w*\s+$/.test(before)) return undefined;
  const word = before.trimEnd().split(/\s/).at(-1) ?? "";
  const isProgram = /\s$/.test(before) && /[/$]|driver|profiler/i.test(word) && !/=|[:\],;]$/.test(word);
  const programStart = isProgram
    ? startOfProgram(line, baseStart - (before.length - before.trimEnd().length) - 1, baseStart)
    : baseStart;
  const start = startOfVariables(line, programStart);
  const lead = line.slice(0, start);
  if (!isProgram && !/^\d*$|[:\],;"`|*-]$/.test(lead.trim()) && !lead.endsWith("\t")) return undefined;
  return { start, programStart, baseStart, tool: bare[0].startsWith("grouped") ? "ck" : "miopen", doubtful: false };
}

function locateProgramVariable(line: string): Location | undefined {
  const [found, lead = "", name = ""] = PROGRAM_VARIABLE.exec(line) ?? [];
  if (found === undefined) return undefined;
  const programStart = lead.length;
  const tool = name.toLowerCase() === "driver" ? "miopen" : "ck";
  return { start: startOfVariables(line, programStart), programStart, baseStart: found.length, tool, doubtful: false };
}

/** Finds a program's name anywhere in the line, or else a base that leads it. */
export function locateCommand(line: string): Location | undefined {
  const named = NAMED.exec(line);
  if (named) {
    // The name may stand in a second command, or in a comment on the first.
    const before = line.slice(0, named.index);
    const comment = before.includes("Command [") ? -1 : before.search(/\s#/);
    const earlier = (comment < 0 ? undefined : locateCommand(before.slice(0, comment))) ??
      (/[;&]|\|\|/.test(before) ? locateBare(before) : undefined);
    if (earlier) return earlier;
    const baseStart = named.index + named[0].length;
    const programStart = startOfProgram(line, named.index, baseStart);
    const tool = named[0].startsWith("ck") ? "ck" : "miopen";
    return { start: startOfVariables(line, programStart), programStart, baseStart, tool, doubtful: false };
  }
  const bare = locateBare(line) ?? locateProgramVariable(line);
  const leading = bare ? null : LEADING.exec(line);
  if (!leading || SHELL_WORDS.has(leading[2] ?? "")) return bare;
  const baseStart = leading[1]?.length ?? 0;
  const start = startOfVariables(line, baseStart);
  return { start, programStart: baseStart, baseStart, tool: "miopen", doubtful: leading[2] !== undefined };
}

/** Where the arguments end: at a comment, a redirection, a pipe, the next cell, or the quote that the line opened. */
function endOfArguments(text: string, insideQuotes: boolean): number {
  const tokens = insideQuotes
    ? /\\.|""|(?<stop>"|(?<=\s)(?:#|\d?>)|\|)/g
    : /\\.|"[^"]*"|'[^']*'|(?<stop>(?<=\s)(?:#|\d?>|<)|(?<!-)&|[|;`>]|,(?=\s*(?:$|[,"]|[A-Za-z]))|(?<!\s--?[^\s\d]\w*|\s) *\t(?!\s*-))/g;
  for (const { groups, index } of text.matchAll(tokens)) {
    const stop = groups?.stop;
    if (stop === undefined) continue;
    // Where tabs part the words, they end no cell.
    if (!stop.endsWith("\t") || text.indexOf(" ") < index && text.includes(" ")) return index;
  }
  return text.length;
}

function arePairs(args: readonly string[]): boolean {
  return args.length % 2 === 0 && args.every((word, i) => i % 2 === 1 || /^(?:-[^-\d]|--[A-Za-z]\w*)$/.test(word));
}

function programOf(written: string): string | undefined {
  // Backslashes may be a Windows path's, so only those before a blank escape.
  return written.trim().replace(/:$/, "").replace(/^(["'])(.*)\1$/, "$2").replaceAll("\\ ", " ") || undefined;
}

/** Whether a command starts within double quotes, as in a cell or a JSON log. */
export function startsInQuotes(line: string, { start }: Location): boolean {
  let inside = false;
  for (let at = line.indexOf('"'); at >= 0 && at < start; at = line.indexOf('"', at + 1)) inside = !inside;
  return inside;
}

/** Reads the command at a location. Gives `undefined` if it turns out to be none. */
export function readCommand(line: string, location: Location): Command | undefined {
  const { start, programStart, baseStart, tool, doubtful } = location;
  const inQuotes = startsInQuotes(line, location);
  const rest = line.slice(baseStart, baseStart + MAX_COMMAND_LENGTH);
  const end = endOfArguments(rest, inQuotes);
  const whole = rest.slice(0, end).trimEnd();
  const after = rest.slice(end);
  const written = inQuotes ? whole.replaceAll('""', '"').replace(/\\n$/, "") : whole;
  const text = line.slice(start, baseStart) + written;
  const program = programOf(line.slice(programStart, baseStart));
  const refuse = (what: string, nextStep: string): Command | undefined =>
    doubtful ? undefined : { tool, text, env: {}, program, words: [], fault: new ConvError("flag", what, nextStep) };
  if (end === MAX_COMMAND_LENGTH) return refuse("the command is longer than the limit of 64 KiB", "Check the file");
  if (text.includes("\0")) return refuse("the command holds a zero byte", "Check the file");
  const separator = /^(?:;|&&?|\|\|)/.exec(after)?.[0];
  const goesOn = separator !== undefined && !COMMENT_FOLLOWS.test(after);
  if (goesOn && (locateCommand(after) || new RegExp(`^;\\s*${FLAG}`).test(after))) {
    return refuse(`more arguments follow a ${separator}`, "Write one command a line, with blanks");
  }
  // The driver would read a variable's name as 0, or as no choice at all.
  if (HOLDS_VARIABLE.test(written.replace(/'[^']*'/g, ""))) {
    return refuse(
      "the command holds a variable, and none is expanded",
      "Write out its value, or give a log of the run",
    );
  }
  if (inQuotes && after === "" && line[start - 1] === '"') {
    return refuse("the quote before the command is never closed", "Keep each command on one line");
  }
  try {
    const words = splitWords(written);
    const env = readVariables(line.slice(start, programStart));
    return doubtful && !arePairs(words.slice(1)) ? undefined : { tool, text, env, program, words };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return refuse("a quote or a backslash is left open", "Close it");
  }
}

/** The command in one line, if it holds one. */
export function findCommand(line: string): Command | undefined {
  const location = locateCommand(line);
  return location && readCommand(line, location);
}

export function convCommandOf({ words, fault }: Command): ConvCommand {
  if (fault) throw fault;
  return readConvCommand(words);
}

/**
 * Reads the MIOpenDriver convolution in one line of a list, script or log. Throws a {@link ConvError} whose cause is
 * `not_conv` or `flag`. Sizes that make no sense are left for the converter to refuse.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * const { convolution, directions } = parseMiopenCommand(
 *   "[rank3]:MIOpen(HIP): Command [LogCmdConvolution] ./bin/MIOpenDriver convfp16 -n 16 -c 96 -H 40 -W 40 -k 192 " +
 *     "-y 3 -x 3 -p 1 -q 1 -F 1 -t 1",
 * );
 * assert.deepEqual([directions, convolution.output, convolution.flops], [["fwd"], [40, 40], 8493465600]);
 * ```
 */
export function parseMiopenCommand(line: string): ConvCommand {
  const command = findCommand(line);
  if (command) return convCommandOf(command);
  throw new ConvError("not_conv", `${quoted(line)} holds no command`, "Give one such as `conv -n 8 -c 64`");
}
