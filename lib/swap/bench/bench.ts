import { join, relative, resolve } from "node:path";
import { isCompiled } from "../../build/file_kinds.ts";
import { shown, staysInside } from "../../build/paths.ts";
import { overlay, surveyProject } from "../../build/project/survey.ts";
import { distinct, groupBy } from "../../core/collections.ts";
import type { Command } from "../../core/command_text.ts";
import { UserError } from "../../core/errors.ts";
import { isRecord, type JsonRecord } from "../../core/json.ts";
import type { ResultSet } from "../../core/result_set.ts";
import { isTuning, type Sweep } from "../../core/sweep/sweep.ts";
import { listSome, plural, printable } from "../../core/text.ts";
import { inPlanOrder } from "../../experiment/case_order.ts";
import { measure, type PlanDraft } from "../../experiment/measure.ts";
import { refuseUnread, tellFormats } from "../../experiment/measure_commands.ts";
import { recordKernelsOf } from "../../kernels/record.ts";
import { WALL_TIME } from "../../run/command/answer.ts";
import { type CommandJob, figureSettings, type FigureSource } from "../../run/command/job.ts";
import { commandProtocol } from "../../run/command/protocol.ts";
import { recoverJournal } from "../../run/journal_file.ts";
import { storedIdentity } from "../../run/resume.ts";
import { statOf } from "../../system/files.ts";
import { hashCode, hashFile } from "../../system/fingerprint.ts";
import { note, warn } from "../../system/terminal.ts";
import { fillCommand } from "../names.ts";
import { copyRulesOf, type Project, swapOf, type Variant } from "../project.ts";
import { holdRun, readRun, saveRun, sourcesKey, type VariantRun, withView } from "../runs.ts";
import type { BuiltSide, ReadySide, SideFailure, VariantSide } from "../sides.ts";
import { type BenchSettings, journalIn, planBench, programIn, TOOL } from "./plan.ts";

/** Equal for two combinations whose builds made the same bytes, and which are benchmarked by the same commands. */
function keyOf({ name, values, run: { record } }: ReadySide, bench: BenchSettings): string {
  const commands = bench.commands.map(({ command }) => fillCommand(command, { suffix: record.suffix, values }, ""));
  // Two variants are never one, since a benchmark may load a variant's files itself.
  return JSON.stringify([record.suffix, record.outputs ?? name, commands]);
}

function warnOfIdleParameters(sweep: Sweep, groups: readonly (readonly ReadySide[])[]): void {
  const twins = groups.filter(({ length }) => length > 1);
  const [example] = twins;
  if (!example) return;
  const differsIn = (group: readonly ReadySide[], name: string): boolean =>
    group.some(({ values }) => values[name] !== group[0]?.values[name]);
  const idle = sweep.parameters.map(({ name }) => name).filter((name) => twins.some((group) => differsIn(group, name)));
  const isAlways = idle.every((name) => groups.every((group) => differsIn(group, name)));
  const spared = groups.flat().length - groups.length;
  const alike = listSome(example.map(({ name }) => name));
  const when = isAlways ? "" : " for some values";
  warn(printable(
    `${alike} build to the same bytes, so ${idle.join(" or ")} does nothing${when}. ` +
      `${plural(spared, "combination is", "combinations are")} not timed again. ` +
      "Check that the build and the kernel read it.",
  ));
}

/** Variants with one and the same binary most often mean that the build never read the swapped files. */
function warnOfEqualVariants(sides: readonly ReadySide[]): void {
  if (sides.every(({ variant }) => variant === sides[0]?.variant)) return;
  for (const group of groupBy(sides, ({ run }) => hashCode(join(run.tree, run.record.artifact))).values()) {
    const names = distinct(group.map(({ variant }) => variant.name));
    if (names.length < 2) continue;
    warn(`${names.join(" and ")} have the same binary. Check that the build reads the swapped files.`);
  }
}

/** Finds the combinations that need no timing of their own. Gives for each the name of the side that stands for it. */
export function findTwins(sides: readonly ReadySide[], sweep: Sweep, bench: BenchSettings): Map<string, string> {
  warnOfEqualVariants(sides);
  if (!isTuning(sweep)) return new Map();
  const groups = [...groupBy(sides, (side) => keyOf(side, bench)).values()];
  warnOfIdleParameters(sweep, groups);
  return new Map(groups.flatMap(([first, ...others]) => others.map(({ name }) => [name, first.name] as const)));
}

/** What the journal keeps of the sides, so that {@link findResumed} can find their builds. */
function describeSides(sides: readonly BuiltSide[]): JsonRecord {
  return { variants: sides.map(({ name, run, failure }) => ({ name, folder: run?.id, failure })) };
}

function readFailure(stored: unknown): SideFailure | undefined {
  if (!isRecord(stored)) return undefined;
  const log = typeof stored.log === "string" ? stored.log : undefined;
  return { cause: stored.cause === "test" ? "test" : "build", detail: String(stored.detail), log };
}

