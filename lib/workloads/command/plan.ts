import { resolve } from "node:path";
import type { Command } from "../../build/command_text.ts";
import { UserError } from "../../core/errors.ts";
import { LIMITS } from "../../core/limits.ts";
import { quoted } from "../../core/text.ts";
import type { Job, Work } from "../../run/plan.ts";
import { type Combination, combinationsOf, countCombinations, nameOf, type Parameter } from "../../sweep/parameters.ts";
import { statOf } from "../../system/files.ts";
import { requireProgram, scriptCommand } from "../../system/programs.ts";
import { type CommandJob, OUT, wholeCaseName } from "./job.ts";
import type { CommandSide } from "./sides.ts";

/** The id of the only work, where there is no `--case`. */
const ONLY_WORK = "bench";
/** A shell's `${NAME}` is none of ours. */
const PLACEHOLDER = /(?<!\$)\{([A-Za-z]\w*)\}/g;

function textsOf({ command, env, cwd, prepare = [] }: CommandSide): string[] {
  return [...command, ...Object.values(env), cwd, ...prepare];
}

/** With `--case`, a slip in a name would otherwise time the same thing under several names. */
function checkPlaceholders(sides: readonly CommandSide[], cases: readonly Parameter[]): void {
  if (cases.length === 0) return;
  const names = cases.map(({ name }) => name);
  const used = sides.flatMap(textsOf).flatMap((text) => [...text.matchAll(PLACEHOLDER)]);
  const unknown = used.find(([whole, name = ""]) => whole !== OUT && !names.includes(name));
  if (unknown) throw new UserError(`${unknown[0]} has no values. Give them with --case ${unknown[1]}=A,B.`);
  const unused = names.find((name) => !used.some((match) => match[1] === name));
  if (unused) throw new UserError(`--case ${unused}: no command holds {${unused}}. Put it where the value belongs.`);
}

function fill(text: string, values: Combination): string {
  return text.replace(PLACEHOLDER, (whole, name: string) => Object.hasOwn(values, name) ? values[name] ?? "" : whole);
}

/** Finds a command's program as a shell in that folder and environment would, so that a slip costs no GPU time. */
function withProgram(command: Command, { cwd, env }: Pick<CommandJob, "cwd" | "env">, role: string): string[] {
  const [program = "", ...args] = command;
  const inFolder = resolve(cwd, program);
  if (program.endsWith(".ts") && statOf(inFolder)?.isFile) return [...scriptCommand(inFolder), ...args];
  if (program.includes("/")) return [requireProgram(cwd === Deno.cwd() ? program : inFolder, role), ...args];
  const onOwnPath = (env.PATH ?? "").split(":").filter(Boolean).map((folder) => resolve(cwd, folder, program));
  const found = onOwnPath.find((path) => statOf(path)?.isFile);
  return [requireProgram(found ?? program, role), ...args];
}

function jobOf(
  side: CommandSide,
  values: Combination,
  common: Pick<CommandJob, "figures" | "filter">,
): Job<CommandJob> {
  const filled = (command: Command): Command => command.map((word) => fill(word, values));
  const folder = fill(side.cwd, values);
  if (!statOf(folder)?.isDirectory) throw new UserError(`--cwd ${quoted(folder)} is no folder. Check the name.`);
  const cwd = resolve(folder);
  const env = Object.fromEntries(Object.entries(side.env).map(([name, value]) => [name, fill(value, values)]));
  const argv = withProgram(filled(side.command), { cwd, env }, "the benchmark");
  const prepare = side.prepare && withProgram(filled(side.prepare), { cwd, env }, "--prepare");
  const prefix = nameOf(values) || undefined;
  return { sides: [side.name], data: { argv, cwd, env: { PWD: cwd, ...env }, prepare, prefix, ...common } };
}

/** One work for each combination of the `--case` values, with a job for each side. */
export function planCommands(
  sides: readonly CommandSide[],
  { cases, ...common }: Pick<CommandJob, "figures" | "filter"> & { cases: readonly Parameter[] },
): Work<CommandJob>[] {
  checkPlaceholders(sides, cases);
  if (countCombinations(cases) > LIMITS.cases) {
    throw new UserError(`--case gives more cases than the limit of ${LIMITS.cases}. Give fewer values.`);
  }
  return [...combinationsOf(cases)].map((values) => ({
    id: nameOf(values) || ONLY_WORK,
    name: nameOf(values) || wholeCaseName(common.figures),
    cases: "unlisted",
    jobs: sides.map((side) => jobOf(side, values, common)),
  }));
}
