import { isAbsolute, join, relative, resolve } from "node:path";
import { groupBy } from "../../core/collections.ts";
import { UserError } from "../../core/errors.ts";
import { isRecord, type Json } from "../../core/json.ts";
import type { ResultSet } from "../../core/result_set.ts";
import { recoverJournal } from "../../run/journal_file.ts";
import { journalPath } from "../../run/output.ts";
import type { Work } from "../../run/plan.ts";
import { statOf } from "../../system/files.ts";
import { hashFile } from "../../system/fingerprint.ts";
import { describeMachine } from "../../system/specs.ts";
import { note, warn } from "../../system/terminal.ts";
import type { Command as CommandTemplate } from "../../build/command_text.ts";
import { fillCommand } from "../../workloads/variants/names.ts";
import { isCompiled } from "../../build/file_kinds.ts";
import { staysInside } from "../../build/paths.ts";
import type { Targets } from "../../workloads/variants/make_targets.ts";
import { defineMetric, type Metric } from "../../results/metric.ts";
import { holdRun, launcherOf, readRun, type Run, saveRun, sourcesKey } from "../../workloads/variants/runs.ts";
import { shown } from "../../workloads/variants/project.ts";
import { copyRulesOf, overlay } from "../../workloads/variants/copies.ts";
import { surveyProject } from "../../build/survey.ts";
import { headOf } from "../../build/tree.ts";
import { measure } from "../../experiment/measure.ts";
import type { Entrant } from "./building.ts";
import { type VariantCall, variantProtocol } from "./protocol.ts";
import { type Request, runFlagsOf } from "./request.ts";

const TOOL = "kernel_swap";

/** A program of the project is taken from the frozen copy, however the user wrote its path. */
function programIn({ tree }: Run, program: string, root: string): string {
  const inside = isAbsolute(program) ? relative(root, program) : program;
  if (!staysInside(join(inside))) return resolve(root, program);
  return program.includes("/") || statOf(join(tree, inside))?.isFile ? join(tree, inside) : program;
}

function caseOf(
  id: string,
  { project }: Request,
  command: CommandTemplate,
  runs: readonly Run[],
  metric?: Metric,
): Work<VariantCall> {
  const jobs = runs.map((run) => {
    const { suffix, artifact } = run.record;
    const [program = "", ...args] = fillCommand(command, suffix, `./${artifact}`);
    const argv = [...launcherOf(run), programIn(run, program, project.root), ...args];
    const env = { PWD: run.tree, KERNEL_SWAP_SUFFIX: suffix, KERNEL_SWAP_ARTIFACT: join(run.tree, artifact) };
    return { sides: [suffix], data: { argv, cwd: run.tree, env, metric } };
  });
  return { id, name: id === "bench" ? project.settings.bench : id, jobs };
}

function soundRuns(entrants: readonly Entrant[]): Run[] {
  return entrants.flatMap(({ run, failure }) => run && !failure ? [run] : []);
}

/** Runs the check once for each variant, where the benchmark would run. Those that fail it get a failure. */
export async function runChecks(request: Request, check: CommandTemplate, entrants: readonly Entrant[]): Promise<void> {
  const runs = soundRuns(entrants);
  const [first] = runs;
  if (!first) return;
  request.say(`Checking ${runs.map(({ record }) => record.suffix).join(", ")}...`);
  const folder = shown(first.folder);
  const sides = runs.map(({ record }) => record.suffix);
  const measured = await measure(
    { tool: TOOL, work: [caseOf("check", request, check, runs)], settings: {} },
    {
      ...runFlagsOf(request.flags),
      rounds: 1,
      maxRounds: undefined,
      maxTime: undefined,
      resume: false,
      retryFailed: false,
      detach: false,
    },
    { protocol: variantProtocol, outputs: [{ prefix: join(folder, "check."), sides }] },
  );
  const measurements = measured.measurements();
  for (const entrant of entrants.filter(({ name }) => sides.includes(name))) {
    const { status, detail = "it gave no result", log } = measurements.find(({ side }) => side === entrant.name) ?? {};
    if (status !== "ok") entrant.failure = { cause: "test", detail, log: log && join(folder, log) };
  }
}

function journalOf({ out }: Request): string {
  return journalPath({ prefix: join(out, "/") });
}

