import { isAbsolute, join, relative } from "node:path";
import { staysInside } from "../build/paths.ts";
import { linkStatOf } from "../build/tree.ts";
import { UserError } from "../core/errors.ts";
import { checkWritable, listFolder, makeFolder, removeIfPresent, statOf, writeAtomic } from "../system/files.ts";
import { sha256 } from "../system/fingerprint.ts";
import { type Root, statePath } from "./project.ts";

// A build in place is backed up twice. The folder in the project moves with it, and any user can recover from it. The
// spare lies outside, where neither the build nor `git clean` reaches it.

export function swapFolder(project: Root): string {
  return statePath(project, "swap");
}

/** Our own folders outside any project, the most lasting first. */
function stateHomes(): string[] {
  const home = Deno.env.get("HOME");
  const lasting = [Deno.env.get("XDG_STATE_HOME"), home && join(home, ".local", "state")];
  const temporary = ["/var/tmp", "/tmp"].map((folder) => join(folder, `wavekit-${Deno.uid()}`));
  return [...lasting.flatMap((folder) => folder && isAbsolute(folder) ? [join(folder, "wavekit")] : []), ...temporary];
}

function spareIn(home: string, { root }: Root): string {
  return join(home, `swap-${sha256(root).slice(0, 16)}`);
}

/** Anyone can make a folder in /tmp, and recovery would copy what it holds into the project. */
function isOurs(home: string): boolean {
  return linkStatOf(home)?.uid === Deno.uid();
}

function unlessRefused<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

/** The backup folders that exist, the project's own first. */
export function findBackupFolders(project: Root): string[] {
  const spares = stateHomes().filter((home) => unlessRefused(() => isOurs(home))).map((home) => spareIn(home, project));
  return [swapFolder(project), ...spares].filter((folder) => statOf(folder));
}

function trySpare(home: string, project: Root): string | undefined {
  if (staysInside(relative(project.root, home))) return undefined;
  makeFolder(home);
  if (!isOurs(home) || staysInside(relative(project.root, Deno.realPathSync(home)))) return undefined;
  Deno.chmodSync(home, 0o700);
  const spare = spareIn(home, project);
  makeFolder(spare);
  checkWritable(join(spare, "probe"));
  return spare;
}

/** Makes both backup folders afresh, and gives the spare. */
export function makeBackupFolders(project: Root): string {
  removeBackupFolders(project);
  makeFolder(swapFolder(project));
  for (const home of stateHomes()) {
    const spare = unlessRefused(() => trySpare(home, project));
    if (spare !== undefined) return spare;
  }
  throw new UserError("--in-place needs a folder outside the project for its backup. Name one in XDG_STATE_HOME.");
}

export function removeBackupFolders(project: Root): void {
  for (const folder of findBackupFolders(project)) removeIfPresent(folder, { recursive: true });
}

function gitMarkers(project: Root): string[] {
  const names = statOf(statePath(project)) ? listFolder(statePath(project)) : [];
  return names.filter((name) => statOf(statePath(project, name))?.isDirectory)
    .map((name) => statePath(project, name, ".git"));
}

/** Makes each folder of earlier results look like a repository of its own, which `git clean -fdx` passes over. */
export function fenceResults(project: Root): void {
  for (const marker of gitMarkers(project)) {
    makeFolder(join(marker, "objects"));
    makeFolder(join(marker, "refs"));
    writeAtomic(join(marker, "HEAD"), "ref: refs/heads/none\n", { durable: false });
  }
}

export function unfenceResults(project: Root): void {
  for (const marker of gitMarkers(project)) removeIfPresent(marker, { recursive: true });
}
