// What would fail only after a build, or on a node, is refused before the first build.
import { accessSync, constants } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { isRecipe, isSource } from "../build/file_kinds.ts";
import { statePath } from "../build/project/state_folder.ts";
import { listProject } from "../build/project/survey.ts";
import { type Found, placeCopy } from "../build/tree.ts";
import { replacePaths } from "../build/view/view.ts";
import type { Command } from "../core/command_text.ts";
import { inputError, UserError } from "../core/errors.ts";
import type { Combination } from "../core/sweep/parameters.ts";
import { isTuning } from "../core/sweep/sweep.ts";
import { listSome, quoted, splitLines } from "../core/text.ts";
import { checkSweepFlags } from "../experiment/judge_sweep.ts";
import { checkCluster, gpusOf } from "../experiment/measure.ts";
import { checkReports } from "../experiment/report_files.ts";
import { requireSlurm } from "../run/slurm/client/commands.ts";
import { uniqueJobName, validateJob } from "../run/slurm/client/submit.ts";
import { removeIfPresent, statOf, writeAtomic } from "../system/files.ts";
import { textOf } from "../system/peek.ts";
import { runProcess } from "../system/process.ts";
import { ownProgram, requireProgram } from "../system/programs.ts";
import { interruptSignal } from "../system/signals.ts";
import { TERMINAL, warn } from "../system/terminal.ts";
import { readText } from "../system/text_files.ts";
import type { JobSettings } from "./jobs.ts";
import { fill, fillCommand, SUFFIX, withSuffix } from "./names.ts";
import { copyRulesOf, type Project, type Variant } from "./project.ts";
import type { SwapSettings } from "./settings.ts";
import { variantsOf } from "./sides.ts";

// Stands in for the suffix, for Makefiles that stop without one.
const PROBE = "kernel_swap_probe";

interface Targets {
  /** The names that would do something of their own, were the suffix one of them. */
  reserved: ReadonlySet<string>;
  /** The files that make could write again, from the project's folder. */
  made: ReadonlySet<string>;
}

