import { accessSync, constants } from "node:fs";
import { dirname, join } from "node:path";
import { isRecipe } from "../build/file_kinds.ts";
import { listProject } from "../build/survey.ts";
import type { Found } from "../build/tree.ts";
import { distinct } from "../core/collections.ts";
import type { Command } from "../core/command_text.ts";
import { inputError, UserError } from "../core/errors.ts";
import { isTuning } from "../core/sweep/sweep.ts";
import { quoted, splitLines } from "../core/text.ts";
import { checkCluster } from "../experiment/measure.ts";
import { uniqueJobName, validateJob } from "../run/slurm/client/submit.ts";
import { readText, statOf } from "../system/files.ts";
import { ownProgram, requireProgram } from "../system/programs.ts";
import { interruptSignal } from "../system/signals.ts";
import { TERMINAL, warn } from "../system/terminal.ts";
import { copyRulesOf } from "./copies.ts";
import { findTargets, type Targets } from "./make_targets.ts";
import { withSuffix } from "./names.ts";
import { statePath } from "./project.ts";
import type { Request } from "./request.ts";

/** The first line, comments aside, that names the project's folder by its full path. */
function lineNamingRoot(text: string, root: string): number | undefined {
  const typed = Deno.env.get("PWD");
  const names = typed && statOf(typed) && Deno.realPathSync(typed) === root ? [root, typed] : [root];
  const escaped = names.map((name) => name.replace(/[^\w/]/g, "\\$&"));
  const form = new RegExp(`(?<!/[\\w.-]*|\\.)(${escaped.join("|")})(?![\\w.+-])`);
  return splitLines(text).findIndex((line) => !/^\s*#/.test(line) && form.test(line)) + 1 || undefined;
}

async function checkJobs(
  { project: { root }, jobs, sides, wait, sbatch, benches }: Request,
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
    if ((wait || benches.length > 0) && /^#SBATCH\s.*(?<=\s)(--array|-a)/m.test(text)) {
      throw inputError({ file }, "a job array cannot be followed", "Make it one job, or leave out --wait");
    }
  }
  for (const { kind, file } of jobs) {
    const job = { script: file, args: [sides[0]?.variant.name ?? ""], name: uniqueJobName(kind), sbatch };
    await validateJob({ ...job, log: statePath({ root }, "log") }, TERMINAL, interruptSignal());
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
  const { project, sides, sweep, check, benches } = request;
  const { settings } = project;
  for (const step of settings.steps) checkProgram(step, "the build command");
  if (check && !ownProgram(check[0] ?? "")) checkProgram(check, "the check");
  for (const { command } of benches) if (!ownProgram(command[0] ?? "")) checkProgram(command, "the benchmark");
  if (settings.inPlace) requireProgram("flock", "what --in-place needs,");
  const listing = listProject(copyRulesOf(project));
  if (!settings.inPlace) checkMovable(request, listing);
  const targets = await findTargets(project, listing, sweep.combinations[0] ?? {});
  for (const { name, folder } of distinct(sides.map(({ variant }) => variant))) {
    if (targets.reserved.has(name)) {
      const advice = folder
        ? `Rename ${folder}`
        : "Put a copy of a kernel in a variant's folder, and name that with --baseline";
      throw new UserError(`Cannot use the suffix ${quoted(name)}: make would run its target of that name. ${advice}.`);
    }
    if (!isTuning(sweep)) checkPlace(withSuffix(settings.binary, name));
  }
  await checkJobs(request, listing);
  await checkCluster(request.run, benches.length > 0 ? [join(request.out, "/")] : []);
  return targets;
}
