import { dirname, join, relative, resolve } from "node:path";
import { UserError } from "../core/errors.ts";
import { attempt, fileError } from "../system/file_errors.ts";
import { listFolder, makeFolder, removeIfPresent, statOf } from "../system/files.ts";
import { staysInside } from "./paths.ts";

const MOST_FILES = 200_000;
/** Older than any source, so that a build makes such a file again if it can. Tools take 0 for "missing". */
export const LONG_AGO_MS = Date.UTC(1980, 0, 2);

/** Something in a project's folder. */
export interface Found {
  /** From the project's folder. */
  path: string;
  /** Where its content is. */
  source: string;
  /** Of what a link points to. Absent for a link that points to nothing. */
  info?: Deno.FileInfo;
  isLink: boolean;
  /** For a link to another place in the project: that place. */
  alias?: string;
  /** It is a folder, and its content is listed too. */
  isEntered?: boolean;
}

/** As `statOf`, but does not follow a link. */
export function linkStatOf(path: string): Deno.FileInfo | undefined {
  try {
    return Deno.lstatSync(path);
  } catch (error) {
    if (error instanceof Error && /\(os error (2|20)\)/.test(error.message)) return undefined;
    throw fileError(error, "look at", path);
  }
}

function followLink(root: string, path: string): Found {
  const link = join(root, path);
  const target = resolve(Deno.realPathSync(dirname(link)), Deno.readLinkSync(link));
  let source = target;
  let info: Deno.FileInfo | undefined;
  try {
    source = Deno.realPathSync(link);
    info = Deno.statSync(source);
  } catch {
    // It points to nothing, or in a circle.
  }
  const alias = [target, source].map((place) => relative(root, place) || ".").find(staysInside);
  return { path, source, info, isLink: true, alias };
}

/**
 * Lists a project, each folder before its content. `root` has no link in it, and `visit` says which folders to enter.
 * Sockets and pipes are skipped.
 */
export function walk(root: string, visit: (found: Found) => "skip" | "keep" | "enter"): Found[] {
  const all: Found[] = [];
  function enter(folder: string, source: string, above: readonly string[]): void {
    for (const name of listFolder(join(root, folder))) {
      const path = join(folder, name);
      const info = linkStatOf(join(root, path));
      if (!info || !(info.isFile || info.isDirectory || info.isSymlink)) continue;
      const found: Found = info.isSymlink
        ? followLink(root, path)
        : { path, source: join(source, name), info, isLink: false };
      const choice = visit(found);
      const circles = choice === "enter" && above.some((outer) => staysInside(relative(found.source, outer)));
      if (choice === "skip" || circles) continue;
      if (all.push(found) > MOST_FILES) {
        throw new UserError(
          `The project has over ${MOST_FILES} files, the last in ${folder}. Name data with --link or --exclude.`,
        );
      }
      found.isEntered = choice === "enter" && found.info?.isDirectory;
      if (found.isEntered) enter(path, found.source, [...above, found.source]);
    }
  }
  enter(".", root, [root]);
  return all;
}

function makeRoom(path: string): void {
  removeIfPresent(path, { recursive: true });
  if (!statOf(dirname(path))) makeFolder(dirname(path));
}

export function setModified(path: string, timeMs: number): void {
  attempt("write", path, () => Deno.utimeSync(path, new Date(), new Date(timeMs)));
}

/** Puts a copy of a file at `path`, never writing through what was there. */
export function placeCopy(source: string, path: string, modifiedMs?: number): void {
  makeRoom(path);
  attempt(`copy ${source} to`, path, () => Deno.copyFileSync(source, path));
  if (modifiedMs !== undefined) setModified(path, modifiedMs);
}

export function placeLink(target: string, path: string): void {
  makeRoom(path);
  attempt("write", path, () => Deno.symlinkSync(target, path));
}

/** Replaces `path` in one step by what `make` puts at `temporary`, a name on the same file system. */
export function replaceWith(path: string, temporary: string, make: (temporary: string) => void): void {
  try {
    make(temporary);
    attempt("write", path, () => Deno.renameSync(temporary, path));
  } finally {
    removeIfPresent(temporary);
  }
}

/** Puts a hard link to a file at `path`, or a copy where the file system has none. */
export function placeShared(source: string, path: string): void {
  makeRoom(path);
  try {
    Deno.linkSync(source, path);
  } catch {
    placeCopy(source, path, statOf(source)?.mtime?.getTime());
  }
}

/** All that a folder holds, without following links. */
export function listTree(folder: string): Found[] {
  return walk(Deno.realPathSync(folder), ({ isLink }) => isLink ? "keep" : "enter");
}

/** Puts something of one tree into another, with its time. A link within the first points into the second. */
export function placeFound({ path, source, info, isLink, alias }: Found, tree: string, { share = false } = {}): void {
  const copy = join(tree, path);
  if (isLink) placeLink(alias ? relative(dirname(path), alias) || "." : source, copy);
  else if (info?.isDirectory) {
    if (linkStatOf(copy)?.isDirectory === false) removeIfPresent(copy);
    makeFolder(copy);
  } else if (share) placeShared(source, copy);
  else placeCopy(source, copy, info?.mtime?.getTime());
}

/** Copies a folder with its times and links. With `share`, its files become hard links. */
export function copyTree(from: string, to: string, options: { share?: boolean } = {}): void {
  makeFolder(to);
  for (const found of listTree(from)) placeFound(found, to, options);
}
