// A build in place changes two kinds of the user's files: the swapped sources, and what earlier builds made. Both are
// backed up and listed in a journal before either is touched, so that any later process can put them back.
//
// There are two backup folders. The one in the project moves with it, and any user can recover from it. The spare lies
// outside, where neither the build nor `git clean` reaches it.
import { dirname, isAbsolute, join, relative } from "node:path";
import { unlessRefused, UserError } from "../../core/errors.ts";
import { array, object, optional, storedFormat, TEXT, textThat } from "../../core/stored.ts";
import { attempt } from "../../system/file_errors.ts";
import {
  checkWritable,
  listFolder,
  makeFolder,
  removeIfPresent,
  statOf,
  withFile,
  writeAtomic,
} from "../../system/files.ts";
import { hashFile, sha256 } from "../../system/fingerprint.ts";
import { isCompiled, isLitter, isRecipe, isSource } from "../file_kinds.ts";
import { globMatcher, isWithin, staysInside } from "../paths.ts";
import { statePath } from "../project/state_folder.ts";
import { BUILD_FOLDER, isBookkeeping, isConfigured, isEnvironment, isLarge } from "../project/survey.ts";
import { readRecord, writeRecord } from "../records.ts";
import { linkStatOf, placeCopy, placeLink, setModified, walk } from "../tree.ts";

/** How to tell a build's products from the user's own files. */
export interface Scope {
  /** The artifact first, then the files that make could write again. */
  made: readonly string[];
  /** Patterns of what to pass over. */
  skipped: readonly string[];
}

export interface Products {
  /** What builds have made. */
  files: string[];
  /** Those of them that a compiler made. */
  compiled: string[];
  /** All the project's folders. */
  folders: string[];
  /** Those that builds own. */
  outputs: string[];
}

export function findProducts(root: string, { made, skipped }: Scope): Products {
  const isSkipped = globMatcher(skipped, { anywhere: true });
  const isMade = new Set(made);
  const outputs = [BUILD_FOLDER];
  const files: string[] = [];
  const compiled: string[] = [];
  const folders: string[] = [];
  walk(root, ({ path, source, info, isLink, alias }) => {
    const leadsToMade = made.some((file) => isWithin(file, path)) || isWithin(BUILD_FOLDER, path);
    if (isBookkeeping(path) || (isSkipped(path) && !leadsToMade)) return "skip";
    if (info?.isDirectory) {
      if ((isLink && (alias !== undefined || !leadsToMade)) || isEnvironment(source)) return "skip";
      if (isConfigured(source)) outputs.push(path);
      folders.push(path);
      return "enter";
    }
    const isBinary = !isLink && isCompiled(path, source);
    const isOutput = outputs.some((folder) => isWithin(path, folder)) && !(info && isLarge(info));
    const isTarget = isMade.has(path) && !isSource(path) && !isRecipe(path);
    if (isBinary) compiled.push(path);
    if (isBinary || isOutput || isTarget || (path.endsWith(".d") && isLitter(path))) files.push(path);
    return "skip";
  });
  return { files, compiled, folders, outputs };
}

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

export interface Saved {
  path: string;
  /** What was there, if anything was. */
  before?: string;
  modifiedMs?: number;
  /** For a swapped source, what takes its place. */
  variant?: string;
}

/** It holds the scope too, so that recovery needs no flags. */
export interface SwapJournal extends Scope {
  /** The name of what is swapped in. */
  suffix: string;
  /** The sources that are swapped. */
  kernels: readonly Saved[];
  /** Other sources, which only a build that cleans up would touch. */
  bystanders?: readonly Saved[];
  products: readonly Saved[];
  folders: readonly string[];
}

const SAVED = object({ path: textThat((path) => staysInside(join(path))) });
const JOURNAL = storedFormat<SwapJournal>({
  name: "kernel_swap-swap",
  version: 1,
  fields: {
    suffix: TEXT,
    made: array(TEXT),
    skipped: array(TEXT),
    folders: array(TEXT),
    kernels: array(SAVED),
    bystanders: optional(array(SAVED)),
    products: array(SAVED),
  },
  advice: "Copy the files of the backup folder beside it back into the project, then delete both",
});

const journalIn = (folder: string): string => join(folder, "journal.json");

function findJournals(root: string): string[] {
  return findBackupFolders(root).map(journalIn).filter((path) => statOf(path));
}

export function hasJournal(root: string): boolean {
  return findJournals(root).length > 0;
}

/** Reads the spare's journal if there is one, since no build can have reached that. */
export function readJournal(root: string): SwapJournal | undefined {
  const path = findJournals(root).at(-1);
  return path === undefined ? undefined : readRecord(path, JOURNAL);
}

export function writeJournal(folder: string, journal: SwapJournal): void {
  writeRecord(journalIn(folder), JOURNAL, journal);
}

export function removeJournals(root: string): void {
  for (const path of findJournals(root).reverse()) removeIfPresent(path);
}

export function backupIn(folder: string, path: string): string {
  return join(folder, "backup", path);
}

export function temporaryFor(path: string): string {
  return join(dirname(path), ".wavekit-swap.tmp");
}

/** A short text that differs whenever the content of a file or a link does. */
export function contentOf(path: string): string | undefined {
  const info = linkStatOf(path);
  if (!info) return undefined;
  if (info.isSymlink) return `link ${Deno.readLinkSync(path)}`;
  return info.isFile ? hashFile(path) : "folder";
}

/** Copies a file, or a link as a link, and waits for the disk. */
export function duplicate(from: string, to: string): void {
  if (linkStatOf(from)?.isSymlink) return placeLink(Deno.readLinkSync(from), to);
  placeCopy(from, to);
  const file = attempt("read", to, () => Deno.openSync(to));
  withFile(file, () => attempt("write", to, () => file.syncDataSync()));
}

export function setTimeIfOurs(path: string, timeMs: number | undefined): void {
  const info = linkStatOf(path);
  if (timeMs === undefined || !info?.isFile || info.mtime?.getTime() === timeMs) return;
  // It may be someone else's library, which our build does not make.
  unlessRefused(() => setModified(path, timeMs));
}
