import { dirname, join } from "node:path";
import { distinct } from "../../core/collections.ts";
import { UserError } from "../../core/errors.ts";
import { listSome } from "../../core/text.ts";
import { listFolder, makeFolder, removeIfPresent } from "../../system/files.ts";
import { hashFile } from "../../system/fingerprint.ts";
import { typable } from "../../system/invocation.ts";
import { runProcess } from "../../system/process.ts";
import { isWithin, shown } from "../paths.ts";
import { makeStateFolder, statePath } from "../project/state_folder.ts";
import { newId } from "../records.ts";
import { linkStatOf, LONG_AGO_MS, placeCopy, replaceWith } from "../tree.ts";
import {
  backupIn,
  contentOf,
  duplicate,
  fenceResults,
  findBackupFolders,
  findProducts,
  type Products,
  readJournal,
  removeBackupFolders,
  removeJournals,
  type Saved,
  type Scope,
  setTimeIfOurs,
  swapFolder,
  type SwapJournal,
  temporaryFor,
  unfenceResults,
  writeJournal,
} from "./backups.ts";

/** What is swapped into a project. */
export interface Swap {
  /** For messages. */
  name: string;
  /** The file to put at each path. */
  replacements: ReadonlyMap<string, string>;
  /** Sources that may hold work which is saved nowhere else. They are backed up too, in case the build cleans up. */
  listBystanders(): string[];
}

/** Products can be made again, and a home folder is often small, so the spare takes only so much of them. */
const SPARE_PRODUCT_BYTES = 256 * 2 ** 20;

function backUp(root: string, path: string): Saved {
  const file = join(root, path);
  const info = linkStatOf(file);
  if (!info) return { path };
  if (info.isDirectory) throw new UserError(`Cannot swap ${path}: it is a folder.`);
  const backup = backupIn(swapFolder(root), path);
  duplicate(file, backup);
  return { path, before: contentOf(backup), modifiedMs: info.mtime?.getTime() };
}

function copyToSpare(root: string, spare: string, { path, before }: Saved): void {
  if (before !== undefined) duplicate(backupIn(swapFolder(root), path), backupIn(spare, path));
}

/**
 * Lays the replacements over the sources, and makes all that was compiled look out of date. The caller holds the project's lock,
 * has made the backup folders, and calls `swapBack` whatever happens.
 */
export function swapIn(root: string, swap: Swap, scope: Scope, spare: string): SwapJournal {
  const [artifact = ""] = scope.made;
  const swaps = [...swap.replacements]
    .map(([path, source]) => ({ source, saved: { ...backUp(root, path), variant: hashFile(source) } }))
    .filter(({ saved }) => saved.before !== saved.variant);
  const kernels = swaps.map(({ saved }) => saved);
  const swapped = new Set(kernels.map(({ path }) => path));
  const { files, compiled, folders } = findProducts(root, scope);
  const made = new Set([artifact, ...files].filter((path) => !swapped.has(path)));
  const products = [...made].map((path) => backUp(root, path));
  const bystanders = distinct(swap.listBystanders()).filter((path) => !swapped.has(path) && !made.has(path))
    .map((path) => backUp(root, path));

  for (const source of [...kernels, ...bystanders]) copyToSpare(root, spare, source);
  let bytes = 0;
  for (const product of products) {
    bytes += linkStatOf(join(root, product.path))?.size ?? 0;
    if (bytes <= SPARE_PRODUCT_BYTES) copyToSpare(root, spare, product);
  }
  const journal = { suffix: swap.name, ...scope, kernels, bystanders, products, folders };
  writeJournal(spare, journal);
  writeJournal(swapFolder(root), journal);
  fenceResults(root);

  for (const { source, saved } of swaps) {
    const file = join(root, saved.path);
    replaceWith(file, temporaryFor(file), (temporary) => {
      placeCopy(source, temporary);
      if (contentOf(temporary) === saved.variant && contentOf(file) === saved.before) return;
      throw new UserError(`${saved.path} or its variant changed while it was being swapped. Run the command again.`);
    });
  }
  for (const path of compiled) setTimeIfOurs(join(root, path), LONG_AGO_MS);
  removeIfPresent(join(root, artifact));
  return journal;
}

export interface Restored {
  suffix: string;
  /** Kernels that someone changed while they were swapped. They stay as they are, and their originals are set aside. */
  edited: readonly string[];
  /** Swapped kernels that the build replaced by a version from git. The user's own are back. */
  reverted: readonly string[];
  /** Where the originals of the edited kernels are, in the project and outside it. */
  originals: readonly string[];
  /** Holds what had to give way, if anything did. */
  aside: string;
}

/** Whether git holds this very content, so that replacing the file loses nothing. */
async function isInGit(root: string, path: string): Promise<boolean> {
  const hashed = await runProcess(["git", "hash-object", "--", path], { cwd: root });
  if (hashed.code !== 0) return false;
  const recorded = await Promise.all(
    [`:./${path}`, `HEAD:./${path}`].map((name) =>
      runProcess(["git", "rev-parse", "--verify", "--quiet", name], { cwd: root })
    ),
  );
  return recorded.some(({ stdout }) => stdout === hashed.stdout);
}