/** The frozen runs of the benchmark that `--resume` continues, if there is one. The caller holds the project's lock. */
export async function findResumed(request: Request, { made }: Targets): Promise<Entrant[] | undefined> {
  const { project, variants } = request;
  const last = recoverJournal(journalOf(request)).runs.at(-1);
  if (last?.tool !== TOOL || !isRecord(last.extra) || !Array.isArray(last.extra.variants)) return undefined;
  const refuse = (cause: string): Error =>
    new UserError(`Cannot resume ${journalOf(request)}: ${cause}. Leave out --resume to start afresh.`);
  const stored = last.extra.variants.filter(isRecord);
  const names = stored.map(({ name }) => name).join(", ");
  if (names !== variants.map(({ name }) => name).join(", ")) throw refuse(`it ranks ${names}`);
  const survey = surveyProject(copyRulesOf(project), made);
  const entrants: Entrant[] = [];
  for (const [i, variant] of variants.entries()) {
    const { name } = variant;
    const { folder, failure } = stored[i]!;
    const run = failure ? undefined : readRun(project, String(folder));
    if (!failure && !run) throw refuse(`the run folder of ${name} is gone`);
    const isCurrent = !run || run.record.sources === sourcesKey(project, name, overlay(survey, project, variant));
    // Jobs can be cancelled whatever has become of the sources.
    if (!isCurrent && !request.flags.cancel) throw refuse(`the sources or the build command of ${name} have changed`);
    if (run) await holdRun(run.folder);
    entrants.push({ name, run, failure: failure as Entrant["failure"] });
  }
  note("Going on with the binaries that the benchmark started with.");
  return entrants;
}

function confirmedHash({ tree, record: { artifact, hash } }: Run): string {
  const path = join(tree, artifact);
  if (hashFile(path) === hash) return hash;
  throw new UserError(`${shown(path)} changed after its build. Check that no job or check writes to it.`);
}

/**
 * Warns of variants with one and the same binary, which most often means that the build never read the swapped files.
 */
function warnOfTwins(hashes: Readonly<Record<string, string>>): void {
  for (const names of groupBy(Object.keys(hashes), (name) => hashes[name]).values()) {
    if (names.length > 1) {
      warn(`${names.join(" and ")} have the same binary. Check that the build reads the swapped files.`);
    }
  }
}

/** Warns if every variant would run a copy of the user's own program, such as one left by an earlier `make`. */
function warnIfUnbuilt({ project: { root } }: Request, [program = ""]: CommandTemplate, runs: readonly Run[]): void {
  const own = resolve(root, program);
  if (!staysInside(relative(root, own)) || !statOf(own)?.isFile || !isCompiled(own, () => headOf(own))) return;
  const hash = hashFile(own);
  const copies = runs.map((run) => programIn(run, program, root));
  if (copies.length < 2 || !copies.every((copy) => statOf(copy)?.isFile && hashFile(copy) === hash)) return;
  warn(`${program} is your own file in every variant's folder. Unless it loads the artifact, benchmark {artifact}.`);
}

/** Benchmarks the sound variants in interleaved rounds. Gives a set for each variant, sound or not. */
export async function runBench(
  request: Request,
  bench: CommandTemplate,
  entrants: readonly Entrant[],
): Promise<ResultSet[]> {
  const { project: { root, settings }, flags, out } = request;
  const runs = soundRuns(entrants);
  const source = journalOf(request);
  const { metric, unit } = settings.metric === ""
    ? { metric: undefined, unit: "ms" }
    : defineMetric(settings.metric, settings.unit);
  const { higherIsBetter } = settings;
  const sides = runs.map(({ record }) => record.suffix);
  const hashes = Object.fromEntries(runs.map((run) => [run.record.suffix, confirmedHash(run)]));
  warnOfTwins(hashes);
  warnIfUnbuilt(request, bench, runs);
  for (const run of runs) {
    run.record.journal = relative(root, resolve(source));
    saveRun(run);
  }
  const specs = flags.slurm ? undefined : await describeMachine(Number.parseInt(flags.gpus ?? "") || 0, "default");
  const variants = entrants.map(({ name, run, failure }): Json => ({ name, folder: run?.id, failure }));
  const draft = {
    tool: TOOL,
    unit,
    higherIsBetter,
    extra: { variants, specs },
    work: [caseOf("bench", request, bench, runs, metric)],
    settings: {
      "--bench": bench,
      "--metric": [settings.metric, settings.unit, higherIsBetter],
      "the binaries": hashes,
    },
  };
  const measured = runs.length === 0 ? undefined : await measure(draft, runFlagsOf(request.flags), {
    protocol: variantProtocol,
    outputs: [{ prefix: join(out, "/"), sides }],
    onReady: () => request.say(`Benchmarking ${sides.join(", ")} in ${flags.rounds} rounds...`),
  });
  const sets = measured?.sets() ?? [];
  return entrants.map(({ name, failure }) => {
    const set = sets[sides.indexOf(name)];
    if (set && !failure) return { ...set, label: name, specs };
    const failures = failure ? [{ status: "failed" as const, ...failure }] : [];
    const cases = [{ name: settings.bench, observations: [], failures }];
    return { label: name, source, kind: "other", unit, higherIsBetter, specs, cases };
  });
}
