import type { Command } from "../../conv/command_line.ts";
import { readCommands } from "../../conv/command_list.ts";
import { type Listed, loggerDoubt, type Tally } from "../../conv/listed.ts";
import { type Operation, operationOf, type Part } from "../../conv/operation.ts";
import { ConvError, orRefusal } from "../../conv/problem.ts";
import { formatPlace, inputError } from "../../core/errors.ts";
import { LIMITS } from "../../core/limits.ts";
import { quoted } from "../../core/text.ts";
import { inputName } from "../../system/files.ts";
import { readLineBlocks } from "../../system/lines.ts";
import { note, warn } from "../../system/terminal.ts";

const MAX_PROBLEMS = 30_000;

export type Calls = Partial<Record<Part, number>>;

/** All the lines that come to the same jobs. */
export interface Problem {
  /** The same from run to run. */
  key: string;
  /** The first of those lines. */
  command: Command;
  line: number;
  operation: Operation | ConvError;
  /** Has an entry for each part that a line asks for, 0 if only a search does. */
  calls: Calls;
}

/** A row of the CSV. */
export interface Row {
  text: string;
  problem: Problem;
  calls: Calls;
  /** What its line, or its lines, ask for. */
  asked: readonly Part[];
}

export interface Workload {
  problems: readonly Problem[];
  rows: readonly Row[];
  commands: number;
  noise: number;
}

export interface WorkloadOptions {
  unique: boolean;
  noVerify: boolean;
  /** Equal for two commands that the same program will run. */
  programKey(command: Command): string;
}

/** One way of writing a problem: the row of a line that stands for one call, and how many lines do. */
interface Spelling {
  row: Row;
  lines: number;
}

function callsOf({ calls, called }: Listed, asked: readonly Part[]): Calls {
  const charged: readonly Part[] = called && asked.includes(called) ? [called] : asked;
  return Object.fromEntries(asked.map((part) => [part, charged.includes(part) ? calls : 0]));
}

function addCalls({ calls: total }: Problem, calls: Calls, times = 1): void {
  for (const part of Object.keys(calls) as Part[]) total[part] = (total[part] ?? 0) + calls[part]! * times;
}

/** Reads a list of any length. Memory grows with its distinct problems, and without `unique` with its rows. */
export function readWorkload(path: string, { unique, noVerify, programKey }: WorkloadOptions): Workload {
  const file = inputName(path);
  const tally: Tally = { noise: 0 };
  const problems = new Map<string, Problem>();
  const rows: Row[] = [];
  const known = new Map<Command, Spelling>();
  let commands = 0;
  let hasLauncher = false;

  function addUp(): void {
    for (const { row, lines } of known.values()) addCalls(row.problem, row.calls, lines);
    known.clear();
  }

  function learn(listed: Listed): Spelling {
    const { command, line } = listed;
    const operation = orRefusal(() => operationOf(command));
    const place = { file, line };
    const isRefused = operation instanceof ConvError;
    const asked = isRefused ? [] : operation.asked;
    const key = isRefused
      ? command.text
      : `${operation.name}\n${operation.verify && !noVerify}\n${programKey(command)}`;
    if (!problems.has(key)) {
      if (problems.size === MAX_PROBLEMS) {
        throw inputError(place, `there are more distinct problems than the limit of ${MAX_PROBLEMS}`, "Split the list");
      }
      problems.set(key, { key, command, line, operation, calls: {} });
      const doubt = !isRefused && operation.conv && loggerDoubt(listed, operation.conv.convolution);
      if (isRefused) note(`${formatPlace(place)}: ${operation.message}`);
      else if (doubt) warn(`${formatPlace(place)}: ${doubt}`);
    }
    const calls = Object.fromEntries(asked.map((part) => [part, 1]));
    const row = { text: command.text, problem: problems.get(key)!, calls, asked };
    if (known.size >= MAX_PROBLEMS) addUp();
    return known.set(command, { row, lines: 0 }).get(command)!;
  }

  for (const listed of readCommands(readLineBlocks(path), file, tally)) {
    const { line, calls, called, launcher } = listed;
    const spelling = known.get(listed.command) ?? learn(listed);
    const usual = spelling.row;
    if (Number.isNaN(calls)) throw inputError({ file, line }, "the count cannot be read", "Write a plain whole number");
    if (launcher && !hasLauncher) {
      hasLauncher = true;
      warn(
        `${file}:${line}: ${quoted(launcher)} before the program is not run. To use a launcher, put it in --driver.`,
      );
    }
    const own = calls === 1 && !called ? usual : { ...usual, calls: callsOf(listed, usual.asked) };
    if (own === usual) spelling.lines++;
    else addCalls(usual.problem, own.calls);
    commands++;
    if (!unique && rows.push(own) > LIMITS.cases) {
      throw inputError({ file, line }, `there are more rows than the limit of ${LIMITS.cases}`, "Add --unique");
    }
  }
  addUp();
  if (tally.exportLine) warn(`${file}:${tally.exportLine}: \`export\` is not applied. Give the variables with --env.`);
  if (commands === 0) {
    const nextStep = "A log needs MIOPEN_ENABLE_LOGGING_CMD=1, and the program's stderr";
    throw inputError({ file }, "there is no MIOpenDriver or ckProfiler command", nextStep);
  }
  const all = [...problems.values()];
  return { problems: all, rows: unique ? all.map(mergedRow) : rows, commands, noise: tally.noise };
}

function mergedRow(problem: Problem): Row {
  return { text: problem.command.text, problem, calls: problem.calls, asked: Object.keys(problem.calls) as Part[] };
}
