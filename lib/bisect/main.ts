import { join } from "node:path";
import { type BuildFlags, openProject } from "../build/commits/checkouts.ts";
import type { Repository } from "../build/commits/repository.ts";
import { type RunFlags, runSettingsOf } from "../cli/flags/running.ts";
import { bisect } from "../compare/bisect/search.ts";
import type { Bisection, Direction, Lab, Range, SearchOptions } from "../compare/bisect/types.ts";
import { distinct } from "../core/collections.ts";
import { UserError } from "../core/errors.ts";
import { namesOf, readSweep } from "../core/sweep/sweep.ts";
import { printable } from "../core/text.ts";
import type { Gate } from "../experiment/judge_pairs.ts";
import { checkCluster } from "../experiment/measure.ts";
import { publish } from "../experiment/publish.ts";
import { checkReports, type ReportPaths } from "../experiment/report_files.ts";
import { RUN_DEFAULTS } from "../experiment/run_settings.ts";
import { type FigureFlags, figureSourceOf } from "../run/command/job.ts";
import { checkBraces } from "../run/command/plan.ts";
import { arrangeSides } from "../run/command/sides.ts";
import { LeftAsAsked } from "../run/executor.ts";
import { makeFolder } from "../system/files.ts";
import { selectGpus } from "../system/gpus.ts";
import { tryLock } from "../system/lock.ts";
import { note } from "../system/terminal.ts";
import { checkBuildBraces, checkCwds, warnOfOwnBuild } from "../versus/commit_sides.ts";
import { type Benchmark, CommitTimer } from "./commit_timer.ts";
import { branchesOf, lineBetween, resolveRange, spanBetween, subjectsOf } from "./history.ts";
import { describeStep, describeSubject } from "./report/blocks.ts";
import { judgeBisection } from "./report/findings.ts";
import { type BisectState, readState, statePath, stateToUse, writeState } from "./state.ts";

/** `good` and `bad` are refs. */
export interface BisectOptions extends Range, BuildFlags, FigureFlags, RunFlags {
  bench: string;
  env?: string;
  cwd?: string;
  prepares: readonly string[];
  case: readonly string[];
  warmup: number;
  find?: Direction;
  firstParent?: boolean;
  out: string;
}

/** Reads and checks the options, so that a slip shows before the first build. */
async function benchmarkOf(options: BisectOptions, { filter, compare }: Gate): Promise<Benchmark> {
  const { bench, env, cwd, prepares, warmup, out, gpus } = options;
  if (out === "") throw new UserError("-o is empty. Name a folder.");
  const run = runSettingsOf(options);
  if (gpus !== undefined) await selectGpus(gpus);
  const figures = figureSourceOf(options);
  const sweep = await readSweep({ param: [], case: options.case, where: [] }, ["out"]);
  const cwds = distinct([cwd]);
  checkCwds(cwds);
  const [side] = arrangeSides({ commands: [bench], envs: distinct([env]), cwds, prepares, labels: [] });
  if (!side) throw new RangeError("Cannot arrange the benchmark: expected a side");
  checkBraces([side], sweep);
  checkBuildBraces(options, namesOf(sweep));
  const project = await openProject(options);
  warnOfOwnBuild(project.repository, [bench]);
  return { project, side, figures, cases: sweep.cases, filter, warmup, compare, run, out };
}

function labOf(repository: Repository, timer: CommitTimer): Lab {
  return {
    line: (from, to) => lineBetween(repository, from, to),
    branches: (commit, parent) => branchesOf(repository, commit, parent),
    span: (from, to) => spanBetween(repository, from, to),
    time: (timing) => timer.time(timing),
    onSubject: (subject) => note(printable(describeSubject(subject))),
    onStep: (step) => note(printable(describeStep(step))),
  };
}

function searchOptionsOf(options: BisectOptions, { compare }: Benchmark): SearchOptions {
  const { rounds, maxRounds = RUN_DEFAULTS.maxRounds, find, firstParent } = options;
  return { direction: find, firstParent, compare, maxRounds: rounds === "auto" ? maxRounds : rounds };
}

/** This takes no lock, so that it works while another process waits for the jobs. */
async function cancelJobs(benchmark: Benchmark, state: BisectState | undefined): Promise<never> {
  if (state?.latest) await new CommitTimer(benchmark, state).time(state.latest, state.latest.name);
  throw new LeftAsAsked("The output has no Slurm jobs, so nothing was cancelled.");
}

async function search(range: Range, benchmark: Benchmark, options: BisectOptions): Promise<Bisection> {
  const { out } = options;
  makeFolder(out);
  const lock = await tryLock(`${statePath(out)}.lock`);
  if (!lock) throw new UserError(`Another bisect is writing to ${out}. Wait for it to end, or choose another -o.`);
  try {
    const earlier = readState(out);
    await checkCluster(benchmark.run, earlier?.latest ? [join(out, earlier.id, earlier.latest.name, "/")] : []);
    const state = stateToUse(range, earlier, options);
    writeState(out, state);
    const timer = new CommitTimer(benchmark, state);
    const bisection = await bisect(
      range,
      labOf(benchmark.project.repository, timer),
      searchOptionsOf(options, benchmark),
    );
    note(`The results of each timing are in ${timer.folder}.`);
    return bisection;
  } finally {
    lock.release();
  }
}

function commitsIn(bisection: Bisection): string[] {
  const tried = bisection.steps.map(({ commit }) => commit);
  if (bisection.kind === "unchanged") return tried;
  const { answer } = bisection;
  return distinct([...tried, answer.merge, ...answer.kind === "found" ? [answer.commit] : answer.candidates]);
}

/** Finds the commit that changed a benchmark's speed. Gives the exit status. */
export async function runBisect(options: BisectOptions, gate: Gate, reports: ReportPaths): Promise<number> {
  const benchmark = await benchmarkOf(options, gate);
  await checkReports(reports, [statePath(options.out)]);
  const { repository } = benchmark.project;
  const range = await resolveRange(repository, options);
  if (options.cancel) return await cancelJobs(benchmark, readState(options.out));
  const bisection = await search(range, benchmark, options);
  const messages = await subjectsOf(repository, commitsIn(bisection));
  return await publish(judgeBisection(bisection, { messages, hasAutoRounds: options.rounds === "auto" }), reports);
}
