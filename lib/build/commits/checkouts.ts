// Commits, and the working tree, as sources of the build step. Each gets a folder of its own in one cache.
import { basename, dirname, isAbsolute, join, relative, resolve } from "node:path";
import { distinct } from "../../core/collections.ts";
import type { Command } from "../../core/command_text.ts";
import type { Confine } from "../../core/confinement.ts";
import { UserError } from "../../core/errors.ts";
import { plural, shortHash } from "../../core/text.ts";
import { makeFolder, removeIfPresent, statOf } from "../../system/files.ts";
import { sha256 } from "../../system/fingerprint.ts";
import { realPathOf } from "../../system/peek.ts";
import { note } from "../../system/terminal.ts";
import { announce, build, type Built, type Failed } from "../build.ts";
import { type Cache, listBuilds, removeBuild } from "../cache.ts";
import { isLog } from "../file_kinds.ts";
import { findAdded } from "../manifest.ts";
import { isWithin, staysInside } from "../paths.ts";
import { commandRecipe } from "../recipe.ts";
import type { Source, SourceIdentity } from "../source.ts";
import { builtFrom, describeNewSource, findChangeAround, readManifest } from "../staleness.ts";
import { openView } from "../view/confine.ts";
import { returnInstalls } from "../view/installs.ts";
import { cachesOf, unlockCaches } from "../view/own_folders.ts";
import { liesIn, locate } from "../view/view.ts";
import { checkOut } from "./clone.ts";
import { commitView, type LiveCheckout } from "./commit_view.ts";
import { findInputs, findUnmade, type IgnoredInputs } from "./ignored.ts";
import { turnLinks } from "./links.ts";
import { listWorktrees, openRepository, type Repository, resolveRef } from "./repository.ts";
import { hasJobs, isLastTenant, MARK, takeBack, takeFree, type Tenant, writeLease } from "./tenancy.ts";
import { copyPaths, findDifferences, hashPaths, listIgnored } from "./working_tree.ts";

/** Where commits come from, and how they are built. */
export interface BuildSettings {
  repository?: string;
  /** As the user wrote it, and as steps. */
  build?: string;
  commands: readonly Command[];
  buildDir?: string;
}

/** What all the builds of a run share. */
export interface Project {
  repository: Repository;
  commands: readonly Command[];
  cache: Cache;
  /** Absent for a bare repository. */
  live?: LiveCheckout & { inputs: IgnoredInputs };
}

/** Some code to build. */
export interface Checkout {
  /** The commit that it starts from. */
  base: string;
  /** Absent for a working tree with edits. */
  commit?: string;
  identity: SourceIdentity;
  /** The files of the working tree that are laid over the commit. */
  overlay?: readonly string[];
}

/** A checkout that is built, and is this run's until it ends. */
export interface BuiltCheckout extends Built {
  folder: string;
  /** Where the benchmark runs. */
  cwd: string;
  confine?: Confine;
}

const BUILD_NAME = /^[\da-f]{12}-[\da-f]{8}$/;

/** For a path whose last parts may not exist yet. */
function withoutLinks(path: string): string {
  return realPathOf(path) ?? join(withoutLinks(dirname(path)), basename(path));
}

export async function openProject({ repository: path, commands, buildDir }: BuildSettings): Promise<Project> {
  const repository = await openRepository(path);
  const { top, isBare, gitFolder } = repository;
  const folder = withoutLinks(resolve(buildDir ?? join(gitFolder, "wavekit", "builds")));
  const isOurs = (build: string): boolean => Boolean(statOf(join(build, MARK)) ?? builtFrom(build));
  const cache: Cache = {
    folder,
    isBuild: (name) => BUILD_NAME.test(name) && isOurs(join(folder, name)),
    lockOf: (name) => join(folder, `${name}.lock`),
  };
  if (isBare) return { repository, commands, cache };
  const live = { top, ignored: await listIgnored(top), worktrees: await listWorktrees(top), cache: folder };
  return { repository, commands, cache, live: { ...live, inputs: await findInputs(live, commands) } };
}

/** A `--cwd` as a path from where a commit's commands run. */
export function folderInCommit({ repository: { top, subfolder } }: Project, cwd: string): string {
  const inside = isAbsolute(cwd) ? locate(top, cwd) : join(subfolder, cwd);
  if (inside !== undefined && staysInside(inside)) return relative(join(top, subfolder), join(top, inside));
  throw new UserError(`--cwd ${cwd} lies outside the commits' own folders. Give a folder within the project.`);
}

function borrowsOf({ live }: Project): string[] {
  return live?.inputs.given.map((path) => join(live.top, path)) ?? [];
}

export function checkoutOf(commit: string): Checkout {
  return { base: commit, commit, identity: { commit } };
}

/** The working tree as it is. `written` are files that the run itself writes, such as its reports. */
export async function workingCheckout({ repository, cache }: Project, written: readonly string[]): Promise<Checkout> {
  const { top, isBare } = repository;
  if (isBare) throw new UserError(`${top} has no working tree. Give a second --commit, or --alone.`);
  const head = await resolveRef(repository, "HEAD");
  const { edits, extras } = await findDifferences(top);
  const own = written.map((path) => relative(top, withoutLinks(resolve(path))) || ".");
  // Charts go to a folder, which may hold other things too.
  const isWritten = (path: string): boolean =>
    own.includes(path) || (path.endsWith(".svg") && own.includes(dirname(path))) ||
    liesIn(cache.folder, join(top, path));
  const inputs = extras.filter((path) => !isLog(path) && !isWritten(path));
  const identity = { commit: head, edits: hashPaths(top, edits), extras: hashPaths(top, inputs) };
  return { base: head, commit: edits.length === 0 ? head : undefined, identity, overlay: [...edits, ...inputs] };
}

