import { basename, join } from "node:path";
import { build, type Built, type Failed } from "../../build/build.ts";
import { findWritable } from "../../build/guard.ts";
import { awaitLock } from "../../build/locks.ts";
import { prepareCopy, type PrivateCopy } from "../../build/private_copy.ts";
import type { Recipe, Workplace } from "../../build/recipe.ts";
import { isBelowLink, linkedData, placeEntry, readMakefiles, type Survey, surveyProject } from "../../build/survey.ts";
import { copyTree, placeCopy } from "../../build/tree.ts";
import { listSome } from "../../core/text.ts";
import { readText, removeIfPresent, statOf } from "../../system/files.ts";
import type { Lock } from "../../system/lock.ts";
import { note, warn } from "../../system/terminal.ts";
import { makeBackupFolders, swapFolder } from "../../workloads/variants/backup_folders.ts";
import { copyRulesOf, isVariantBinary, overlay, rivalFolderOf } from "../../workloads/variants/copies.ts";
import { buildLockPath } from "../../workloads/variants/locks.ts";
import type { Targets } from "../../workloads/variants/make_targets.ts";
import { withSuffix } from "../../workloads/variants/names.ts";
import { findProducts } from "../../workloads/variants/products.ts";
import { shown, statePath, type Variant } from "../../workloads/variants/project.ts";
import { publish } from "../../workloads/variants/publish.ts";
import { recipeOf } from "../../workloads/variants/recipe.ts";
import { buildersLockIn, ownerLockIn, tellOfEdits, withProject } from "../../workloads/variants/recovery.ts";
import { freeze, launcherOf, type Run } from "../../workloads/variants/runs.ts";
import { type Restored, swapBack } from "../../workloads/variants/swap_back.ts";
import { scopeOf, swapIn } from "../../workloads/variants/swap_in.ts";
import type { SwapJournal } from "../../workloads/variants/swap_journal.ts";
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

function buildAloud(request: Request, name: string, place: Workplace, recipe: Recipe): Promise<Built | Failed> {
  const { project, say } = request;
  say(`Building ${basename(withSuffix(project.settings.binary, name))}...`);
  return build({ prepare: () => place }, recipe, {
    folder: statePath(project, "builds", name),
    onLine: (line, stream) => (stream === "stdout" ? say : note)(line),
  });
}

function failed(name: string, { detail, code, log }: Omit<Failed, "kind">): Entrant {
  note(`kernel_swap: ${name}: ${detail}. Log: ${shown(log)}`);
  return { name, failure: { cause: "build", detail, code, log: shown(log) } };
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
      const common = surveyProject(copyRulesOf(project), made);
      const all: { variant: Variant; survey: Survey; recipe: Recipe; copy: PrivateCopy }[] = [];
      for (const variant of variants) {
        const survey = overlay(common, project, variant);
        const recipe = recipeOf(project, variant.name, readMakefiles(survey));
        const folder = statePath(project, "builds", variant.name);
        const idleFolderOf = (path: string): string | undefined => rivalFolderOf(path, project, variant.name);
        all.push({ variant, survey, recipe, copy: await prepareCopy(survey, { folder, recipe, idleFolderOf }) });
      }
      return all;
    });
    for (const { variant, survey, recipe, copy } of prepared) {
      const { name } = variant;
      const { tree, prefix } = copy;
      if (variant === variants[0]) await warnIfExposed(request, prefix, survey);
      announce(request, variant, " in a private copy");
      if (copy.afreshFor) note(`${name} is built from nothing, since ${copy.afreshFor}.`);
      const result = await buildAloud(request, name, copy, recipe);
      const entrant: Entrant = result.kind === "failed" ? failed(name, result) : { name };
      entrants.push(entrant);
      if (entrant.failure) continue;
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
  const survey = needsRuns(request) ? overlay(surveyProject(copyRulesOf(project), made), project, variant) : undefined;
  let entrant: Entrant;
  let restored: Restored | undefined;
  let journal: SwapJournal | undefined;
  announce(request, variant, "");
  const scope = scopeOf(project, name, made);
  const spare = makeBackupFolders(project);
  const owner = await awaitLock(ownerLockIn(spare), "another kernel_swap that is using this project");
  try {
    say(`Backing up current kernel files to ${shown(swapFolder(project))} and ${spare}`);
    journal = swapIn(project, variant, scope, spare);
    const prefix = [swapFolder(project), spare].flatMap((folder) => ["flock", "--shared", buildersLockIn(folder)]);
    const result = await buildAloud(request, name, { tree: root, prefix }, recipeOf(project, name));
    entrant = result.kind === "failed" ? failed(name, result) : { name };
    if (!entrant.failure) placeCopy(join(root, withSuffix(settings.artifact, name)), kept);
    if (!entrant.failure && survey) {
      const built = surveyProject(copyRulesOf(project), made);
      const fill = (tree: string): void => copyBuilt(request, name, built, findProducts(project, scope).files, tree);
      entrant.run = await freeze(project, name, survey, fill);
      if (variant === request.variants[0]) await warnIfExposed(request, launcherOf(entrant.run), survey);
    }
  } finally {
    say("Restoring original kernel files from backup...");
    restored = await swapBack(project, journal).finally(() => owner.release());
    if (restored) tellOfEdits(restored);
  }
  if (restored?.edited.length) {
    return failed(name, { detail: "a kernel was edited during the build, so its binary is not used", code: 1, log });
  }
  say("Restoration complete.");
  if (restored?.reverted.length) {
    const detail = `the build put git's version of ${
      listSome(restored.reverted)
    } over the variant's. Leave out --in-place`;
    return failed(name, { detail, code: 1, log });
  }
  if (!entrant.failure) publish(project, name, kept);
  removeIfPresent(kept);
  return entrant;
}

/** Builds each variant, puts its binary in the project, and freezes it if something is to run. */
export async function buildAll(request: Request, targets: Targets): Promise<Entrant[]> {
  if (!request.project.settings.inPlace) return await buildPrivately(request, targets);
  const entrants: Entrant[] = [];
  // The lock is taken anew each time, since a build may delete it.
  for (const variant of request.variants) {
    entrants.push(await withProject(request.project, () => buildInPlace(request, variant, targets)));
  }
  return entrants;
}
