import { join } from "node:path";
import { cleanBuilds, openProject } from "../build/commits/checkouts.ts";
import { type RunFlags, runSettingsOf } from "../cli/flags/running.ts";
import { UserError } from "../core/errors.ts";
import { nameOf } from "../core/sweep/parameters.ts";
import { describeSweep, isTuning, namesOf, readSweep, type Sweep, type SweepText } from "../core/sweep/sweep.ts";
import { inPlanOrder } from "../experiment/case_order.ts";
import { type Gate, judgePairs } from "../experiment/judge_pairs.ts";
import { checkSweepFlags, judgeSweep } from "../experiment/judge_sweep.ts";
import { checkCluster, measure, type Measured, type PlanDraft } from "../experiment/measure.ts";
import { publish } from "../experiment/publish.ts";
import { checkReports, type ReportPaths } from "../experiment/report_files.ts";
import { labelSets } from "../experiment/selection.ts";
import { AUTO_ROUNDS_ADVICE } from "../report/pairs/advice.ts";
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
  gate: Gate,
): Promise<Measured> {
  const { warmup, gpus } = options;
  const prefix = join(options.out, "/");
  const figures = figureSourceOf(options);
  const filter = gate.filter?.source;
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
    compare: gate.compare,
    onFinish: tellFormats(),
  });
}

/** Times the commands in interleaved rounds, and judges them as `compare` does. Gives the exit status. */
export async function runVersus(options: VersusOptions, gate: Gate, reports: ReportPaths): Promise<number> {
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
  checkSweepFlags(sweep, gate, reports);
  await checkReports(reports, [journalPath({ prefix: join(options.out, "/") })]);
  const measured = await measureCommands(sides, { sweep, refSides }, options, gate);
  const sets = measured.sets();
  if (gate.filter && sets.every(({ cases }) => cases.length === 0)) {
    throw matchesNoCase(gate.filter.source);
  }
  note(`The results are in ${options.out}.`);
  if (isTuning(sweep)) {
    return await publish(judgeSweep(inPlanOrder(sets, sweep.cases.map(nameOf)), gate, { sweep, sides }), reports);
  }
  const labelled = labelSets(sets, sides.map(({ name }) => name));
  // The filter has done its work already.
  const compare = { ...gate.compare, moreRounds: AUTO_ROUNDS_ADVICE };
  return await publish(judgePairs(labelled, { compare, failOn: gate.failOn }), reports);
}
