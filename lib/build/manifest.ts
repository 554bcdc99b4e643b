// What a build left in its folder, so that a later run can tell whether anything has touched it since.
import { join } from "node:path";
import { listFolder } from "../system/files.ts";
import { fingerprintFile } from "../system/fingerprint.ts";
import { linkStatOf } from "./tree.ts";

/** For each path, a stamp that any write changes, and after a tab its content's fingerprint. Folders have neither. */
export type Manifest = Record<string, string>;

/** Git and Python keep these in step with the other files. */
const SELF_KEPT = [".git", "__pycache__"];

/** Visits each path below `folder`, and enters the folders for which `visit` says so. */
function visitAll(tree: string, folder: string, visit: (path: string, info: Deno.FileInfo) => boolean): void {
  for (const name of listFolder(join(tree, folder)).filter((name) => !SELF_KEPT.includes(name))) {
    const path = join(folder, name);
    const info = linkStatOf(join(tree, path));
    if (info && visit(path, info) && info.isDirectory) visitAll(tree, path, visit);
  }
}

function stampOf({ size, mtime, ctime }: Deno.FileInfo): string {
  return `${size} ${mtime?.getTime()} ${ctime?.getTime()}`;
}

function contentOf(path: string, { isSymlink, isFile, mode }: Deno.FileInfo): string {
  if (isSymlink) return `link to ${Deno.readLinkSync(path)}`;
  return isFile ? `${fingerprintFile(path)}${(mode ?? 0) & 0o100 ? "x" : ""}` : "special";
}

/** `parts` are the names at the top of the tree that the build made. Default: all. */
export function takeManifest(tree: string, parts?: readonly string[]): Manifest {
  const entries: [string, string][] = [];
  visitAll(tree, ".", (path, info) => {
    if (parts && !path.includes("/") && !parts.includes(path)) return false;
    entries.push([path, info.isDirectory ? "" : `${stampOf(info)}\t${contentOf(join(tree, path), info)}`]);
    return true;
  });
  return Object.fromEntries(entries);
}

/** The first path that is gone or has other content. A cache that was packed and unpacked has only new stamps. */
export function findAltered(tree: string, manifest: Manifest): string | undefined {
  return Object.entries(manifest).find(([path, entry]) => {
    const info = linkStatOf(join(tree, path));
    if (!info || info.isDirectory) return !info || entry !== "";
    return !entry.startsWith(`${stampOf(info)}\t`) && !entry.endsWith(`\t${contentOf(join(tree, path), info)}`);
  })?.[0];
}

/** What has come since. A new folder stands for all that it holds. */
export function findAdded(tree: string, manifest: Manifest): string[] {
  const added: string[] = [];
  visitAll(tree, ".", (path) => {
    if (!Object.hasOwn(manifest, path)) added.push(path);
    return Object.hasOwn(manifest, path);
  });
  return added;
}

/** Where the relative links lead, from the tree's top. */
export function linkTargets(manifest: Manifest): string[] {
  return Object.entries(manifest).flatMap(([path, entry]) => {
    const target = /\tlink to ([^/].*)/s.exec(entry)?.[1];
    return target === undefined ? [] : join(path, "..", target);
  });
}
