import { resolve } from "node:path";
import { type Command, parseCommand } from "../../core/command_text.ts";
import type { Confine, Confined } from "../../core/confinement.ts";
import { UserError } from "../../core/errors.ts";
import { type Combination, nameOf } from "../../core/sweep/parameters.ts";
import { checkPlaceholders, fillIn } from "../../core/sweep/placeholders.ts";
import { namesOf, type Sweep } from "../../core/sweep/sweep.ts";
import { plural, quoted } from "../../core/text.ts";
import { readEnvFlag } from "../../core/words.ts";
import { statOf } from "../../system/files.ts";
import { ownProgram, requireProgram, scriptCommand } from "../../system/programs.ts";
import type { Job, Work } from "../plan.ts";
import { profilerOf } from "../profile/plan.ts";
import { type CommandJob, mayNameCases, WHOLE_PROCESS, wholeCaseName } from "./job.ts";
import { type NameParts, nameSides, withoutSharedVariables } from "./side_names.ts";

/** One way of running the benchmark, with its placeholders not yet filled. */
export interface CommandSide {
  name: string;
  command: Command;
  env: Readonly<Record<string, string>>;
  cwd: string;
  prepare?: Command;
  /** Its test, which is run once before it is timed. */
  check?: Command;
  /** Those of `--param`. */
  values?: Combination;
  /** For a side that runs in a copy of the user's project. */
  confine?: Confine;
}

/** What the user gave. Each list has one item for all sides, or one for each. */
export interface SideTexts extends NameParts {
  prepare: readonly string[];
}

/** A path that exists is one word, blanks and all. */
export function readCommand(text: string, role: string): Command {
  return text.includes("/") && statOf(text)?.isFile ? [text] : parseCommand(text, role);
}

function countSides({ commands, env: envs, cwd: cwds, prepare }: SideTexts): number {
  const count = commands.length > 1 ? commands.length : Math.max(1, envs.length, cwds.length);
  for (const [flag, { length }] of Object.entries({ "--env": envs, "--cwd": cwds, "--prepare": prepare })) {
    if (length <= 1 || length === count) continue;
    const hint = flag === "--env" ? " Several variables go in one, as in --env 'A=1 B=2'." : "";
    throw new UserError(
      `${flag} is given ${length} times for ${plural(count, "side")}. Give one for all, or one for each.${hint}`,
    );
  }
  return count;
}

/** With several commands, each is a side. With one, each `--env` or `--cwd` is. */
export function arrangeSides(given: SideTexts, nameParts: NameParts = withoutSharedVariables(given)): CommandSide[] {
  return nameSides(countSides(given), nameParts).map((name, side) => {
    const own = (texts: readonly string[]): string | undefined => texts[side] ?? texts[0];
    const prepare = own(given.prepare);
    return {
      name,
      command: readCommand(own(given.commands) ?? "", "benchmark"),
      env: readEnvFlag(own(given.env) ?? ""),
      cwd: own(given.cwd) || ".",
      prepare: prepare ? readCommand(prepare, "--prepare") : undefined,
    };
  });
}

export function textsOf({ command, env, cwd, prepare = [] }: CommandSide): string[] {
  return [...command, ...Object.values(env), cwd, ...prepare];
}

/** With `--param` or `--case`, a slip in a name would otherwise time the same thing under several names. */
export function checkBraces(sides: readonly CommandSide[], sweep: Sweep): void {
  const wanted = namesOf(sweep);
  if (wanted.length > 0) checkPlaceholders(sides.flatMap(textsOf), { wanted, allowed: ["out"] });
}

function fill(text: string, values: Combination): string {
  return Object.keys(values).length > 0 ? fillIn(text, values) : text;
}

/** Finds a command's program as a shell in that folder and environment would, so that a slip costs no GPU time. */
function withProgram(command: Command, { cwd, env }: Pick<CommandJob, "cwd" | "env">, role: string): string[] {
  const [program = "", ...args] = command;
  const inFolder = resolve(cwd, program);
  if (program.endsWith(".ts") && statOf(inFolder)?.isFile) return [...scriptCommand(inFolder), ...args];
  if (program.includes("/")) return [requireProgram(cwd === Deno.cwd() ? program : inFolder, role), ...args];
  const onOwnPath = (env.PATH ?? "").split(":").filter(Boolean).map((folder) => resolve(cwd, folder, program));
  const found = onOwnPath.find((path) => statOf(path)?.isFile);
  return [...ownProgram(found ?? program) ?? [requireProgram(found ?? program, role)], ...args];
}

/** One process of a side, for the values of a case. `role` names its command in messages. */
export function jobOf(
  side: CommandSide,
  ofCase: Combination,
  common: Pick<CommandJob, "figures" | "filter" | "only">,
  role: string = "the benchmark",
): Job<CommandJob> {
  const values = { ...side.values, ...ofCase };
  const filled = (command: Command): Command => command.map((word) => fill(word, values));
  const folder = fill(side.cwd, values);
  if (!statOf(folder)?.isDirectory) throw new UserError(`--cwd ${quoted(folder)} is no folder. Check the name.`);
  const cwd = resolve(folder);
  const given = {
    commands: [side.command, ...side.prepare ? [side.prepare] : []].map(filled),
    env: Object.fromEntries(Object.entries(side.env).map(([name, value]) => [name, fill(value, values)])),
    cwd,
  };
  const confined: Confined = side.confine?.(given) ?? given;
  const { commands: [command = [], before], env, launcher, records } = confined;
  const [program = "", ...args] = command;
  const isYetToBuild = side.prepare !== undefined && program.includes("/") && !statOf(resolve(cwd, program));
  const argv = isYetToBuild ? [resolve(cwd, program), ...args] : withProgram(command, { cwd, env }, role);
  const prepare = before && withProgram(before, { cwd, env }, "--prepare");
  const prefix = nameOf(ofCase) || undefined;
  const data = { argv, cwd, env: { PWD: cwd, ...env }, prepare, launcher, records, prefix, ...common };
  const profiler = profilerOf(data);
  return { sides: [side.name], values: side.values, data: profiler ? { ...data, profiler } : data };
}

export function matchesNoCase(filter: string): UserError {
  return new UserError(`--filter ${quoted(filter)} matches no case. Leave it out to see the names.`);
}

/** One work for each combination of the `--case` values, with a job for each side. */
export function planCommands(
  sides: readonly CommandSide[],
  { cases, ...common }: Pick<CommandJob, "figures" | "filter" | "only"> & { cases: readonly Combination[] },
): Work<CommandJob>[] {
  const { figures, filter = "" } = common;
  const nameOfWork = (values: Combination): string => nameOf(values) || wholeCaseName(figures);
  const mayMatch = (values: Combination): boolean =>
    mayNameCases(figures) || new RegExp(filter).test(nameOfWork(values));
  const wanted = cases.filter(mayMatch);
  if (wanted.length === 0) throw matchesNoCase(filter);
  return wanted.map((values) => ({
    id: nameOf(values) || WHOLE_PROCESS,
    name: nameOfWork(values),
    cases: "unlisted",
    jobs: sides.map((side) => jobOf(side, values, common)),
  }));
}
