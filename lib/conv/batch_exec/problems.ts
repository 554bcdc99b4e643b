import { inputError } from "../../core/errors.ts";
import { LIMITS } from "../../core/limits.ts";
import { credentialsAmong } from "../../core/secret_search.ts";
import { inputName } from "../../system/files.ts";
import { concealer, keepSecrets } from "../../system/secrets.ts";
import { note, warn } from "../../system/terminal.ts";
import { readLineBlocks } from "../../system/text_files.ts";
import type { Command } from "../command_line.ts";
import { readCommands } from "../command_list.ts";
import type { Listed, Tally } from "../listed.ts";
import { type Operation, operationOf, type Part } from "../operation.ts";
import { ConvError, orRefusal } from "../problem.ts";
import { Remarks } from "../remarks.ts";

const MAX_PROBLEMS = 30_000;
const LAUNCHER_WARNING = "what stands before the program is not run. To use a launcher, put it in --driver.";
const EXPORT_WARNING = "a variable that is set on a line of its own is not applied. Give it with --env.";
/** The variables by which these libraries choose their kernels. Those for logging do not. */
const STEERING_VARIABLE = /^(MIOPEN|CK|ROCBLAS|HIPBLASLT)_(?!.*LOG)/;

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
export interface ListRow {
  text: string;
  problem: Problem;
  calls: Calls;
  /** What its line, or its lines, ask for. */
  asked: readonly Part[];
}

export interface ProblemList {
  problems: readonly Problem[];
  rows: readonly ListRow[];
  commands: number;
  noise: number;
}

export interface ListOptions {
  unique: boolean;
  noVerify: boolean;
  /** Equal for two commands that the same program will run. */
  programKey(command: Command): string;
  /** Whether the user has given a variable a value for the run. */
  isSet(name: string): boolean;
}

/** One way of writing a problem. */
interface Spelling {
  /** The row of a line that stands for one call. */
  row: ListRow;
  /** How many such lines there have been. Adding them up once is quicker than at every line. */
  lines: number;
  /** Why it cannot be run. */
  refusal: string | undefined;
}

function callsOf({ calls, called }: Listed, asked: readonly Part[]): Calls {
  const charged: readonly Part[] = called && asked.includes(called) ? [called] : asked;
  return Object.fromEntries(asked.map((part) => [part, charged.includes(part) ? calls : 0]));
}

function addCalls({ problem, calls, asked }: ListRow, times: number): void {
  for (const part of asked) problem.calls[part] = (problem.calls[part] ?? 0) + (calls[part] ?? 0) * times;
}

function mergedRow(problem: Problem): ListRow {
  return {
    text: concealer().text(problem.command.text),
    problem,
    calls: problem.calls,
    asked: Object.keys(problem.calls) as Part[],
  };
}

/** Merges a list's commands into problems. Memory grows with those, and without `unique` with the rows. */
class ProblemGatherer {
  readonly refusals: Remarks;
  readonly warnings: Remarks;
  readonly #problems = new Map<string, Problem>();
  readonly #spellings = new Map<Command, Spelling>();
  readonly #rows: ListRow[] = [];
  #commands = 0;

  constructor(private readonly file: string, private readonly options: ListOptions) {
    this.refusals = new Remarks(file);
    this.warnings = new Remarks(file);
  }

  #problemOf({ command, line }: Listed, operation: Operation | ConvError): Problem {
    const { noVerify, programKey } = this.options;
    const key = operation instanceof ConvError
      ? command.text
      : `${operation.name}\n${operation.verify && !noVerify}\n${programKey(command)}`;
    const problem = this.#problems.get(key) ?? { key, command, line, operation, calls: {} };
    this.#problems.set(key, problem);
    if (this.#problems.size <= MAX_PROBLEMS) return problem;
    const cause = `there are more distinct problems than the limit of ${MAX_PROBLEMS}`;
    throw inputError({ file: this.file, line }, cause, "Split the list");
  }

  #addUpSpellings(): void {
    for (const { row, lines } of this.#spellings.values()) addCalls(row, lines);
    this.#spellings.clear();
  }

  #newSpelling(listed: Listed): Spelling {
    const { command } = listed;
    keepSecrets(credentialsAmong(command.env));
    const operation = orRefusal(() => operationOf(command));
    const { asked = [] } = operation instanceof ConvError ? {} : operation;
    const calls = Object.fromEntries(asked.map((part) => [part, 1]));
    const row = { text: concealer().text(command.text), problem: this.#problemOf(listed, operation), calls, asked };
    const refusal = operation instanceof ConvError ? operation.message : undefined;
    const spelling = { row, lines: 0, refusal };
    if (this.#spellings.size >= MAX_PROBLEMS) this.#addUpSpellings();
    this.#spellings.set(command, spelling);
    return spelling;
  }

  #remarkOn({ line, launcher }: Listed, { refusal }: Spelling): void {
    if (refusal !== undefined) this.refusals.add(line, refusal);
    if (launcher) this.warnings.add(line, LAUNCHER_WARNING);
  }

  add(listed: Listed): void {
    const { line, calls, called } = listed;
    if (Number.isNaN(calls)) {
      throw inputError({ file: this.file, line }, "the count cannot be read", "Write a plain whole number");
    }
    const spelling = this.#spellings.get(listed.command) ?? this.#newSpelling(listed);
    this.#remarkOn(listed, spelling);
    this.#commands++;
    let { row } = spelling;
    if (calls === 1 && !called) spelling.lines++;
    else {
      row = { ...row, calls: callsOf(listed, row.asked) };
      addCalls(row, 1);
    }
    if (this.options.unique) return;
    this.#rows.push(row);
    if (this.#rows.length <= LIMITS.cases) return;
    throw inputError(
      { file: this.file, line },
      `there are more rows than the limit of ${LIMITS.cases}`,
      "Add --unique",
    );
  }

  finish(): Omit<ProblemList, "noise"> {
    this.#addUpSpellings();
    const problems = [...this.#problems.values()];
    const rows = this.options.unique ? problems.map(mergedRow) : this.#rows;
    return { problems, rows, commands: this.#commands };
  }
}

/** Reads a list of any length, and says what it refuses or doubts. */
export function readProblems(path: string, options: ListOptions): ProblemList {
  const file = inputName(path);
  const tally: Tally = { noise: 0 };
  const gatherer = new ProblemGatherer(file, options);
  for (const listed of readCommands(readLineBlocks(path), file, tally)) gatherer.add(listed);
  for (const [name, line] of tally.exports ?? []) {
    if (STEERING_VARIABLE.test(name) && !options.isSet(name)) {
      const cause = `${name} can change the times, but a variable that is set on a line of its own is not applied`;
      throw inputError({ file, line }, cause, "Give it with --env, or delete the line");
    }
    gatherer.warnings.add(line, EXPORT_WARNING);
  }
  for (const refusal of gatherer.refusals.format()) note(refusal);
  for (const warning of gatherer.warnings.format()) warn(warning);
  const list = gatherer.finish();
  if (list.commands > 0) return { ...list, noise: tally.noise };
  const nextStep = "A log needs MIOPEN_ENABLE_LOGGING_CMD=1, and the program's stderr";
  throw inputError({ file }, "there is no MIOpenDriver or ckProfiler command", nextStep);
}
