// A list of commands, read and turned into cases.
import { plural } from "../../core/text.ts";
import type { RoundsSettings } from "../../experiment/run_settings.ts";
import { inputName } from "../../system/files.ts";
import { note } from "../../system/terminal.ts";
import { type CkChoices, ckOptionsOf } from "../ck_flags.ts";
import { describeNoise } from "../listed.ts";
import { ConvError } from "../problem.ts";
import { Remarks } from "../remarks.ts";
import type { CsvFiles } from "./csv_files.ts";
import { type BatchCase, planCases } from "./jobs.ts";
import { type ProblemList, readProblems } from "./problems.ts";
import { type BatchSide, Programs } from "./sides.ts";

/** What changes the command of a case. `--resume` checks all of it. */
type CommandSettings = CkChoices & { noVerify: boolean };

export interface ListSettings {
  /** A list, log, table or script of commands, or `-` for stdin. */
  path: string;
  unique: boolean;
  askedOnly: boolean;
  /** The ckProfiler to time against, or an empty text for the installed one. */
  profiler: string | undefined;
  commands: CommandSettings;
}

/** A list that has been read, and is ready to run. */
export interface Batch extends CsvFiles {
  programs: Programs;
  commands: CommandSettings;
  /** Whether a line was refused, or could not be converted. */
  hasRefusals: boolean;
}

function describePlan(list: ProblemList, cases: readonly BatchCase[], rounds: RoundsSettings): string {
  const inRound = cases.flatMap(({ jobs }) => jobs).length;
  const processes = rounds.kind === "auto"
    ? `${plural(inRound, "process", "processes")} in the first round`
    : plural(rounds.count * inRound, "process", "processes");
  const problems = plural(list.problems.length, "distinct problem");
  return `${plural(list.commands, "command")}${describeNoise(list)}: ${problems}, ${processes}.`;
}

/** Says what it refuses, and how many processes `rounds` will take. */
export function readBatch(settings: ListSettings, sides: readonly BatchSide[], rounds: RoundsSettings): Batch {
  const { path, unique, askedOnly, commands } = settings;
  const { noVerify } = commands;
  const ckOptions = ckOptionsOf(commands);
  const firstDriver = sides[0]?.driver;
  const programs = new Programs(firstDriver, settings.profiler);
  const list = readProblems(path, {
    unique,
    noVerify,
    programKey: (command) => programs.of(command, firstDriver).join(" "),
    isSet: (name) => Deno.env.has(name) || sides.some(({ env }) => name in env),
  });
  const cases = planCases(list.problems, { sides, programs, askedOnly, noVerify, ckOptions });

  const unconverted = new Remarks(inputName(path));
  for (const { problem, part, unconverted: error } of cases) {
    if (error) unconverted.add(problem.line, `${error.message} (${part})`);
  }
  const errors = unconverted.format();
  for (const error of errors) note(error);
  note(describePlan(list, cases, rounds));
  const hasRefusals = errors.length > 0 || list.problems.some(({ operation }) => operation instanceof ConvError);
  return { sides, rows: list.rows, cases, askedOnly, programs, commands, hasRefusals };
}
