import { basename, join } from "node:path";
import { listSome } from "../../core/text.ts";
import { makeFolder, readText, removeIfPresent, statOf } from "../../system/files.ts";
import type { Lock } from "../../system/lock.ts";
import { note, warn } from "../../system/terminal.ts";
import { type BuildFailure, type BuildPlace, publish, runBuild } from "../../variants/build.ts";
import { findWritable, writeGuard } from "../../variants/guard.ts";
import { awaitLock, buildLockPath } from "../../variants/locks.ts";
import type { Targets } from "../../variants/make_targets.ts";
import { withSuffix } from "../../variants/names.ts";
import { prepareCopy, type PrivateCopy } from "../../variants/private_copy.ts";
import { statePath, type Variant } from "../../variants/project.ts";
import { freeze, launcherOf, type Run, shown } from "../../variants/runs.ts";
import {
  isBelowLink,
  isVariantBinary,
  linkedData,
  overlay,
  placeEntry,
  type Survey,
  surveyProject,
} from "../../variants/survey.ts";
import { type Restored, swapBack, swapFolder, swapIn } from "../../variants/swap_journal.ts";
import { copyTree, placeCopy } from "../../variants/tree.ts";
import { swapLockPath, tellOfEdits, withProject } from "./recovery.ts";
import type { Request } from "./request.ts";

/** A variant after its build. */
export interface Entrant {
  name: string;
  /** Present if it was built, and something is to run. */
  run?: Run;
  /** Why it goes no further. */
  failure?: { cause: "build" | "test"; detail: string; log?: string; code?: number };
}

function needsRuns({ jobs, check, bench }: Request): boolean {
  return jobs.length > 0 || check !== undefined || bench !== undefined;
}

function announce({ say, project: { settings } }: Request, { name, folder }: Variant, where: string): void {
  say(`Suffix: ${name}`);
  say(
    folder
      ? `Swapping kernel files from ${folder} to ${settings.kernels}${where}`
      : `Taking the kernel files in ${settings.kernels} as they are`,
  );
}

async function build(request: Request, name: string, place: Omit<BuildPlace, "onOutput">): Promise<Entrant> {
  const { project, say } = request;
  const partial = { stdout: "", stderr: "" };
  say(`Building ${basename(withSuffix(project.settings.binary, name))}...`);
  const onOutput = (text: string, stream: "stdout" | "stderr"): void => {
    const lines = (partial[stream] + text).split("\n");
    partial[stream] = lines.pop()!;
    for (const line of lines) (stream === "stdout" ? say : note)(line);
  };
  const failure = await runBuild(project, name, { ...place, onOutput });
  for (const stream of ["stdout", "stderr"] as const) if (partial[stream] !== "") onOutput("\n", stream);
  return failure ? failed(name, failure, place.log) : { name };
}

function failed(name: string, failure: BuildFailure, log: string): Entrant {
  note(`kernel_swap: ${name}: ${failure.detail}. Log: ${shown(log)}`);
  return { name, failure: { cause: "build", ...failure, log: shown(log) } };
}

