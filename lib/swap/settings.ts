// The flags, typed or from a file, become typed settings here, with a part for each stage.
import { join } from "node:path";
import { STATE_FOLDER } from "../build/project/state_folder.ts";
import { gateOf } from "../cli/flags/judging.ts";
import { READ_ARGUMENTS } from "../cli/flags/reading.ts";
import { REPORT_ARGUMENTS, reportsOf } from "../cli/flags/reporting.ts";
import { runSettingsOf } from "../cli/flags/running.ts";
import { distinct } from "../core/collections.ts";
import { parseCommand } from "../core/command_text.ts";
import { UserError } from "../core/errors.ts";
import { checkPlaceholders, placeholdersIn } from "../core/sweep/placeholders.ts";
import { isTuning, namesOf, readSweep, type Sweep } from "../core/sweep/sweep.ts";
import type { Gate } from "../experiment/judge_pairs.ts";
import { type ReportPaths, reportsToStdout } from "../experiment/report_files.ts";
import { type FigureSource, figureSourceOf } from "../run/command/job.ts";
import { concealer } from "../system/secrets.ts";
import { note, print } from "../system/terminal.ts";
import { type BenchSettings, type CheckSettings, journalIn } from "./bench/plan.ts";
import type { VariantBuildSettings } from "./builds.ts";
import { type Choices, choicesAmong, settle } from "./choices.ts";
import { ARGUMENTS, type SwapFlags } from "./flags.ts";
import type { JobSettings } from "./jobs.ts";
import { OWN_NAMES } from "./names.ts";
import type { Project } from "./project.ts";
import { readSides, type VariantSide } from "./sides.ts";

/** The rounds of a ranking, unless the user gives a number. A sweep chooses its own. */
const RANKING_ROUNDS = 10;
const JOB_KINDS = ["test", "nsys", "ncu"] as const;

/** These would do nothing without --bench. */
const BENCH_FLAGS = [
  "out",
  "metric",
  "baseline",
  "resume",
  "retryFailed",
  "detach",
  "cancel",
  "threshold",
  "winners",
  ...Object.keys({ ...READ_ARGUMENTS, ...REPORT_ARGUMENTS }),
] as (keyof typeof ARGUMENTS)[];

export interface SwapSettings {
  project: Project;
  sweep: Sweep;
  sides: readonly VariantSide[];
  build: VariantBuildSettings;
  check?: CheckSettings;
  jobs: JobSettings;
  bench?: BenchSettings;
  gate: Gate;
  reports: ReportPaths;
  /** The files that no report may replace. */
  inputs: readonly string[];
  /** Prints a line of the transcript, which leaves stdout to a report that goes there. */
  say(line?: string): void;
}

/** Refuses flags that would do nothing, or that lack what they need. */
function checkFlags(flags: SwapFlags, choices: Choices): void {
  const wantsBench = flags.typed.has("bench");
  const wantsCheck = flags.typed.has("check");
  const lacksCommand = (role: string): UserError =>
    new UserError(`--${role} needs a command. Give one, or set \`${role}:\` in kernel_swap.yaml.`);
  const idle = wantsBench
    ? undefined
    : BENCH_FLAGS.find((name) => flags.typed.has(name) && [flags[name]].flat().some(Boolean));
  if (idle) throw new UserError(`${ARGUMENTS[idle].flags.at(-1)} needs --bench.`);
  if (wantsBench && choices.bench.length === 0) throw lacksCommand("bench");
  if (wantsCheck && choices.check === "") throw lacksCommand("check");
  if (flags.typed.has("wait") && !JOB_KINDS.some((kind) => flags[kind])) {
    throw new UserError("--wait has no job to follow. Add --test, --nsys or --ncu.");
  }
  if (flags.typed.has("slurm") && !wantsBench && !wantsCheck) {
    throw new UserError("--slurm needs --bench or --check. --test submits a job file.");
  }
  if (choices.inPlace && flags.buildsAtOnce > 1) {
    throw new UserError("--in-place builds in the project itself, so only one at a time. Leave out -j.");
  }
}

