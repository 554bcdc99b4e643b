// A build in place is backed up twice. The folder in the project moves with it, and any user can recover from it. The
// spare lies outside, where neither the build nor `git clean` reaches it.
import { isAbsolute, join, relative } from "node:path";
import { unlessRefused, UserError } from "../../core/errors.ts";
import { checkWritable, listFolder, makeFolder, removeIfPresent, statOf, writeAtomic } from "../../system/files.ts";
import { sha256 } from "../../system/fingerprint.ts";
import { staysInside } from "../paths.ts";
import { statePath } from "../project/state_folder.ts";
import { linkStatOf } from "../tree.ts";

export function swapFolder(root: string): string {
  return statePath(root, "swap");
}

/** Our own folders outside any project, the most lasting first. */
function stateHomes(): string[] {
  const home = Deno.env.get("HOME");
  const lasting = [Deno.env.get("XDG_STATE_HOME"), home && join(home, ".local", "state")];
  const temporary = ["/var/tmp", "/tmp"].map((folder) => join(folder, `wavekit-${Deno.uid()}`));
  return [...lasting.flatMap((folder) => folder && isAbsolute(folder) ? [join(folder, "wavekit")] : []), ...temporary];
}

function spareIn(home: string, root: string): string {
  return join(home, `swap-${sha256(root).slice(0, 16)}`);
}

/** Anyone can make a folder in /tmp, and recovery would copy what it holds into the project. */
function isOurs(home: string): boolean {
  return linkStatOf(home)?.uid === Deno.uid();
}

/** The backup folders that exist, the project's own first. */
export function findBackupFolders(root: string): string[] {
  const spares = stateHomes().filter((home) => unlessRefused(() => isOurs(home))).map((home) => spareIn(home, root));
  return [swapFolder(root), ...spares].filter((folder) => statOf(folder));
}

function trySpare(home: string, root: string): string | undefined {
  if (staysInside(relative(root, home))) return undefined;
  makeFolder(home);
  if (!isOurs(home) || staysInside(relative(root, Deno.realPathSync(home)))) return undefined;
  Deno.chmodSync(home, 0o700);
  const spare = spareIn(home, root);
  makeFolder(spare);
  checkWritable(join(spare, "probe"));
  return spare;
}

/** Makes both backup folders afresh, and gives the spare. */
export function makeBackupFolders(root: string): string {
  removeBackupFolders(root);
  makeFolder(swapFolder(root));
  for (const home of stateHomes()) {
    const spare = unlessRefused(() => trySpare(home, root));
    if (spare !== undefined) return spare;
  }
  throw new UserError("--in-place needs a folder outside the project for its backup. Name one in XDG_STATE_HOME.");
}

export function removeBackupFolders(root: string): void {
  for (const folder of findBackupFolders(root)) removeIfPresent(folder, { recursive: true });
}

function gitMarkers(root: string): string[] {
  const names = statOf(statePath(root)) ? listFolder(statePath(root)) : [];
  return names.filter((name) => statOf(statePath(root, name))?.isDirectory)
    .map((name) => statePath(root, name, ".git"));
}

/** Makes each folder of earlier results look like a repository of its own, which `git clean -fdx` passes over. */
export function fenceResults(root: string): void {
  for (const marker of gitMarkers(root)) {
    makeFolder(join(marker, "objects"));
    makeFolder(join(marker, "refs"));
    writeAtomic(join(marker, "HEAD"), "ref: refs/heads/none\n", { durable: false });
  }
}

export function unfenceResults(root: string): void {
  for (const marker of gitMarkers(root)) removeIfPresent(marker, { recursive: true });
}