/** The targets in the output of `make -p` that a rule names, and whether make could write each again if it exists. */
function parseMakeDatabase(text: string): Map<string, boolean> {
  const targets = new Map<string, boolean>();
  const start = text.lastIndexOf("\n# Files\n");
  for (const block of start < 0 ? [] : text.slice(start).split("\n\n")) {
    const lines = splitLines(block);
    const at = lines.findIndex((line) => /^# {2}\S/.test(line));
    const [, name, prerequisites] = /^([^#\s][^:]*):+ *([^|]?)/.exec(lines[at - 1] ?? "") ?? [];
    if (name === undefined || lines.includes("# Not a target:")) continue;
    // A catch-all `%:` rule fits every name and declares none.
    if (lines.includes(`#  Implicit/static pattern stem: '${name}'`)) continue;
    const isPhony = lines.some((line) => line.startsWith("#  Phony target"));
    targets.set(name, (isPhony || prerequisites !== "") && /^# {2}(recipe|commands) to execute/m.test(block));
  }
  return targets;
}

function isMake(step: Command): boolean {
  const program = step[0] === "env" ? step.slice(1).find((word) => !word.includes("=")) : step[0];
  return /^g?make$/.test(basename(program ?? ""));
}

/**
 * Asks make what the build's Makefiles declare. Even `make -n` can write files, so it runs on a copy of the Makefiles.
 * `values` are those of any one combination.
 */
async function findTargets(project: Project, listing: readonly Found[], values: Combination): Promise<Targets> {
  const { steps } = project;
  const scratch = statePath(project.root, "probe");
  const filling = { suffix: PROBE, values };
  const toScratch = (text: string): string => replacePaths(text, project.root, (path) => join(scratch, path));
  const reserved = new Set<string>();
  const made = new Set<string>();
  const named = new Set(steps.flat().map((word) => basename(word.replace(/^(-f|--(make)?file=)/, ""))));
  try {
    for (const step of steps.filter(isMake)) {
      for (const { path, source, info } of listing) {
        const isRead = isRecipe(path) || path.endsWith(".inc") || named.has(basename(path));
        if (!info?.isFile || info.size >= 2 ** 22 || !isRead) continue;
        placeCopy(source, join(scratch, path));
        const text = textOf(source);
        if (toScratch(text) !== text) writeAtomic(join(scratch, path), toScratch(text), { durable: false });
      }
      const argv = [...fillCommand(step, filling, fill(project.artifact, filling)).map(toScratch), "-pqr"];
      const env = { LC_ALL: "C", MAKEFLAGS: "", GIT_CEILING_DIRECTORIES: join(scratch, "..") };
      const { stdout } = await runProcess(argv, { cwd: scratch, env, timeoutMs: 60_000, maxOutputBytes: 2 ** 28 });
      const folder = /(?:^| )(?:-C ?|--directory[= ])(\S+)/.exec(step.join(" "))?.[1] ?? ".";
      for (const [name, isRemade] of parseMakeDatabase(stdout)) {
        if (step.includes(SUFFIX)) reserved.add(name);
        if (isRemade) made.add(relative(scratch, resolve(scratch, toScratch(folder), name)));
      }
    }
  } finally {
    removeIfPresent(scratch, { recursive: true });
  }
  return { reserved, made };
}

/** The first line, comments aside, that names the project's folder by its full path. */
function lineNamingRoot(text: string, root: string): number | undefined {
  const typed = Deno.env.get("PWD");
  const names = typed && statOf(typed) && Deno.realPathSync(typed) === root ? [root, typed] : [root];
  const escaped = names.map((name) => name.replace(/[^\w/]/g, "\\$&"));
  const form = new RegExp(`(?<!/[\\w.-]*|\\.)(${escaped.join("|")})(?![\\w.+-])`);
  return splitLines(text).findIndex((line) => !/^\s*#/.test(line) && form.test(line)) + 1 || undefined;
}

async function checkJobs(
  root: string,
  { files, sbatch, waits }: JobSettings,
  suffix: string,
  listing: readonly Found[],
): Promise<void> {
  for (const { kind, file } of files) {
    if (!statOf(file)?.isFile) {
      throw new UserError(`job file '${file}' does not exist. Name another with --${kind}-job.`);
    }
    if (!listing.some(({ path }) => path === file)) {
      throw new UserError(`The job file ${file} is not copied with the project. Check --exclude and --link.`);
    }
    const text = readText(file);
    const line = lineNamingRoot(text, root);
    if (line) {
      warn(`${file}:${line} names the project's folder, which is not frozen. Use paths from $SLURM_SUBMIT_DIR.`);
    }
    if (waits && /^#SBATCH\s.*(?<=\s)(--array|-a)/m.test(text)) {
      throw inputError({ file }, "a job array cannot be followed", "Make it one job, or leave out --wait");
    }
  }
  for (const { kind, file } of files) {
    const job = { script: file, args: [suffix], name: uniqueJobName(kind), sbatch };
    await validateJob({ ...job, log: statePath(root, "log") }, TERMINAL, interruptSignal());
  }
}

/** A program in the project, or one that a build makes, can only be looked for later. */
function checkProgram([program = ""]: Command, role: string): void {
  if (!/[/{]/.test(program) && !statOf(program)?.isFile) requireProgram(program, role);
}

/** Unlike `checkWritable`, it makes no file, which a kill would leave among the user's. */
function checkPlace(binary: string): void {
  if (statOf(binary)?.isDirectory) {
    throw new UserError(`Cannot write ${binary}: it is a folder. Move it, or give --binary.`);
  }
  let folder = dirname(binary);
  while (!statOf(folder)) folder = dirname(folder);
  try {
    accessSync(`${folder}/.`, constants.W_OK);
  } catch {
    throw new UserError(
      `Cannot write ${binary}: ${folder} is not a folder that you may write to. Check it, or give --binary.`,
    );
  }
}

function warnOfIdleFiles({ kernels }: Project, variants: readonly Variant[]): void {
  for (const { folder, files, ignored } of variants) {
    if (folder && !files.some((file) => statOf(join(kernels, file)))) {
      warn(`no file of ${folder} replaces one in ${kernels}. Check the names, unless the build finds new files.`);
    }
    const sources = ignored.filter(isSource);
    if (sources.length > 0) warn(`${folder}: ${listSome(sources)} will not be swapped in. Add a --pattern for that.`);
  }
}

/** Checks all that needs no lock on the project, and writes nothing to it. */
export async function checkSetUp(settings: SwapSettings): Promise<void> {
  const { project, sweep, sides, check, jobs, bench, gate, reports, inputs } = settings;
  const where = (bench ?? check)?.run.where;
  // Only a command that waits may have to cancel.
  if (where?.kind === "slurm" || (jobs.files.length > 0 && jobs.waits)) requireSlurm();
  else if (jobs.files.length > 0) requireSlurm(["sbatch", "squeue"]);
  if (where) await gpusOf(where);
  warnOfIdleFiles(project, variantsOf(sides));
  if (!bench) return;
  if (sides.length < 2 && !isTuning(sweep)) {
    throw new UserError("--bench has only the baseline to rank. Name a variant, or give --all or --param.");
  }
  checkSweepFlags(sweep, gate, reports);
  await checkReports(reports, inputs);
}

/**
 * Checks the project, its Makefile and its job files, and gives the files that make could write again. The caller holds
 * the project's lock.
 */
export async function checkProject(settings: SwapSettings): Promise<ReadonlySet<string>> {
  const { project, sweep, sides, check, jobs, bench } = settings;
  for (const step of project.steps) checkProgram(step, "the build command");
  if (check && !ownProgram(check.command[0] ?? "")) checkProgram(check.command, "the check");
  for (const { command } of bench?.commands ?? []) {
    if (!ownProgram(command[0] ?? "")) checkProgram(command, "the benchmark");
  }
  if (project.inPlace) requireProgram("flock", "what --in-place needs,");
  const listing = listProject(copyRulesOf(project));
  const { reserved, made } = await findTargets(project, listing, sweep.combinations[0] ?? {});
  for (const { name, folder } of variantsOf(sides)) {
    if (reserved.has(name)) {
      const advice = folder
        ? `Rename ${folder}`
        : "Put a copy of a kernel in a variant's folder, and name that with --baseline";
      throw new UserError(`Cannot use the suffix ${quoted(name)}: make would run its target of that name. ${advice}.`);
    }
    if (!isTuning(sweep)) checkPlace(withSuffix(project.binary, name));
  }
  await checkJobs(project.root, jobs, sides[0]?.variant.name ?? "", listing);
  if (bench) await checkCluster(bench.run, [join(bench.out, "/")]);
  else if (check) await checkCluster(check.run, []);
  return made;
}
