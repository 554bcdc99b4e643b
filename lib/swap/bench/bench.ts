import { join, relative, resolve } from "node:path";
import { isCompiled } from "../../build/file_kinds.ts";
import { shown, staysInside } from "../../build/paths.ts";
import { distinct } from "../../core/collections.ts";
import type { Command } from "../../core/command_text.ts";
import { UserError } from "../../core/errors.ts";
import type { ResultSet } from "../../core/result_set.ts";
import { listSome, printable } from "../../core/text.ts";
import { inPlanOrder } from "../../experiment/case_order.ts";
import { measure, type PlanDraft } from "../../experiment/measure.ts";
import { tellFormats } from "../../experiment/measure_commands.ts";
import { type CommandJob, figureSettings } from "../../run/command/job.ts";
import { commandProtocol } from "../../run/command/protocol.ts";
import { statOf } from "../../system/files.ts";
import { hashFile } from "../../system/fingerprint.ts";
import { warn } from "../../system/terminal.ts";
import { saveRun, type VariantRun } from "../runs.ts";
import type { BuiltSide, ReadySide } from "../sides.ts";
import { type BenchSettings, journalIn, planBench, programIn, TOOL } from "./plan.ts";
import { describeSides } from "./resume.ts";

function confirmedHash({ tree, record: { artifact, hash } }: VariantRun): string {
  const path = join(tree, artifact);
  if (!statOf(path)) throw new UserError(`${shown(path)} is gone. Check that no build, job or check removes it.`);
  if (hashFile(path) === hash) return hash;
  throw new UserError(`${shown(path)} changed after its build. Check that no job or check writes to it.`);
}

/** Warns if every side would run a copy of the user's own program, such as one left by an earlier `make`. */
function warnIfUnbuilt(root: string, [program = ""]: Command, runs: readonly VariantRun[]): void {
  const own = resolve(root, program);
  if (!staysInside(relative(root, own)) || !statOf(own)?.isFile || !isCompiled(own)) return;
  const hash = hashFile(own);
  const copies = runs.map((run) => programIn(run, program, root));
  if (copies.length < 2 || !copies.every((copy) => statOf(copy)?.isFile && hashFile(copy) === hash)) return;
  warn(`${program} is your own file in every variant's folder. Unless it loads the artifact, benchmark {artifact}.`);
}

/** Benchmarks the sides of `timed` in interleaved rounds, and gives a set for each. `all` are kept for `--resume`. */
export async function runBench(
  root: string,
  { all, timed }: { all: readonly BuiltSide[]; timed: readonly ReadySide[] },
  settings: BenchSettings,
  say: (line: string) => void,
): Promise<ResultSet[]> {
  const { figures, run, out, isSweep, compare } = settings;
  if (timed.length === 0) return [];
  const commands = settings.commands.map(({ command }) => command);
  const { unit = "ms", higherIsBetter = false } = figures.kind === "metric" ? figures : {};
  const draft: PlanDraft<CommandJob> = {
    tool: TOOL,
    unit,
    higherIsBetter,
    goal: isSweep ? "winner" : "ranking",
    extra: describeSides(all),
    work: planBench(root, timed, settings),
    settings: { bench: commands.length === 1 ? commands[0] : commands, ...figureSettings(figures) },
    inputs: { binaries: Object.fromEntries(timed.map(({ name, run }) => [name, confirmedHash(run)])) },
  };
  for (const command of commands) warnIfUnbuilt(root, command, distinct(timed.map(({ run }) => run)));
  for (const frozen of distinct(all.map(({ run }) => run))) {
    frozen.record.journal = relative(root, resolve(journalIn(out)));
    saveRun(frozen);
  }

  const sides = timed.map(({ name }) => name);
  const rounds = run.rounds.kind === "auto" ? "until the order is clear" : `in ${run.rounds.count} rounds`;
  const measured = await measure(draft, run, {
    protocol: commandProtocol,
    outputs: [{ prefix: join(out, "/"), sides }],
    compare,
    describesMachine: true,
    onReady: () => say(printable(`Benchmarking ${listSome(sides, 6)} ${rounds}...`)),
    onFinish: figures.kind === "format" ? tellFormats() : undefined,
  });
  const sets = inPlanOrder(measured.sets(), draft.work.map(({ id }) => id));
  return sets.map((set, i) => ({ ...set, label: sides[i] ?? set.label }));
}