/** Sorts the sources that hold neither the user's content nor the variant's by who changed them. */
async function sortChanged(
  root: string,
  sources: readonly Saved[],
  recovering: boolean,
): Promise<{ edited: Saved[]; reverted: Saved[] }> {
  const edited: Saved[] = [];
  const reverted: Saved[] = [];
  for (const source of sources) {
    if ([source.before, source.variant, undefined].includes(contentOf(join(root, source.path)))) continue;
    // After a kill, it may well be the user who ran `git checkout`.
    const isReverted = !recovering && await isInGit(root, source.path);
    (isReverted ? reverted : edited).push(source);
  }
  return { edited, reverted };
}

function findBackup(backupFolders: readonly string[], { path, before }: Saved): string | undefined {
  return backupFolders.map((folder) => backupIn(folder, path)).find((backup) => contentOf(backup) === before);
}

/** Puts one file back, and says whether it now has the content that it had. */
function restore(root: string, saved: Saved, backupFolders: readonly string[], aside: string): boolean {
  const { path, before, variant, modifiedMs } = saved;
  const file = join(root, path);
  const now = contentOf(file);
  if (now !== before) {
    const backup = before === undefined ? undefined : findBackup(backupFolders, saved);
    if (before !== undefined && backup === undefined) return false;
    if (now !== undefined && now !== variant) duplicate(file, join(aside, path));
    if (backup === undefined) removeIfPresent(file);
    else replaceWith(file, temporaryFor(file), (temporary) => duplicate(backup, temporary));
  }
  // A kernel keeps its new time, so that anything made from the variant that we did not recognise is made again.
  if (variant === undefined) setTimeIfOurs(file, modifiedMs);
  return now === before || contentOf(file) === before;
}

/** Removes the empty folders that the build added, and makes again the build folders that it removed. */
function restoreFolders(root: string, journal: SwapJournal, ours: readonly string[], found: Products): void {
  const earlier = new Set(journal.folders);
  const isOutput = (folder: string): boolean => found.outputs.some((output) => isWithin(folder, output));
  for (const folder of found.folders.filter((path) => !earlier.has(path)).reverse()) {
    const isOurs = ours.some((path) => isWithin(path, folder)) || isOutput(folder);
    const path = join(root, folder);
    if (isOurs && listFolder(path).length === 0) removeIfPresent(path);
  }
  for (const folder of journal.folders.filter(isOutput)) makeFolder(join(root, folder));
}

/** Keeps the originals of edited kernels beside each backup folder, and gives the folders that hold them. */
function keepOriginals(
  root: string,
  edited: readonly Saved[],
  backupFolders: readonly string[],
  id: string,
): string[] {
  const spares = backupFolders.filter((folder) => folder !== swapFolder(root));
  const places = [statePath(root), ...spares.map(dirname)].map((folder) => join(folder, "aside", id));
  for (const kernel of edited.filter(({ before }) => before !== undefined)) {
    const backup = findBackup(backupFolders, kernel);
    if (backup !== undefined) places.forEach((place) => duplicate(backup, join(place, kernel.path)));
  }
  return places.filter((place) => linkStatOf(place));
}

function lostError(lost: readonly string[], suffix: string, backupFolders: readonly string[]): UserError {
  const folders = backupFolders.map(shown).join(" and ");
  return new UserError(
    `Cannot restore ${listSome(lost, 10)} after the build of ${suffix}: the backup is missing or damaged. ` +
      `The other backups stay in ${folders}. Put the file back yourself and run ${typable("kernel_swap --recover")}, ` +
      `or delete ${folders} to keep things as they are.`,
  );
}

/**
 * Undoes `swapIn`, from any point of it or of an earlier try. Whatever has to give way is set aside, not deleted. The
 * backups go only once every file has been seen to be right. `known` is the journal, if this process wrote it.
 */
export async function swapBack(root: string, known?: SwapJournal): Promise<Restored | undefined> {
  const recovering = known === undefined;
  const journal = known ?? readJournal(root);
  if (!journal) {
    removeBackupFolders(root);
    return undefined;
  }
  const { suffix, kernels, bystanders = [], products } = journal;
  const backupFolders = findBackupFolders(root);
  const listed = [...kernels, ...bystanders, ...products].map(({ path }) => path);
  makeStateFolder(root);
  unfenceResults(root);
  for (const path of listed) removeIfPresent(temporaryFor(join(root, path)));

  const { edited, reverted } = await sortChanged(root, [...kernels, ...bystanders], recovering);
  const editedKernels = kernels.filter((kernel) => edited.includes(kernel));
  // Only the last ordinary build's products are kept; after a kill or an edit, there may be work among them.
  const id = !recovering && editedKernels.length === 0 ? "last" : newId(suffix);
  const aside = statePath(root, "aside", id);
  removeIfPresent(aside, { recursive: true });
  const originals = keepOriginals(root, editedKernels, backupFolders, id);

  const found = findProducts(root, journal);
  const isListed = new Set(listed);
  const added = found.files.filter((path) => !isListed.has(path));
  const sources = [...kernels, ...bystanders].filter((source) => !edited.includes(source));
  const lost = [...sources, ...added.map((path) => ({ path })), ...products]
    .filter((saved) => !restore(root, saved, backupFolders, aside))
    .map(({ path }) => path);
  restoreFolders(root, journal, [...journal.made, ...listed, ...added], found);
  if (lost.length > 0) throw lostError(lost, suffix, backupFolders);

  removeJournals(root);
  removeBackupFolders(root);
  return {
    suffix,
    edited: editedKernels.map(({ path }) => path),
    reverted: kernels.filter((kernel) => reverted.includes(kernel)).map(({ path }) => path),
    originals,
    aside,
  };
}
