import { join } from "node:path";
import { cleanBuilds, openProject } from "../build/commits/checkouts.ts";
import { type RunFlags, runSettingsOf } from "../cli/flags/running.ts";
import { UserError } from "../core/errors.ts";
import { countUnfinished } from "../core/result_set.ts";
import { nameOf } from "../core/sweep/parameters.ts";
import { describeSweep, isTuning, namesOf, readSweep, type Sweep, type SweepText } from "../core/sweep/sweep.ts";
import { plural } from "../core/text.ts";
import { inPlanOrder } from "../experiment/case_order.ts";
import { checkConclusion, conclude } from "../experiment/conclude.ts";
import type { ConcludeOptions } from "../experiment/findings.ts";
import { checkCluster, measure, type Measured, type PlanDraft } from "../experiment/measure.ts";
import { checkTuningReports, concludeTuning } from "../experiment/tuning.ts";
import { AUTO_ROUNDS_ADVICE } from "../report/advice.ts";
import { WALL_TIME } from "../run/command/answer.ts";
import { type CommandJob, type FigureFlags, figureSettings, figureSourceOf } from "../run/command/job.ts";
import { checkBraces, matchesNoCase, planCommands } from "../run/command/plan.ts";
import { commandProtocol } from "../run/command/protocol.ts";
import { arrangeSides, checkMasks, type CommandSide } from "../run/command/sides.ts";
import type { FinishedProcess } from "../run/executor.ts";
import { journalPath } from "../run/output.ts";
import { note, print } from "../system/terminal.ts";
import { bisectFlagsOf } from "./bisect_flags.ts";
import {
  buildRefSides,
  checkBuildBraces,
  commitsOfSides,
  findRefSides,
  placeSides,
  type RefFlags,
  type RefSide,
} from "./commit_sides.ts";
import { sweepSides } from "./sweep_sides.ts";

export interface VersusOptions extends RefFlags, FigureFlags, Omit<RunFlags, "resume">, SweepText {
  /** The values of `--param` that the others are compared with. */
  baseline?: string;
  winners?: string;
  dryRun?: boolean;
  /** Delete the kept builds first. */
  clean?: boolean;
  warmup: number;
  resume: boolean;
  out: string;
}

/** Gives a listener that says, once for each, which format the figures are read from. */
export function tellFormats(): (finished: FinishedProcess) => void {
  const told = new Set<string>();
  return ({ record: { format, work, results } }) => {
    if (format === undefined || told.has(format)) return;
    // The wall time is dropped where the program should have printed cases.
    if (format === WALL_TIME && !results.some((result) => result.case === work)) return;
    told.add(format);
    note(format === WALL_TIME ? "The figure is each process's wall time." : `Reading the figures from ${format}.`);
  };
}

async function measureCommands(
  sides: readonly CommandSide[],
  { sweep, refSides }: { sweep: Sweep; refSides: readonly RefSide[] },
  options: VersusOptions,
  concluding: ConcludeOptions,
): Promise<Measured> {
  const { warmup, gpus } = options;
  const prefix = join(options.out, "/");
  const figures = figureSourceOf(options);
  const filter = concluding.filter?.source;
  if (refSides.length > 0) await checkCluster(runSettingsOf(options), [prefix]);
  await buildRefSides(refSides);
  const commits = await commitsOfSides(sides, refSides, options);
  const hasCommits = Object.keys(commits).length > 0;
  const work = planCommands(sides, { cases: sweep.cases, figures, filter });
  if (gpus !== undefined && /^all$|,/.test(gpus) && work.length === 1) {
    note("All sides and rounds of a benchmark stay on one GPU. With --case, each value can have its own.");
  }
  const draft: PlanDraft<CommandJob> = {
    tool: "versus",
    goal: isTuning(sweep) ? "winner" : undefined,
    work,
    warmup,
    settings: {
      build: options.build,
      env: options.envs,
      cwd: options.cwds,
      prepare: options.prepares,
      filter,
      ...figureSettings(figures),
    },
    inputs: { commands: options.commands, commits: refSides.map(({ commit = "edited" }) => commit) },
    commits: hasCommits ? commits : undefined,
    extra: hasCommits ? { bisect: bisectFlagsOf(options) } : undefined,
  };
  return await measure(draft, runSettingsOf(options), {
    protocol: commandProtocol,
    outputs: [{ prefix, sides: sides.map(({ name }) => name), holdsOneRun: true }],
    specs: "default",
    describesMachine: true,
    compare: concluding.compare,
    onFinish: tellFormats(),
  });
}

/** Times the commands in interleaved rounds, and concludes as `compare` does. Gives the exit status. */
export async function runVersus(options: VersusOptions, concluding: ConcludeOptions): Promise<number> {
  if (options.out === "") throw new UserError("-o is empty. Name a folder.");
  runSettingsOf(options);
  if (options.clean && !options.dryRun) await cleanBuilds(await openProject(options));
  if (options.commands.length === 0) {
    if (options.clean) return 0;
    throw new UserError("Name the benchmark's COMMAND, as in: versus old/bench new/bench. See --help.");
  }
  const sweep = await readSweep(options, ["out"]);
  checkBuildBraces(options, namesOf(sweep));
  const refSides = await findRefSides(options);
  const sides = sweepSides(arrangeSides(placeSides(options, refSides)), sweep, options.baseline);
  checkBraces(sides, sweep);
  checkMasks(sides, options);
  if (options.dryRun) {
    for (const line of describeSweep(sweep, sides.map(({ name }) => name))) print(line);
    return 0;
  }
  const inputs = [journalPath({ prefix: join(options.out, "/") })];
  const tuning = { ...concluding, winners: options.winners };
  checkTuningReports(sweep, tuning, inputs);
  await checkConclusion(concluding, { inputs });
  const measured = await measureCommands(sides, { sweep, refSides }, options, concluding);
  const sets = measured.sets();
  if (concluding.filter && sets.every(({ cases }) => cases.length === 0)) {
    throw matchesNoCase(concluding.filter.source);
  }
  note(`The results are in ${options.out}.`);
  // The sides have their labels already, and the filter has done its work.
  const labels = sets.length === 1 ? sides.map(({ name }) => name) : [];
  const compare = { ...concluding.compare, moreRounds: AUTO_ROUNDS_ADVICE };
  const status = isTuning(sweep)
    ? await concludeTuning(inPlanOrder(sets, sweep.cases.map(nameOf)), { sweep, sides }, tuning)
    : await conclude(sets, { ...concluding, labels, filter: undefined, compare });
  const lost = countUnfinished(sets);
  if (lost === 0) return status;
  throw new UserError(`${plural(lost, "process", "processes")} never ran, so the verdict is not final. Add --resume.`);
}