/** The sides of the benchmark that `--resume` continues, if there is one. The caller holds the project's lock. */
export async function findResumed(
  project: Project,
  sides: readonly VariantSide[],
  { out, run: { action } }: BenchSettings,
  made: ReadonlySet<string>,
): Promise<BuiltSide[] | undefined> {
  if (action === "start") return undefined;
  const last = recoverJournal(journalIn(out)).runs.at(-1);
  if (last?.tool !== TOOL || !isRecord(last.extra) || !Array.isArray(last.extra.variants)) {
    if (action !== "cancel") return undefined;
    throw new UserError(`There is no benchmark to cancel in ${out}. Check --out.`);
  }
  const refuse = (cause: string): Error =>
    new UserError(`Cannot resume ${journalIn(out)}: ${cause}. Leave out --resume to start afresh.`);
  const stored: Record<string, unknown>[] = last.extra.variants.filter(isRecord);
  const names = stored.map(({ name }) => String(name));
  if (names.join("\n") !== sides.map(({ name }) => name).join("\n")) throw refuse(`it ranks ${listSome(names, 10)}`);

  const survey = surveyProject(copyRulesOf(project, made));
  const keys = new Map<Variant, string>();
  const runs = new Map<unknown, VariantRun>();

  async function openRun(folder: unknown, { name, variant }: BuiltSide): Promise<VariantRun> {
    const run = readRun(project.root, String(folder));
    if (!run) throw refuse(`the run folder of ${name} is gone`);
    const { replacements } = swapOf(project, variant);
    const key = keys.get(variant) ?? sourcesKey(project, variant.name, overlay(survey, replacements));
    keys.set(variant, key);
    // Jobs can be cancelled whatever has become of the sources.
    if (run.record.sources !== key && action !== "cancel") {
      throw refuse(`the sources or the build command of ${name} have changed`);
    }
    await holdRun(run.folder);
    const viewed = await withView(project.root, run);
    runs.set(folder, viewed);
    return viewed;
  }

  const resumed: BuiltSide[] = [];
  for (const [i, side] of sides.entries()) {
    const { folder, failure } = stored[i] ?? {};
    if (failure) resumed.push({ ...side, failure: readFailure(failure) });
    else resumed.push({ ...side, run: runs.get(folder) ?? await openRun(folder, side) });
  }
  note("Going on with the binaries that the benchmark started with.");
  return resumed;
}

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

/** Commit 091b9df took wall time where no flag chose the figure, and a run that it began goes on so. */
function figuresToRead({ figures, run, out }: BenchSettings): FigureSource {
  const isUnchosen = figures.kind === "format" && !Object.values(figures.options).some(Boolean);
  if (!isUnchosen || (run.action === "start" && !run.isRepeat)) return figures;
  const last = recoverJournal(journalIn(out)).runs.at(-1);
  return last && storedIdentity(last)?.settings.format === "wall" ? { kind: "wall" } : figures;
}

/** Benchmarks the sides of `timed` in interleaved rounds, and gives a set for each. `all` are kept for `--resume`. */
export async function runBench(
  root: string,
  { all, timed }: { all: readonly BuiltSide[]; timed: readonly ReadySide[] },
  settings: BenchSettings,
  say: (line: string) => void,
): Promise<{ sets: ResultSet[]; isWallTime: boolean }> {
  const figures = figuresToRead(settings);
  const { run, out, isSweep, compare } = settings;
  if (timed.length === 0) return { sets: [], isWallTime: figures.kind === "wall" };
  const commands = settings.commands.map(({ command }) => command);
  const { unit = "ms", higherIsBetter = false } = figures.kind === "metric" ? figures : {};
  const work = planBench(root, timed, { ...settings, figures });
  const artifacts = new Map(timed.map(({ name, run }) => [name, join(run.tree, run.record.artifact)]));
  const draft: PlanDraft<CommandJob> = {
    tool: TOOL,
    unit,
    higherIsBetter,
    goal: isSweep ? "winner" : "ranking",
    extra: { ...describeSides(all), ...isSweep ? {} : await recordKernelsOf(work, artifacts) },
    work,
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
  const tellFormat = figures.kind === "format" ? tellFormats() : undefined;
  const measured = await measure(draft, run, {
    protocol: commandProtocol,
    outputs: [{ prefix: join(out, "/"), sides }],
    compare,
    describesMachine: true,
    onReady: () => say(printable(`Benchmarking ${listSome(sides, 6)} ${rounds}...`)),
    onFinish(finished) {
      tellFormat?.(finished);
      refuseUnread(finished);
    },
  });
  const sets = inPlanOrder(measured.sets(), draft.work.map(({ id }) => id));
  const formats = distinct(measured.processes.map(({ format }) => format));
  return {
    sets: sets.map((set, i) => ({ ...set, label: sides[i] ?? set.label })),
    isWallTime: figures.kind === "wall" || (formats.length === 1 && formats[0] === WALL_TIME),
  };
}
