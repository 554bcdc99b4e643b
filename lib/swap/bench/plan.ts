// The processes of a check or a benchmark, each in its side's frozen folder.
import { isAbsolute, join, relative, resolve } from "node:path";
import { shown, staysInside } from "../../build/paths.ts";
import type { CompareOptions } from "../../compare/types.ts";
import type { Command } from "../../core/command_text.ts";
import { type Combination, nameOf } from "../../core/sweep/parameters.ts";
import { casesFor, checkSides, nameOfCheck } from "../../experiment/check_sides.ts";
import type { RunSettings } from "../../experiment/run_settings.ts";
import { type CommandJob, type FigureSource, mayNameCases, WHOLE_PROCESS } from "../../run/command/job.ts";
import { journalPath } from "../../run/output.ts";
import type { Job, Work } from "../../run/plan.ts";
import { statOf } from "../../system/files.ts";
import { ownProgram } from "../../system/programs.ts";
import { fillCommand } from "../names.ts";
import { confineTo, type VariantRun } from "../runs.ts";
import { type BuiltSide, isReady, type ReadySide, type SideFailure } from "../sides.ts";

export const TOOL = "kernel_swap";
/** The id of the work, where there is only one. */
const ONLY_WORK = "bench";

export interface BenchSettings {
  /** Each is a case, or with `--case` several. */
  commands: readonly { text: string; command: Command }[];
  /** The values of `--case`. */
  cases: readonly Combination[];
  figures: FigureSource;
  run: RunSettings;
  /** The folder of the journal. */
  out: string;
  isSweep: boolean;
  compare?: CompareOptions;
}

export function journalIn(out: string): string {
  return journalPath({ prefix: join(out, "/") });
}

/** A program of the project is taken from the frozen copy, however the user wrote its path. */
export function programIn({ tree }: VariantRun, program: string, root: string): string {
  const inside = isAbsolute(program) ? relative(root, program) : program;
  if (!staysInside(join(inside))) return resolve(root, program);
  return program.includes("/") || statOf(join(tree, inside))?.isFile ? join(tree, inside) : program;
}

/** A command in a side's frozen folder. `values` are those of the case. */
function jobOf(
  root: string,
  { name, values: own, run }: ReadySide,
  { command, values, figures }: { command: Command; values: Combination; figures: FigureSource },
): Job<CommandJob> {
  const { suffix, artifact } = run.record;
  const [program = "", ...args] = fillCommand(command, { suffix, values: { ...own, ...values } }, `./${artifact}`);
  const found = programIn(run, program, root);
  const variables = { PWD: run.tree, KERNEL_SWAP_SUFFIX: suffix, KERNEL_SWAP_ARTIFACT: join(run.tree, artifact) };
  const { commands: [argv = []], ...place } = confineTo(run, [...ownProgram(found) ?? [found], ...args], variables);
  return { sides: [name], values: own, data: { argv, ...place, figures } };
}

/** One work for each benchmark and case, with a job for each side. */
export function planBench(root: string, sides: readonly ReadySide[], settings: BenchSettings): Work<CommandJob>[] {
  const { commands, cases, figures: source } = settings;
  // A metric's unit stands in the plan, not in each result. The stored results of a resumed run must have the same form.
  const figures = source.kind === "metric" ? { kind: source.kind, metric: source.metric } : source;
  const namesCases = mayNameCases(figures);
  return commands.flatMap(({ text, command }) =>
    casesFor(command, cases).map((values): Work<CommandJob> => {
      const prefix = [nameOf(values), commands.length > 1 ? text : ""].join(" ").trim() || undefined;
      const jobs = sides.map((side) => jobOf(root, side, { command, values, figures }))
        .map((job) => ({ ...job, data: { ...job.data, prefix } }));
      const id = prefix ?? (namesCases ? WHOLE_PROCESS : ONLY_WORK);
      return { id, name: prefix ?? text, cases: namesCases ? "unlisted" : undefined, jobs };
    })
  );
}

export interface CheckSettings {
  command: Command;
  /** The values of `--case`. */
  cases: readonly Combination[];
  /** Those of the benchmark, since the check runs where that would. */
  run: RunSettings;
}

/** Runs the check once for each side. Gives the failures by the sides' names. */
export async function runChecks(
  root: string,
  all: readonly BuiltSide[],
  { command, cases, run }: CheckSettings,
  say: (line: string) => void,
): Promise<Map<string, SideFailure>> {
  const ready = all.filter(isReady);
  const [first] = ready;
  if (!first) return new Map();
  const work = casesFor(command, cases).map((values) => ({
    id: nameOfCheck(values),
    jobs: ready.map((side) => jobOf(root, side, { command, values, figures: { kind: "wall" } })),
  }));
  const prefix = join(shown(first.run.folder), "check.");
  const checks = { tool: TOOL, work, settings: {}, sides: ready.map(({ name }) => name), prefix };
  return (await checkSides(checks, { ...run, action: "start" }, say)).failures;
}
