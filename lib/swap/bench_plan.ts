import { isAbsolute, join, relative, resolve } from "node:path";
import { staysInside } from "../build/paths.ts";
import { groupBy } from "../core/collections.ts";
import type { Command } from "../core/command_text.ts";
import { UserError } from "../core/errors.ts";
import { type Combination, nameOf } from "../core/sweep/parameters.ts";
import { placeholdersIn } from "../core/sweep/placeholders.ts";
import {
  type CommandJob,
  doubtOfDirection,
  type FigureSource,
  figureSourceOf,
  mayNameCases,
  WHOLE_PROCESS,
} from "../run/command/job.ts";
import { journalPath } from "../run/output.ts";
import type { Job, Work } from "../run/plan.ts";
import { statOf } from "../system/files.ts";
import { ownProgram } from "../system/programs.ts";
import { fillCommand } from "./commands.ts";
import type { Request } from "./request.ts";
import { launcherOf, type VariantRun } from "./runs.ts";
import type { Settings } from "./settings.ts";
import type { ReadySide } from "./sides.ts";

export const TOOL = "kernel_swap";
/** The id of the work, where there is only one. */
const ONLY_WORK = "bench";

export function journalOf({ out }: Request): string {
  return journalPath({ prefix: join(out, "/") });
}

/** Wall time, unless the settings name a metric or a format. */
export function figuresOf({ metric, format, value, unit, higherIsBetter }: Settings): FigureSource {
  if (metric === "" && format === "" && value === "") {
    if (!higherIsBetter && unit === "") return { kind: "wall" };
    throw new UserError(
      "A unit and --higher-is-better need a --metric or --format: without one the figure is wall time.",
    );
  }
  const given = (text: string): string | undefined => text === "" ? undefined : text;
  return figureSourceOf({
    metric: given(metric),
    format: given(format),
    value: given(value),
    unit: given(unit),
    // Released commands that give no direction must still run. They get a warning where versus refuses.
    higherIsBetter: doubtOfDirection({ metric, unit, higherIsBetter }) ? false : higherIsBetter,
  });
}

/** A program of the project is taken from the frozen copy, however the user wrote its path. */
export function programIn({ tree }: VariantRun, program: string, root: string): string {
  const inside = isAbsolute(program) ? relative(root, program) : program;
  if (!staysInside(join(inside))) return resolve(root, program);
  return program.includes("/") || statOf(join(tree, inside))?.isFile ? join(tree, inside) : program;
}

/** The cases that differ in a name that the command holds, each with only those names. */
export function casesFor(command: Command, { sweep }: Request): Combination[] {
  const held = new Set(command.flatMap(placeholdersIn));
  const narrowed = sweep.cases.map((values) =>
    Object.fromEntries(Object.entries(values).filter(([name]) => held.has(name)))
  );
  return [...groupBy(narrowed, nameOf).values()].flatMap((alike) => alike.slice(0, 1));
}

/** A command in a side's frozen folder. `values` are those of the case. */
export function jobOf(
  { project }: Request,
  { name, values: own, run }: ReadySide,
  { command, values, figures }: { command: Command; values: Combination; figures: FigureSource },
): Job<CommandJob> {
  const { suffix, artifact } = run.record;
  const [program = "", ...args] = fillCommand(command, { suffix, values: { ...own, ...values } }, `./${artifact}`);
  const found = programIn(run, program, project.root);
  const argv = [...launcherOf(run), ...ownProgram(found) ?? [found], ...args];
  const env = { PWD: run.tree, KERNEL_SWAP_SUFFIX: suffix, KERNEL_SWAP_ARTIFACT: join(run.tree, artifact) };
  return { sides: [name], data: { argv, cwd: run.tree, env, figures } };
}

/** One work for each benchmark and case, with a job for each side. */
export function planBench(request: Request, sides: readonly ReadySide[]): Work<CommandJob>[] {
  const { benches, project } = request;
  const source = figuresOf(project.settings);
  // The plan names a metric's unit, as it did in the journals of version 1 that a run may continue.
  const figures = source.kind === "metric" ? { kind: source.kind, metric: source.metric } : source;
  const namesCases = mayNameCases(figures);
  return benches.flatMap(({ text, command }) =>
    casesFor(command, request).map((values): Work<CommandJob> => {
      const prefix = [nameOf(values), benches.length > 1 ? text : ""].join(" ").trim() || undefined;
      const jobs = sides.map((side) => jobOf(request, side, { command, values, figures }))
        .map((job) => ({ ...job, data: { ...job.data, prefix } }));
      const id = prefix ?? (namesCases ? WHOLE_PROCESS : ONLY_WORK);
      return { id, name: prefix ?? text, cases: namesCases ? "unlisted" : undefined, jobs };
    })
  );
}
