import { accessSync, constants } from "node:fs";
import { dirname, join } from "node:path";
import { inputError, UserError } from "../../core/errors.ts";
import { listSome, quoted, splitLines } from "../../core/text.ts";
import { requireSlurm } from "../../slurm/commands.ts";
import { uniqueJobName, validateJob } from "../../slurm/submit.ts";
import { readText, statOf } from "../../system/files.ts";
import { selectGpus } from "../../system/gpus.ts";
import { requireProgram } from "../../system/programs.ts";
import { interruptSignal } from "../../system/signals.ts";
import { warn } from "../../system/terminal.ts";
import type { Command } from "../../build/command_text.ts";
import { isRecipe, isSource } from "../../build/file_kinds.ts";
import { findTargets, type Targets } from "../../workloads/variants/make_targets.ts";
import { defineMetric } from "../../results/metric.ts";
import { withSuffix } from "../../workloads/variants/names.ts";
import { statePath } from "../../workloads/variants/project.ts";
import { copyRulesOf } from "../../workloads/variants/copies.ts";
import { listProject } from "../../build/survey.ts";
import type { Found } from "../../build/tree.ts";
import { checkReportPaths, REPORT_ARGUMENTS } from "../reporting.ts";
import { checkCluster } from "../../experiment/measure.ts";
import { checkRunSettings } from "../../experiment/run_settings.ts";
import type { Flags } from "./command.ts";
import { type Request, runFlagsOf } from "./request.ts";

const BENCH_FLAGS = [
  ...["out", "metric", "unit", "higherIsBetter", "baseline", "resume", "retryFailed", "detach", "cancel", "threshold"],
  ...Object.keys(REPORT_ARGUMENTS),
] as (keyof Flags)[];

/** Refuses flags that would do nothing, and values that would fail only once everything was built. */
export async function checkFlags(
  { flags, project: { settings }, jobs, check, bench, variants }: Request,
): Promise<void> {
  const idle = bench ? undefined : BENCH_FLAGS.find((name) => flags[name]);
  if (idle) throw new UserError(`--${idle.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)} needs --bench.`);
  if (flags.wait && jobs.length === 0) throw new UserError("--wait has no job to follow. Add --test, --nsys or --ncu.");
  if (flags.slurm && !bench && !check) {
    throw new UserError("--slurm needs --bench or --check. --test submits a job file.");
  }
  checkRunSettings(runFlagsOf(flags));
  // Only a command that waits may have to cancel.
  if (flags.slurm || (jobs.length > 0 && (flags.wait || bench))) requireSlurm();
  else if (jobs.length > 0) requireSlurm(["sbatch", "squeue"]);
  if (flags.gpus !== undefined && !flags.slurm) await selectGpus(flags.gpus);
  for (const { folder, files, ignored } of variants) {
    if (folder && !files.some((file) => statOf(join(settings.kernels, file)))) {
      warn(
        `no file of ${folder} replaces one in ${settings.kernels}. Check the names, unless the build finds new files.`,
      );
    }
    const sources = ignored.filter(isSource);
    if (sources.length > 0) warn(`${folder}: ${listSome(sources)} will not be swapped in. Add a --pattern for that.`);
  }
  if (!bench) return;
  if (variants.length < 2) throw new UserError("--bench has only the baseline to rank. Name a variant, or give --all.");
  if (settings.metric !== "") defineMetric(settings.metric, settings.unit);
  else if (settings.higherIsBetter || settings.unit !== "") {
    throw new UserError("A unit and --higher-is-better need a --metric: without one the figure is wall time.");
  }
  checkReportPaths(flags, [flags.config ?? "kernel_swap.yaml", ...jobs.map(({ file }) => file)]);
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
  { project: { root }, jobs, variants, flags, bench }: Request,
  listing: readonly Found[],
): Promise<void> {
  for (const { kind, file } of jobs) {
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
    if ((flags.wait || bench) && /^#SBATCH\s.*(?<=\s)(--array|-a)/m.test(text)) {
      throw inputError({ file }, "a job array cannot be followed", "Make it one job, or leave out --wait");
    }
  }
  for (const { kind, file } of jobs) {
    const job = { script: file, args: [variants[0]!.name], name: uniqueJobName(kind), sbatch: flags.sbatch };
    await validateJob({ ...job, log: statePath({ root }, "log") }, interruptSignal());
  }
}

/** A build that names the project by its full path would read the user's kernels from a private copy. */
function checkMovable({ project: { root, settings } }: Request, listing: readonly Found[]): void {
  const cause = "it names the project's folder in full, so a private copy would be built from your own files";
  const advice = "Make the path relative, or give --in-place";
  if (lineNamingRoot(settings.build, root)) throw inputError({ file: "the build command" }, cause, advice);
  const named = new Set(settings.steps.flat().map((word) => join(word)));
  for (const { path, source, info } of listing) {
    const line = info?.isFile && (isRecipe(path) || named.has(path))
      ? lineNamingRoot(readText(source), root)
      : undefined;
    if (line) throw inputError({ file: path, line }, cause, advice);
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

/** Checks the project, its Makefile and its job files. The caller holds the project's lock. */
export async function checkProject(request: Request): Promise<Targets> {
  const { project, variants, check, bench } = request;
  const { settings } = project;
  for (const step of settings.steps) checkProgram(step, "the build command");
  if (check) checkProgram(check, "the check");
  if (bench) checkProgram(bench, "the benchmark");
  if (settings.inPlace) requireProgram("flock", "what --in-place needs,");
  const listing = listProject(copyRulesOf(project));
  if (!settings.inPlace) checkMovable(request, listing);
  const targets = await findTargets(project, listing, statePath(project, "probe"));
  for (const { name, folder } of variants) {
    if (targets.reserved.has(name)) {
      const advice = folder
        ? `Rename ${folder}`
        : "Put a copy of a kernel in a variant's folder, and name that with --baseline";
      throw new UserError(`Cannot use the suffix ${quoted(name)}: make would run its target of that name. ${advice}.`);
    }
    checkPlace(withSuffix(settings.binary, name));
  }
  await checkJobs(request, listing);
  await checkCluster(runFlagsOf(request.flags), bench ? [join(request.out, "/")] : []);
  return targets;
}
