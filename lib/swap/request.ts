import { join } from "node:path";
import { type RunFlags, runSettingsOf } from "../cli/flags/running.ts";
import { distinct } from "../core/collections.ts";
import { type Command, parseCommand } from "../core/command_text.ts";
import { UserError } from "../core/errors.ts";
import { isTuning, readSweep, type Sweep } from "../core/sweep/sweep.ts";
import type { ConcludeOptions } from "../experiment/findings.ts";
import { reportsToStdout } from "../experiment/report_files.ts";
import type { RunSettings } from "../experiment/run_settings.ts";
import { inputName, readText, statOf } from "../system/files.ts";
import { typable } from "../system/invocation.ts";
import { note, print, warn } from "../system/terminal.ts";
import { OWN_NAMES } from "./commands.ts";
import { checkName, nameFault, withSuffix } from "./names.ts";
import { hasFolder, listVariants, type Project, readVariant, sortFiles, type Variant } from "./project.ts";
import type { JobKind } from "./runs.ts";
import { BASELINE, type Choices, settle, STATE_FOLDER } from "./settings.ts";
import { parseChoices } from "./settings_file.ts";
import { listSides, type VariantSide } from "./sides.ts";

/** The rounds of a ranking, unless the user gives a number. A sweep chooses its own. */
const RANKING_ROUNDS = 10;

/** What the command line asks for. */
export interface SwapOptions {
  suffixes: readonly string[];
  all: boolean;
  /** The YAML file. Default: `kernel_swap.yaml`, if there is one. */
  config?: string;
  /** They beat those of the file. */
  choices: Partial<Choices>;
  jobKinds: readonly JobKind[];
  wait: boolean;
  wantsCheck: boolean;
  wantsBench: boolean;
  buildsAtOnce: number;
  dryRun: boolean;
  out?: string;
  run: Omit<RunFlags, "rounds"> & Partial<Pick<RunFlags, "rounds">>;
  concluding: ConcludeOptions;
  winners?: string;
}

/** The options and the YAML file together, read and checked. */
export interface Request extends Pick<SwapOptions, "config" | "wait" | "buildsAtOnce" | "concluding" | "winners"> {
  project: Project;
  sweep: Sweep;
  /** With a benchmark, the baseline comes first. */
  sides: readonly VariantSide[];
  /** The job files, in the order of submission. */
  jobs: readonly { kind: JobKind; file: string }[];
  /** The options for those jobs. */
  sbatch: readonly string[];
  check?: Command;
  /** Each is a case, or with `--case` several. */
  benches: readonly { text: string; command: Command }[];
  /** For the check and the benchmark. */
  run: RunSettings;
  /** The folder of the benchmark's journal. */
  out: string;
  /** Prints a line of the transcript, which leaves stdout to a report that goes there. */
  say(line?: string): void;
}

function readChoices({ config }: SwapOptions): Partial<Choices> {
  const file = config ?? ["kernel_swap.yaml", "kernel_swap.yml"].find((name) => statOf(name));
  return file === undefined ? {} : parseChoices(readText(file), inputName(file));
}

function lacksCommand(role: "check" | "bench"): UserError {
  return new UserError(`--${role} needs a command. Give one, or set \`${role}:\` in kernel_swap.yaml.`);
}

/** Every variant that can be used. */
function allNames(project: Project): string[] {
  const { variants, patterns } = project.settings;
  const names = listVariants(project).filter((name) => {
    const folder = withSuffix(variants, name);
    const isEmpty = sortFiles(project, folder).files.length === 0;
    const fault = nameFault(name) ?? (isEmpty ? `it has no ${patterns.join(" or ")} files` : undefined);
    if (fault) warn(`${folder} is left out: ${fault}.`);
    return !fault;
  });
  if (names.length > 0) return names;
  throw new UserError(`There is no variant in a folder named ${variants}. Run this in the project's folder.`);
}

function checkKernels(project: Project): void {
  const { kernels, patterns } = project.settings;
  if (!statOf(join(project.root, kernels))?.isDirectory) {
    throw new UserError(
      `kernel directory '${kernels}' does not exist. Name the one that the build reads with --kernels.`,
    );
  }
  if (sortFiles(project, kernels).files.length > 0) return;
  throw new UserError(`no ${patterns.join(" or ")} files found in '${kernels}'. Check --kernels and --pattern.`);
}

function readSides(project: Project, sweep: Sweep, { suffixes, all, wantsBench }: SwapOptions): VariantSide[] {
  if (suffixes.length === 0 && !all && !isTuning(sweep)) {
    const script = typable("kernel_swap");
    throw new UserError(`Usage: ${script} <suffix>... [--test] [--nsys] [--ncu]. See \`${script} --help\`.`);
  }
  const { baseline } = project.settings;
  const namesValues = isTuning(sweep) && baseline.includes("=");
  [...wantsBench && !namesValues ? [baseline] : [], ...suffixes].forEach(checkName);
  const named = [...suffixes, ...all ? allNames(project) : []];
  const built = named.length > 0 ? named : [BASELINE];
  const reference = namesValues ? built[0] ?? BASELINE : baseline;

  function variantOf(name: string): Variant {
    const isAsItStands = (wantsBench || isTuning(sweep)) && name === BASELINE && !hasFolder(project, name);
    return isAsItStands ? { name, files: [], ignored: [] } : readVariant(project, name);
  }
  const known = distinct([...wantsBench ? [reference] : [], ...built]).map(variantOf);
  // A sweep of the project as it stands swaps nothing, and so needs no folder of kernels.
  if (known.some(({ folder }) => folder !== undefined) || !isTuning(sweep)) checkKernels(project);
  const variants = known.filter(({ name }) => built.includes(name));
  const [first] = known;
  const values = namesValues ? baseline : undefined;
  return listSides(variants, sweep, wantsBench && first ? { variant: first, values } : undefined);
}

export async function readRequest(options: SwapOptions, root: string): Promise<Request> {
  const { config, wait, buildsAtOnce, concluding, winners, wantsCheck, wantsBench } = options;
  const project = { root, settings: settle(readChoices(options), options.choices) };
  const { settings } = project;
  const sweep = await readSweep(settings, [...OWN_NAMES, "out"]);
  if (wantsBench && settings.bench.length === 0) throw lacksCommand("bench");
  if (wantsCheck && settings.check === "") throw lacksCommand("check");
  const benches = distinct(wantsBench ? settings.bench : []).map((text) => ({
    text,
    command: parseCommand(text, "bench"),
  }));
  const check = (wantsCheck || wantsBench) && settings.check !== "" ? parseCommand(settings.check, "check") : undefined;
  const sides = readSides(project, sweep, options);

  const jobs = options.jobKinds.map((kind) => ({ kind, file: settings[`${kind}Job`] }));
  const { sbatch, slurm, rounds = isTuning(sweep) ? "auto" : RANKING_ROUNDS } = options.run;
  // Without --slurm, --sbatch is meant for the job files alone.
  const run = runSettingsOf({ ...options.run, rounds, sbatch: slurm || jobs.length === 0 ? sbatch : [] });
  const out = options.out ?? join(STATE_FOLDER, "bench");
  const isStdoutTaken = reportsToStdout(concluding.reports ?? {}) || winners === "-";
  const say = (line = ""): void => isStdoutTaken ? note(line) : print(line);
  return {
    config,
    wait,
    buildsAtOnce,
    concluding,
    winners,
    project,
    sweep,
    sides,
    jobs,
    sbatch,
    check,
    benches,
    run,
    out,
    say,
  };
}