/** The names of the builds that some fingerprinted paths lie in. */
function buildsAmong({ folder }: Cache, paths: readonly string[] = []): string[] {
  return distinct(paths.map((path) => relative(folder, path).split("/")[0])).filter((name) => BUILD_NAME.test(name));
}

/** The name of the build with which a half-done run began. */
function findBegun({ cache }: Project, { base, overlay }: Checkout, tenant: Tenant): string | undefined {
  const names = buildsAmong(cache, tenant.began).filter((name) => name.startsWith(shortHash(base)))
    .filter((name) => {
      const built = builtFrom(join(cache.folder, name));
      return !built || (built.edits === undefined) === (overlay === undefined);
    });
  // The working tree is the last side.
  return overlay ? names.at(-1) : names[0];
}

function sourceOf(
  project: Project,
  { base, identity, overlay }: Checkout,
  folder: string,
): Source {
  const { repository: { top, subfolder, origin }, live, commands } = project;
  const tree = join(folder, "tree");
  const cwd = resolve(tree, subfolder);
  return {
    identity,
    whole: "tree",
    borrows: borrowsOf(project),
    async prepare(steps) {
      // A build that failed or was killed may have left files that look up to date.
      for (const path of [tree, cachesOf(folder)]) removeIfPresent(path, { recursive: true });
      await checkOut({ id: base, origin, holder: top }, tree, steps);
      if (overlay) copyPaths(overlay, { top, copy: tree });
      // As in `cd build; wavekit versus --build 'cmake .. && make'`.
      if (commands.length > 0 && live?.ignored.some((path) => isWithin(subfolder, path))) makeFolder(cwd);
      if (!statOf(cwd)) throw steps.error(`it has no folder ${subfolder}`);
      const targets = live ? turnLinks(tree, { live: top, tree }) : [];
      const view = live && commands.length > 0 ? commitView(live, folder, commands) : undefined;
      if (live) view?.lender.lendInputs(live.inputs);
      for (const path of targets) view?.place(path, { by: "text", mayBeMade: true });
      const confine = view && await openView(view, "build");
      return async (run) => {
        const built = await run({ tree: cwd, confine })
          .finally(() => view && confine && returnInstalls(view, confine({ commands, env: { PWD: cwd }, cwd })));
        const unmade = live && view && findUnmade(live.inputs, tree);
        if (unmade) throw steps.error(unmade);
        return { tree: built, borrowed: view?.lender.takeBack() };
      };
    },
  };
}

/** Deletes what earlier runs and their `--prepare` have added to a tree. */
function tidy(folder: string): void {
  const tree = join(folder, "tree");
  const manifest = readManifest(folder);
  for (const path of manifest ? findAdded(tree, manifest) : []) removeIfPresent(join(tree, path), { recursive: true });
  unlockCaches(folder);
}

export interface CheckoutOptions {
  /** Stands for it in messages. */
  name: string;
  tenant: Tenant;
}

/** Takes a folder for a checkout, and builds it there, unless that has been done. */
export async function buildCheckout(
  project: Project,
  checkout: Checkout,
  { name, tenant }: CheckoutOptions,
): Promise<BuiltCheckout | Failed> {
  const { cache, commands, repository: { subfolder }, live } = project;
  const key = (slot: number): string => sha256(JSON.stringify([commands, subfolder, checkout.identity.edits, slot]));
  const nameOf = (slot: number): string => `${shortHash(checkout.base)}-${key(slot).slice(0, 8)}`;
  const begun = findBegun(project, checkout, tenant);
  const kept = buildsAmong(cache, tenant.keeps);
  const isStaleButKept = (name: string): boolean =>
    kept.includes(name) && commands.length > 0 &&
    findChangeAround(join(cache.folder, name), borrowsOf(project)) !== undefined;
  makeFolder(cache.folder);
  const folder =
    await (begun ? takeBack(cache, begun, tenant) : takeFree(cache, tenant, { nameOf, isBarred: isStaleButKept }));

  const built = begun ? builtFrom(folder) : undefined;
  // Commit 091b9df counted logs among the untracked files, and a job can be cancelled whatever has changed.
  const heldTo = tenant.isVisiting
    ? {}
    : { ...checkout.identity, ...readManifest(folder) ? {} : { extras: undefined } };
  const change = built && describeNewSource(built, heldTo);
  if (change) throw new UserError(`Cannot resume: ${change}. Put it back, or leave out --resume to start afresh.`);

  const isOwn = (begun !== undefined || kept.includes(basename(folder))) && isLastTenant(folder, tenant);
  if (!tenant.isVisiting) writeLease(folder, tenant);
  const source = sourceOf(project, built ? { ...checkout, identity: heldTo } : checkout, folder);
  const lenient = { surroundings: begun !== undefined || commands.length === 0, tree: isOwn || tenant.isVisiting };
  const result = await build(source, commandRecipe(commands), { folder, lenient, onStart: announce(name) });
  if (result.kind === "failed") return result;
  if (result.isCached && !lenient.tree) tidy(folder);
  const view = live && commitView(live, folder);
  if (live) view?.lender.lendIgnored(live.inputs);
  return { ...result, folder, cwd: result.tree, confine: view && await openView(view, "benchmark") };
}

/** Deletes the builds, and nothing else that their folder may hold. */
export async function cleanBuilds({ cache }: Project): Promise<void> {
  let count = 0;
  for (const name of listBuilds(cache)) {
    if (!hasJobs(join(cache.folder, name)) && await removeBuild(cache, name)) count++;
    else note(`Kept ${name}: a run is using it.`);
  }
  note(`Deleted ${plural(count, "build")} from ${cache.folder}.`);
}
