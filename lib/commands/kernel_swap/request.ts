import { join } from "node:path";
import { distinct } from "../../core/collections.ts";
import { UserError } from "../../core/errors.ts";
import { inputName, readText, statOf } from "../../system/files.ts";
import { note, print, warn } from "../../system/terminal.ts";
import { type Command, parseCommand } from "../../build/command_text.ts";
import { checkName, nameFault, withSuffix } from "../../workloads/variants/names.ts";
import {
  hasFolder,
  listVariants,
  type Project,
  readVariant,
  sortFiles,
  type Variant,
} from "../../workloads/variants/project.ts";
import type { JobKind } from "../../workloads/variants/runs.ts";
import { BASELINE, type Choices, parseChoices, settle, STATE_FOLDER } from "../../workloads/variants/settings.ts";
import { reportsToStdout } from "../reporting.ts";
import type { RunSettings } from "../../experiment/run_settings.ts";
import { type Flags, SETTING_ARGUMENTS } from "./command.ts";

/** What the user asked for, from the flags and the YAML file. */
export interface Request {
  flags: Flags;
  project: Project;
  /** With `bench`, the baseline comes first. */
  variants: readonly Variant[];
  /** The job files, in the order of submission. */
  jobs: readonly { kind: JobKind; file: string }[];
  check?: Command;
  bench?: Command;
  /** The folder of the benchmark's journal. */
  out: string;
  /** Prints a line of the transcript, which leaves stdout to a report that goes there. */
  say(line?: string): void;
}

function readChoices(config: string | undefined): Partial<Choices> {
  const file = config ?? ["kernel_swap.yaml", "kernel_swap.yml"].find((name) => statOf(name));
  return file === undefined ? {} : parseChoices(readText(file), inputName(file));
}

function flagChoices(flags: Flags): Partial<Choices> {
  const given = (Object.keys(SETTING_ARGUMENTS) as (keyof Choices)[]).map((key) => [key, flags[key]] as const);
  // A flag that stands alone leaves its value to the file.
  return Object.fromEntries(given.filter(([, value]) => value !== undefined && String(value) !== ""));
}

function commandFor(role: "check" | "bench", { settings }: Project): Command {
  if (settings[role] !== "") return parseCommand(settings[role], role);
  throw new UserError(`--${role} needs a command. Give one, or set \`${role}:\` in kernel_swap.yaml.`);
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

export function readRequest(flags: Flags, root: string): Request {
  if (flags.suffixes.length === 0 && !flags.all) {
    throw new UserError("Usage: kernel_swap <suffix>... [--test] [--nsys] [--ncu]. See `kernel_swap --help`.");
  }
  const out = flags.out ?? join(STATE_FOLDER, "bench");
  const project = { root, settings: settle(readChoices(flags.config), flagChoices(flags)) };
  const { settings } = project;
  const bench = flags.bench === undefined ? undefined : commandFor("bench", project);
  const check = flags.check !== undefined || (bench && settings.check) ? commandFor("check", project) : undefined;
  const named = [...bench ? [settings.baseline] : [], ...flags.suffixes];
  named.forEach(checkName);
  const variants = distinct([...named, ...flags.all ? allNames(project) : []]).map((name): Variant =>
    bench && name === BASELINE && !hasFolder(project, name)
      ? { name, files: [], ignored: [] }
      : readVariant(project, name)
  );
  checkKernels(project);
  const jobs = (["test", "nsys", "ncu"] as const).filter((kind) => flags[kind])
    .map((kind) => ({ kind, file: settings[`${kind}Job`] }));
  const say = (line = ""): void => (reportsToStdout(flags) ? note : print)(line);
  return { flags, project, variants, jobs, check, bench, out, say };
}

/** The flags for the runner. Without `--slurm`, `--sbatch` is meant for the job files alone. */
export function runFlagsOf(flags: Flags): RunSettings {
  return flags.slurm || !(flags.test || flags.nsys || flags.ncu) ? flags : { ...flags, sbatch: [] };
}
