import { join, relative, resolve } from "node:path";
import { isCompiled } from "../build/file_kinds.ts";
import { staysInside } from "../build/paths.ts";
import { headOf } from "../build/tree.ts";
import { distinct } from "../core/collections.ts";
import type { Command } from "../core/command_text.ts";
import { UserError } from "../core/errors.ts";
import { countUnfinished, type ResultSet } from "../core/result_set.ts";
import { isTuning } from "../core/sweep/sweep.ts";
import { listSome, printable } from "../core/text.ts";
import { inPlanOrder } from "../experiment/case_order.ts";
import { measure, type PlanDraft } from "../experiment/measure.ts";
import { type CommandJob, figureSettings } from "../run/command/job.ts";
import { commandProtocol } from "../run/command/protocol.ts";
import { statOf } from "../system/files.ts";
import { hashFile } from "../system/fingerprint.ts";
import { warn } from "../system/terminal.ts";
import { tellFormats } from "../versus/main.ts";
import { figuresOf, journalOf, planBench, programIn, TOOL } from "./bench_plan.ts";
import { shown } from "./project.ts";
import type { Request } from "./request.ts";
import { describeSides } from "./resuming.ts";
import { saveRun, type VariantRun } from "./runs.ts";
import type { BuiltSide, ReadySide } from "./sides.ts";

function confirmedHash({ tree, record: { artifact, hash } }: VariantRun): string {
  const path = join(tree, artifact);
  if (!statOf(path)) throw new UserError(`${shown(path)} is gone. Check that no build, job or check removes it.`);
  if (hashFile(path) === hash) return hash;
  throw new UserError(`${shown(path)} changed after its build. Check that no job or check writes to it.`);
}

/** Warns if every side would run a copy of the user's own program, such as one left by an earlier `make`. */
function warnIfUnbuilt({ project: { root } }: Request, [program = ""]: Command, runs: readonly VariantRun[]): void {
  const own = resolve(root, program);
  if (!staysInside(relative(root, own)) || !statOf(own)?.isFile || !isCompiled(own, () => headOf(own))) return;
  const hash = hashFile(own);
  const copies = runs.map((run) => programIn(run, program, root));
  if (copies.length < 2 || !copies.every((copy) => statOf(copy)?.isFile && hashFile(copy) === hash)) return;
  warn(`${program} is your own file in every variant's folder. Unless it loads the artifact, benchmark {artifact}.`);
}

function draftPlan(
  request: Request,
  all: readonly BuiltSide[],
  timed: readonly ReadySide[],
): PlanDraft<CommandJob> {
  const { project: { settings }, benches, sweep } = request;
  const figures = figuresOf(settings);
  const { unit = "ms", higherIsBetter = false } = figures.kind === "metric" ? figures : {};
  const commands = benches.map(({ command }) => command);
  return {
    tool: TOOL,
    unit,
    higherIsBetter,
    goal: isTuning(sweep) ? "winner" : "ranking",
    extra: describeSides(all),
    work: planBench(request, timed),
    settings: { bench: commands.length === 1 ? commands[0] : commands, ...figureSettings(figures) },
    inputs: { binaries: Object.fromEntries(timed.map(({ name, run }) => [name, confirmedHash(run)])) },
  };
}

export interface BenchResults {
  /** One for each side that was timed. */
  sets: readonly ResultSet[];
  /** Some processes never ran, as in a Slurm job that was lost. */
  hasGaps: boolean;
}

/** Benchmarks the sides of `timed` in interleaved rounds. */
export async function runBench(
  request: Request,
  all: readonly BuiltSide[],
  timed: readonly ReadySide[],
): Promise<BenchResults> {
  const { project, benches, run: settings, concluding, out, say } = request;
  if (timed.length === 0) return { sets: [], hasGaps: false };
  const draft = draftPlan(request, all, timed);
  const runs = distinct(all.map(({ run }) => run));
  for (const { command } of benches) warnIfUnbuilt(request, command, distinct(timed.map(({ run }) => run)));
  for (const run of runs) {
    run.record.journal = relative(project.root, resolve(journalOf(request)));
    saveRun(run);
  }
  const sides = timed.map(({ name }) => name);
  const rounds = settings.rounds.kind === "auto" ? "until the order is clear" : `in ${settings.rounds.count} rounds`;
  const measured = await measure(draft, settings, {
    protocol: commandProtocol,
    outputs: [{ prefix: join(out, "/"), sides }],
    compare: concluding.compare,
    describesMachine: true,
    onReady: () => say(printable(`Benchmarking ${listSome(sides, 6)} ${rounds}...`)),
    onFinish: figuresOf(project.settings).kind === "format" ? tellFormats() : undefined,
  });
  const sets = inPlanOrder(measured.sets(), draft.work.map(({ id }) => id));
  return {
    sets: sets.map((set, i) => ({ ...set, label: sides[i] ?? set.label })),
    hasGaps: countUnfinished(sets) > 0,
  };
}