async function warnIfExposed({ jobs }: Request, guard: readonly string[], survey: Survey): Promise<void> {
  const linked = linkedData(survey);
  const advice = "If a program could write there, use `chmod a-w` or --copy.";
  const exposed = await findWritable(guard, linked);
  if (exposed.length > 0) {
    return warn(`this system cannot make linked data read-only: ${listSome(exposed.map(shown))}. ${advice}`);
  }
  const stepping = jobs.find(({ file }) => /^[^#\n]*\bsrun\b/m.test(readText(file)));
  const writable = stepping ? await findWritable([], linked) : [];
  if (writable.length === 0) return;
  warn(`what srun starts in ${stepping!.file} can write to linked data: ${listSome(writable.map(shown))}. ${advice}`);
}

async function buildPrivately(request: Request, { made }: Targets): Promise<Entrant[]> {
  const { project, variants } = request;
  const locks: Lock[] = [];
  const entrants: Entrant[] = [];
  try {
    // In one order, so that two runs cannot wait for each other.
    for (const name of variants.map(({ name }) => name).sort()) {
      locks.push(await awaitLock(buildLockPath(project, name), `another build of ${name}`));
    }
    // All are copied before any is built, so that an edit made meanwhile reaches none of them.
    const prepared = await withProject(project, async () => {
      const common = surveyProject(project, made);
      const all: { variant: Variant; survey: Survey; copy: PrivateCopy }[] = [];
      for (const variant of variants) {
        const survey = overlay(common, project, variant);
        all.push({ variant, survey, copy: await prepareCopy(project, variant.name, survey) });
      }
      return all;
    });
    for (const { variant, survey, copy } of prepared) {
      const { name } = variant;
      const { folder, tree } = copy;
      const prefix = writeGuard(folder, linkedData(survey));
      if (variant === variants[0]) await warnIfExposed(request, prefix, survey);
      announce(request, variant, " in a private copy");
      if (copy.afreshFor) note(`${name} is built from nothing, since ${copy.afreshFor}.`);
      const entrant = await build(request, name, { tree, prefix, log: join(folder, "build.log") });
      entrants.push(entrant);
      if (entrant.failure) continue;
      copy.keep();
      if (needsRuns(request)) entrant.run = await freeze(project, name, survey, (to) => copyTree(tree, to));
      const artifact = join(tree, withSuffix(project.settings.artifact, name));
      await withProject(project, () => publish(project, name, artifact));
    }
    return entrants;
  } finally {
    for (const lock of locks) lock.release();
  }
}

/** Copies the project as a build in place has left it. */
function copyBuilt({ project }: Request, name: string, built: Survey, products: readonly string[], tree: string): void {
  for (const [path, entry] of built) placeEntry(entry, join(tree, path));
  const own = products.filter((path) => !isVariantBinary(path, project) && statOf(join(project.root, path))?.isFile);
  for (const path of [...own, withSuffix(project.settings.artifact, name)]) {
    // Below a link, the copy would land among the user's files.
    if (!isBelowLink(built, path)) placeCopy(join(project.root, path), join(tree, path));
  }
}

/** The caller holds the project's lock. */
async function buildInPlace(request: Request, variant: Variant, { made }: Targets): Promise<Entrant> {
  const { project, say } = request;
  const { root, settings } = project;
  const { name } = variant;
  const folder = statePath(project, "builds", name);
  const log = join(folder, "build.log");
  const kept = join(folder, "artifact");
  const survey = needsRuns(request) ? overlay(surveyProject(project, made), project, variant) : undefined;
  let entrant: Entrant;
  let restored: Restored | undefined;
  makeFolder(folder);
  announce(request, variant, "");
  try {
    say(`Backing up current kernel files to ${shown(swapFolder(project))}`);
    const listProducts = swapIn(project, variant, made);
    entrant = await build(request, name, { tree: root, prefix: ["flock", "--shared", swapLockPath(project)], log });
    if (!entrant.failure) placeCopy(join(root, withSuffix(settings.artifact, name)), kept);
    if (!entrant.failure && survey) {
      const built = surveyProject(project, made);
      const fill = (tree: string): void => copyBuilt(request, name, built, listProducts(), tree);
      entrant.run = await freeze(project, name, survey, fill);
      if (variant === request.variants[0]) await warnIfExposed(request, launcherOf(entrant.run), survey);
    }
  } finally {
    say("Restoring original kernel files from backup...");
    restored = swapBack(project, { recovering: false });
    if (restored) tellOfEdits(restored, project);
  }
  if (restored?.edited.length) {
    return failed(name, { detail: "a kernel was edited during the build, so its binary is not used", code: 1 }, log);
  }
  say("Restoration complete.");
  if (!entrant.failure) publish(project, name, kept);
  removeIfPresent(kept);
  return entrant;
}

/** Builds each variant, puts its binary in the project, and freezes it if something is to run. */
export async function buildAll(request: Request, targets: Targets): Promise<Entrant[]> {
  if (!request.project.settings.inPlace) return await buildPrivately(request, targets);
  return await withProject(request.project, async () => {
    const entrants: Entrant[] = [];
    for (const variant of request.variants) entrants.push(await buildInPlace(request, variant, targets));
    return entrants;
  });
}
