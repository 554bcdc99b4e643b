// Commits, and the working tree, as sources of the build step. Each gets a folder of its own in one cache.
import { join, resolve } from "node:path";
import type { Command } from "../../core/command_text.ts";
import { UserError } from "../../core/errors.ts";
import { plural } from "../../core/text.ts";
import { removeIfPresent, statOf } from "../../system/files.ts";
import { fingerprintFile, sha256 } from "../../system/fingerprint.ts";
import { findProgram } from "../../system/programs.ts";
import { note } from "../../system/terminal.ts";
import { build, type Built, type Failed } from "../build.ts";
import { type Cache, listBuilds, removeBuild, withLocks } from "../cache.ts";
import { commandRecipe, type Recipe } from "../recipe.ts";
import { inFolder, type Source } from "../source.ts";
import { checkOut } from "./clone.ts";
import { askGit, openRepository, type Repository, resolveRef } from "./repository.ts";
import { copyPaths, findDifferences, hashPaths, isCode, withSubmoduleFiles } from "./working_tree.ts";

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
  /** The fingerprints of the code outside the repository that the commands name, such as a build script. */
  outside: readonly string[];
  cache: Cache;
}

/** Some code, and where it will be once it is built. */
export interface Checkout {
  /** Absent for a working tree with edits. */
  commit?: string;
  /** Holds the tree, the log and the record. */
  folder: string;
  lock: string;
  /** Where the build and the benchmark run. */
  cwd: string;
  source: Source;
  recipe: Recipe;
}

/** Files of the working tree that are laid over a commit. */
interface Overlay {
  paths: readonly string[];
  identity: { edits: string; extras?: string };
}

const BUILD_NAME = /^[\da-f]{12}-[\da-f]{8}$/;

export function shortHash(commit: string): string {
  return commit.slice(0, 12);
}

/** Other files are left out, since the build may write to them. */
function fingerprintOutsideCode(commands: readonly Command[]): string[] {
  // A word may be a whole command, as after `sh -c`.
  const names = commands.flat().flatMap((word) => [word, ...word.split(/[\s;&|()<>='"]+/)]);
  const paths = names.filter((name) => name.startsWith("/") && !/^\/(dev|proc|sys)\//.test(name));
  return paths.filter((path) => statOf(path)?.isFile && (isCode(path) || findProgram(path))).map(fingerprintFile);
}

export async function openProject({ repository: path, commands, buildDir }: BuildSettings): Promise<Project> {
  const repository = await openRepository(path);
  const folder = resolve(buildDir ?? join(repository.gitFolder, "wavekit", "builds"));
  const cache: Cache = {
    folder,
    isBuild: (name) => BUILD_NAME.test(name),
    lockOf: (name) => join(folder, `${name}.lock`),
  };
  return { repository, commands, outside: fingerprintOutsideCode(commands), cache };
}

export async function checkoutOf(project: Project, id: string, overlay?: Overlay): Promise<Checkout> {
  const { top, subfolder, origin } = project.repository;
  const makefile = await askGit(top, "cat-file", "blob", `${id}:${subfolder}Makefile`);
  const recipe = commandRecipe(project.commands, { makefiles: [makefile ?? ""] });
  const key = sha256(JSON.stringify([recipe.identity, project.outside, subfolder, overlay?.identity.edits]));
  const name = `${shortHash(id)}-${key.slice(0, 8)}`;
  const folder = join(project.cache.folder, name);
  const tree = join(folder, "tree");
  const cwd = resolve(tree, subfolder);
  const source: Source = {
    identity: { commit: id, ...overlay?.identity },
    async prepare(steps) {
      // A build that failed or was killed may have left files that look up to date.
      removeIfPresent(tree, { recursive: true });
      await checkOut({ id, origin, holder: top }, tree, steps);
      if (overlay) copyPaths(overlay.paths, { top, copy: tree });
      if (!statOf(cwd)) throw steps.error(`it has no folder ${subfolder}`);
      return inFolder(cwd);
    },
  };
  return { commit: id, folder, lock: project.cache.lockOf(name), cwd, source, recipe };
}

/** A copy of the working tree as it is. `out` is the run's output. */
export async function workingCheckout(
  project: Project,
  { out, resume }: { out: string; resume?: boolean },
): Promise<Checkout> {
  const { top, isBare } = project.repository;
  if (isBare) throw new UserError(`${top} has no working tree. Give a second --commit, or --alone.`);
  const head = await resolveRef(project.repository, "HEAD");
  const differences = await findDifferences(top, out);
  const edits = await withSubmoduleFiles(top, differences.edits);
  const { extras } = differences;
  const ofEdits = { edits: hashPaths(top, edits) };
  // A log or a report may have changed since the run began, and it must go on with the build that it began with.
  const identity = resume ? ofEdits : { ...ofEdits, extras: hashPaths(top, extras) };
  const checkout = await checkoutOf(project, head, { paths: [...edits, ...extras], identity });
  return { ...checkout, commit: edits.length === 0 ? head : undefined };
}

/** Builds a checkout, unless that has been done. `name` stands for it in messages. */
export function buildCheckout({ folder, lock, source, recipe }: Checkout, name: string): Promise<Built | Failed> {
  const onStart = (log: string): void => note(`Building ${name}; its log is ${log}.`);
  return withLocks([lock], `another build of ${name}`, () => build(source, recipe, { folder, onStart }));
}

/** Deletes the builds, and nothing else that their folder may hold. */
export async function cleanBuilds({ cache }: Project): Promise<void> {
  const names = listBuilds(cache);
  for (const name of names) await removeBuild(cache, name, { wait: true });
  note(`Deleted ${plural(names.length, "build")} from ${cache.folder}.`);
}