/** Fails on braces that would stay as they are, and on values that would change nothing. */
function checkBraces(choices: Choices, { sweep, check, bench }: SwapSettings): void {
  const building = [choices.build, choices.artifact];
  const names = namesOf(sweep);
  if (names.length === 0) return;
  const caseNames = sweep.caseParameters.map(({ name }) => name);
  const misplaced = building.flatMap(placeholdersIn).find((name) => caseNames.includes(name));
  if (misplaced !== undefined) {
    throw new UserError(`The build holds {${misplaced}}, but all cases share one build. Make it a --param.`);
  }
  const texts = [...building, ...check?.command ?? [], ...choices.bench];
  // Without a benchmark, a name that only the benchmark takes is no slip.
  if (!bench) return checkPlaceholders(texts, { wanted: [], allowed: [...names, ...OWN_NAMES] });
  checkPlaceholders(texts, { wanted: names, allowed: OWN_NAMES });
  checkPlaceholders([...building, ...choices.bench], { wanted: names, allowed: OWN_NAMES });
}

function figuresOf({ metric, format, value, unit, higherIsBetter }: Choices): FigureSource {
  const given = Object.entries({ metric, format, value, unit }).filter(([, text]) => text !== "");
  return figureSourceOf({ ...Object.fromEntries(given), higherIsBetter });
}

export async function swapSettings(flags: SwapFlags, root: string): Promise<SwapSettings> {
  const choices = settle(choicesAmong(flags));
  checkFlags(flags, choices);
  const wantsBench = flags.typed.has("bench");
  const wantsCheck = choices.check !== "" && (wantsBench || flags.typed.has("check"));
  const project: Project = { root, ...choices };
  const sweep = await readSweep(choices, OWN_NAMES);
  const sides = readSides(project, sweep, { ...flags, baseline: wantsBench ? choices.baseline : undefined });

  const files = JOB_KINDS.filter((kind) => flags[kind]).map((kind) => ({ kind, file: choices[`${kind}Job`] }));
  const jobFiles = files.map(({ file }) => file);
  const { cases } = sweep;
  const isSweep = isTuning(sweep);
  const { rounds = isSweep ? "auto" : RANKING_ROUNDS, out = join(STATE_FOLDER, "bench") } = flags;
  // Without --slurm, --sbatch is meant for the job files alone.
  const run = runSettingsOf({ ...flags, rounds, sbatch: flags.slurm || files.length === 0 ? flags.sbatch : [] });
  const gate = gateOf(flags);
  const reports = reportsOf(flags);
  const isStdoutTaken = reportsToStdout(reports);

  function benchSettings(): BenchSettings {
    const commands = distinct(choices.bench).map((text) => ({
      text: concealer().text(text),
      command: parseCommand(text, "bench"),
    }));
    return { commands, cases, figures: figuresOf(choices), run, out, isSweep, compare: gate.compare };
  }

  const freezes = wantsBench || wantsCheck || files.length > 0;
  const settings: SwapSettings = {
    project,
    sweep,
    sides,
    build: { atOnce: flags.buildsAtOnce, isSweep, freezes, out, jobFiles },
    check: wantsCheck ? { command: parseCommand(choices.check, "check"), cases, run } : undefined,
    jobs: { files, sbatch: flags.sbatch, waits: flags.wait || wantsBench },
    bench: wantsBench ? benchSettings() : undefined,
    gate,
    reports,
    inputs: ["kernel_swap.yaml", ...flags.settingsFiles, journalIn(out), ...jobFiles].filter((input) => input !== "-"),
    say: (line = "") => isStdoutTaken ? note(line) : print(line),
  };
  checkBraces(choices, settings);
  return settings;
}
