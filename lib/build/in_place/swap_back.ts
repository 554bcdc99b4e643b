import { dirname, join } from "node:path";
import { UserError } from "../../core/errors.ts";
import { listSome } from "../../core/text.ts";
import { listFolder, makeFolder, removeIfPresent } from "../../system/files.ts";
import { typable } from "../../system/invocation.ts";
import { runProcess } from "../../system/process.ts";
import { isWithin, shown } from "../paths.ts";
import { makeStateFolder, statePath } from "../project/state_folder.ts";
import { newId } from "../records.ts";
import { linkStatOf, replaceWith } from "../tree.ts";
import {
  backupIn,
  contentOf,
  duplicate,
  findBackupFolders,
  readJournal,
  removeBackupFolders,
  removeJournals,
  type Saved,
  setTimeIfOurs,
  swapFolder,
  type SwapJournal,
  temporaryFor,
  unfenceResults,
} from "./backups.ts";
import { findProducts, type Products } from "./products.ts";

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
