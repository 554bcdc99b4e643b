// How the user's checkout differs from its commit.
import { dirname, join, relative, resolve } from "node:path";
import { asUserError, UserError } from "../../core/errors.ts";
import { removeIfPresent, statOf } from "../../system/files.ts";
import { hashFile, sha256 } from "../../system/fingerprint.ts";
import { isCompiled, isLitter, isRecipe, isSource } from "../file_kinds.ts";
import { isWithin } from "../paths.ts";
import { linkStatOf, LONG_AGO_MS, placeCopy, placeLink } from "../tree.ts";
import { askGit, git } from "./repository.ts";

/** Paths are from the top of the checkout. Files that git ignores are in neither list. */
export interface Differences {
  /** Tracked files that were changed, added or deleted, and untracked code. */
  edits: readonly string[];
  /** The other untracked files, such as inputs, logs and reports. With only these, the code is still the commit's. */
  extras: readonly string[];
}

/** A folder with one of these holds results, or a build that is tied to its place. */
const OUTPUT_MARK = /(^|\/)(journal\.jsonl|bisect\.json|CMakeCache\.txt)$/;

export function isCode(path: string): boolean {
  return isSource(path) || isRecipe(path) || /\.(py|sh|patch|diff)$/.test(path);
}

function splitAtZero(text: string): string[] {
  return text.split("\0").filter(Boolean);
}

function withoutOutputs(untracked: readonly string[], out: string): string[] {
  const marked = untracked.filter((path) => OUTPUT_MARK.test(path)).map((path) => dirname(path));
  const outputs = [out, ...marked].filter((folder) => folder !== ".");
  // Git ends the name of another repository with a slash.
  const isOwn = (path: string): boolean => !path.endsWith("/") && !isLitter(path);
  return untracked.filter((path) => isOwn(path) && !outputs.some((folder) => isWithin(path, folder)));
}

/** A submodule that differs is listed as its folder. `out` is the run's own output, which is no part of the project. */
export async function findDifferences(top: string, out: string): Promise<Differences> {
  const options = ["--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=untracked"];
  const entries = splitAtZero(await git(top, "status", ...options));
  const pathsOf = (isTracked: boolean): string[] =>
    entries.filter((entry) => entry.startsWith("??") !== isTracked).map((entry) => entry.slice("?? ".length));
  const untracked = withoutOutputs(pathsOf(false), relative(top, resolve(out)) || ".");
  return { edits: [...pathsOf(true), ...untracked.filter(isCode)], extras: untracked.filter((path) => !isCode(path)) };
}

/** The commit that the checkout around a folder is at. `undefined` if it has edits, or if there is no checkout. */
export async function uneditedCommit(folder: string, out: string): Promise<{ id: string; top: string } | undefined> {
  const answer = await askGit(folder, "rev-parse", "--show-toplevel", "HEAD");
  const [top, id] = answer?.split("\n") ?? [];
  if (!top || !id) return undefined;
  // A damaged repository is no reason not to run a benchmark.
  const differences = await findDifferences(top, out).catch(asUserError);
  return differences instanceof UserError || differences.edits.length > 0 ? undefined : { id, top };
}

/** The paths, each submodule followed by all its files. */
export async function withSubmoduleFiles(top: string, paths: readonly string[]): Promise<string[]> {
  const all: string[] = [];
  for (const path of paths) {
    all.push(path);
    const folder = join(top, path);
    if (!linkStatOf(folder)?.isDirectory || !statOf(join(folder, ".git"))) continue;
    const inner = splitAtZero(await git(folder, "ls-files", "-z", "--cached", "--others", "--exclude-standard"));
    for (const file of await withSubmoduleFiles(folder, inner)) all.push(join(path, file));
  }
  return all;
}

function describeEntry(path: string): string {
  const entry = linkStatOf(path);
  if (entry?.isSymlink) return `link to ${Deno.readLinkSync(path)}`;
  return entry?.isFile ? `${entry.mode} ${hashFile(path)}` : "no file";
}

/** Differs whenever one of the files does. */
export function hashPaths(top: string, paths: readonly string[]): string {
  return sha256(JSON.stringify(paths.map((path) => [path, describeEntry(join(top, path))])));
}

/** Makes each path in `copy` what it is in `top`: a file, a link, or nothing. */
export function copyPaths(paths: readonly string[], { top, copy }: { top: string; copy: string }): void {
  for (const path of paths) if (linkStatOf(join(copy, path))) removeIfPresent(join(copy, path), { recursive: true });
  for (const path of new Set(paths)) {
    const from = join(top, path);
    const to = join(copy, path);
    const entry = linkStatOf(from);
    if (entry?.isSymlink) placeLink(Deno.readLinkSync(from), to);
    // With today's date, `make` would take the product of an earlier build for up to date.
    else if (entry?.isFile) placeCopy(from, to, isCompiled(from) ? LONG_AGO_MS : undefined);
  }
}
