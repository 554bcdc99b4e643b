// How the user's checkout differs from its commit.
import { dirname, join } from "node:path";
import { distinct } from "../../core/collections.ts";
import { asUserError, UserError } from "../../core/errors.ts";
import { removeIfPresent, statOf } from "../../system/files.ts";
import { hashFile, sha256 } from "../../system/fingerprint.ts";
import { isCode, isCompiled, isLitter } from "../file_kinds.ts";
import { isWithin } from "../paths.ts";
import { linkStatOf, LONG_AGO_MS, placeCopy, placeLink } from "../tree.ts";
import { askGit, git, splitAtZero } from "./repository.ts";

/** Paths are from the top of the checkout, and reach into submodules. Files that git ignores are in neither list. */
export interface Differences {
  /** Tracked files that were changed, added or deleted, and untracked code. */
  edits: readonly string[];
  /** The other untracked files, such as inputs, logs and reports. With only these, the code is still the commit's. */
  extras: readonly string[];
}

/** What a run keeps in its output folder, which may be a folder of the project too. */
const RUN_FILE = /^((journal\.jsonl|bisect\.json)(\.lock)?$|(logs|replaced|slurm|\d{8}-\d{6}-search-\w+)\/)/;
const RUN_MARK = /(^|\/)(journal\.jsonl|bisect\.json)(\.lock)?$/;
/** A folder with one of these is a build that is tied to its place, or an environment. */
const FOREIGN_MARK = /\/(CMakeCache\.txt|pyvenv\.cfg|\.wavekit-build)$/;
const FILES_A_CALL = 500;

function withoutOutputs(untracked: readonly string[]): string[] {
  const foldersWith = (mark: RegExp): string[] => distinct(untracked.filter((path) => mark.test(path)).map(dirname));
  const runs = foldersWith(RUN_MARK).map((folder) => folder === "." ? "" : `${folder}/`);
  const foreign = foldersWith(FOREIGN_MARK);
  const isOutput = (path: string): boolean =>
    foreign.some((folder) => isWithin(path, folder) || path.startsWith(`${folder}.`)) ||
    runs.some((start) => path.startsWith(start) && RUN_FILE.test(path.slice(start.length)));
  return untracked.filter((path) => !isLitter(path) && !/(^|\/)__pycache__\//.test(path) && !isOutput(path));
}

interface Indexed {
  path: string;
  id: string;
  mode: string;
  /** As `git ls-files -v` gives it: `S` for skip-worktree, and lower case for assume-unchanged. */
  tag: string;
}

async function readIndex(top: string): Promise<Indexed[]> {
  return splitAtZero(await git(top, "ls-files", "-z", "-v", "--stage")).map((line) => {
    const [, tag = "", mode = "", id = "", path = ""] = /^(.) (\d+) (\w+) \d\t(.*)$/s.exec(line) ?? [];
    return { path, id, mode, tag };
  });
}

/** The edits that `git status` was told not to look for. */
async function findHiddenEdits(top: string, index: readonly Indexed[]): Promise<string[]> {
  const hidden = index.filter(({ tag, mode }) => /[a-zS]/.test(tag) && mode !== "160000");
  const files = hidden.filter(({ path }) => linkStatOf(join(top, path))?.isFile);
  const ids: string[] = [];
  for (let start = 0; start < files.length; start += FILES_A_CALL) {
    const paths = files.slice(start, start + FILES_A_CALL).map(({ path }) => path);
    ids.push(...(await git(top, "hash-object", "--", ...paths)).split("\n"));
  }
  // A sparse checkout marks the files that it leaves out, and those are not deleted.
  const isSparse = await askGit(top, "config", "--bool", "core.sparseCheckout") === "true";
  const others = hidden.filter(({ path }) => {
    const info = linkStatOf(join(top, path));
    return info ? !info.isFile : !isSparse;
  });
  return [...files.filter(({ id }, i) => id !== ids[i]), ...others].map(({ path }) => path);
}

/** `base` is the commit that a copy starts from. Without one, every file counts as changed. */
async function compareWith(top: string, base?: string): Promise<{ changed: string[]; untracked: string[] }> {
  const index = await readIndex(top);
  const submodules = index.filter(({ mode }) => mode === "160000").map(({ path }) => path);
  const options = ["-z", "--no-renames", "--ignore-submodules=dirty"];
  const diff = ["diff-tree", "-r", "--name-only", ...options];
  const committed = base === undefined ? undefined : await askGit(top, ...diff, base, "HEAD", "--");
  const status = splitAtZero(await git(top, "status", "--porcelain", "--untracked-files=no", ...options));
  const listed = committed === undefined
    ? [".", ...index.map(({ path }) => path)]
    : [...splitAtZero(committed), ...status.map((entry) => entry.slice("XY ".length))];
  let changed = [...listed, ...await findHiddenEdits(top, index)].filter((path) => !submodules.includes(path));
  const others = splitAtZero(await git(top, "ls-files", "-z", "--others", "--exclude-standard"));
  // Git ends the name of another repository with a slash.
  let untracked = others.filter((path) => !path.endsWith("/"));
  const nested = others.filter((path) => path.endsWith("/") && statOf(join(top, path, ".git"))?.isDirectory)
    .filter((path) => !statOf(join(top, path, "../.wavekit-build")));
  for (const path of [...submodules, ...nested].filter((path) => statOf(join(top, path, ".git")))) {
    const pinned = committed === undefined
      ? undefined
      : await askGit(top, "rev-parse", "--verify", "-q", `${base}:${path}`);
    const inner = await compareWith(join(top, path), pinned);
    const fromTop = (paths: string[]): string[] => paths.map((file) => join(path, file));
    if (nested.includes(path)) untracked = untracked.concat(fromTop(inner.changed.slice(1)));
    else changed = changed.concat(fromTop(inner.changed));
    untracked = untracked.concat(fromTop(inner.untracked));
  }
  return { changed: distinct(changed), untracked };
}

export async function findDifferences(top: string): Promise<Differences> {
  const { changed, untracked } = await compareWith(top, "HEAD");
  const own = withoutOutputs(untracked);
  return { edits: [...changed, ...own.filter(isCode)], extras: own.filter((path) => !isCode(path)) };
}

/** The commit that the checkout around a folder is at. `undefined` if it has edits, or if there is no checkout. */
export async function uneditedCommit(folder: string): Promise<{ id: string; top: string } | undefined> {
  const answer = await askGit(folder, "rev-parse", "--show-toplevel", "HEAD");
  const [top, id] = answer?.split("\n") ?? [];
  if (!top || !id) return undefined;
  // A damaged repository is no reason not to run a benchmark.
  const differences = await findDifferences(top).catch(asUserError);
  return differences instanceof UserError || differences.edits.length > 0 ? undefined : { id, top };
}

/** What git ignores in a checkout and its submodules. A folder stands for all that it holds. */
export async function listIgnored(top: string): Promise<string[]> {
  const options = ["-z", "--others", "--ignored", "--exclude-standard", "--directory"];
  const listed = splitAtZero(await git(top, "ls-files", ...options)).map((path) => path.replace(/\/$/, ""));
  // Git also lists what lies in a folder that is not ignored itself, but holds nothing else.
  const all = new Set(listed);
  const ignored = listed.filter((path) => !all.has(dirname(path)));
  for (const { path, mode } of await readIndex(top)) {
    if (mode !== "160000" || !statOf(join(top, path, ".git"))) continue;
    ignored.push(...(await listIgnored(join(top, path))).map((inner) => join(path, inner)));
  }
  return ignored;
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
