import { dirname, join, relative } from "node:path";
import { distinct } from "../core/collections.ts";
import { UserError } from "../core/errors.ts";
import { isRecord } from "../core/json.ts";
import { listSome } from "../core/text.ts";
import { isText, listOf, storedFormat } from "../core/stored.ts";
import { attempt } from "../system/file_errors.ts";
import { listFolder, makeFolder, removeIfPresent, statOf } from "../system/files.ts";
import { hashFile } from "../system/fingerprint.ts";
import { isCompiled, isLitter, isRecipe, isSource } from "./file_kinds.ts";
import { globMatcher, isWithin, staysInside } from "./glob.ts";
import { withSuffix } from "./names.ts";
import { type Project, statePath, type Variant } from "./project.ts";
import { newId, readRecord, writeRecord } from "./records.ts";
import { BUILD_FOLDER, isBookkeeping, isConfigured, isEnvironment, isLarge, LONG_AGO_MS } from "./survey.ts";
import { headOf, linkStatOf, placeCopy, placeLink, replaceWith, setModified, walk } from "./tree.ts";

// A build in place changes two kinds of the user's files: the kernels, and what earlier builds made. Both are backed up
// and listed in a journal before either is touched, so that any later process can put them back.

type Root = Pick<Project, "root">;

interface Saved {
  path: string;
  /** What was there, if anything was. */
  before?: string;
  modifiedMs?: number;
  /** For a kernel, what the variant puts there. */
  variant?: string;
}

/** How to tell a build's products. It is in the journal so that recovery needs no flags. */
interface Scope {
  /** The artifact, and the files that make could write again. */
  made: readonly string[];
  /** Patterns of what to pass over. */
  skipped: readonly string[];
}

interface SwapJournal extends Scope {
  suffix: string;
  kernels: readonly Saved[];
  products: readonly Saved[];
  folders: readonly string[];
}

const isSaved = (item: unknown): boolean => isRecord(item) && isText(item.path) && staysInside(join(item.path));
const JOURNAL = storedFormat<SwapJournal>({
  name: "kernel_swap-swap",
  version: 1,
  fields: {
    suffix: isText,
    made: listOf(isText),
    skipped: listOf(isText),
    folders: listOf(isText),
    kernels: listOf(isSaved),
    products: listOf(isSaved),
  },
  advice: "Copy the files of the backup folder beside it back into the project, then delete both",
});

/** Holds the journal, the backups, and the lock that the build's processes keep. */
export function swapFolder(project: Root): string {
  return statePath(project, "swap");
}

const journalPath = (project: Root): string => join(swapFolder(project), "journal.json");
const backupPath = (project: Root, path: string): string => join(swapFolder(project), "backup", path);
const temporaryFor = (path: string): string => join(dirname(path), ".wavekit-swap.tmp");

export function hasJournal(project: Root): boolean {
  return statOf(journalPath(project)) !== undefined;
}

function contentOf(path: string): string | undefined {
  const info = linkStatOf(path);
  return info && (info.isSymlink ? `link ${Deno.readLinkSync(path)}` : info.isFile ? hashFile(path) : "folder");
}

/** Copies a file, or a link as a link, and waits for the disk. */
function duplicate(from: string, to: string): void {
  if (linkStatOf(from)?.isSymlink) return placeLink(Deno.readLinkSync(from), to);
  placeCopy(from, to);
  const file = attempt("read", to, () => Deno.openSync(to));
  try {
    attempt("write", to, () => file.syncDataSync());
  } finally {
    file.close();
  }
}

interface Products {
  /** What builds have made. */
  files: string[];
  /** Those of them that a compiler made. */
  compiled: string[];
  /** All the project's folders. */
  folders: string[];
  /** Those that builds own. */
  outputs: string[];
}

function findProducts(
  { root }: Root,
  { made, skipped }: Scope,
): Products {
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
    const isBinary = !isLink && isCompiled(path, () => headOf(source));
    const isOutput = outputs.some((folder) => isWithin(path, folder)) && !(info && isLarge(info));
    const isTarget = isMade.has(path) && !isSource(path) && !isRecipe(path);
    if (isBinary) compiled.push(path);
    if (isBinary || isOutput || isTarget || (path.endsWith(".d") && isLitter(path))) files.push(path);
    return "skip";
  });
  return { files, compiled, folders, outputs };
}

function backUp(project: Root, path: string): Saved {
  const file = join(project.root, path);
  const info = linkStatOf(file);
  if (!info) return { path };
  if (info.isDirectory) throw new UserError(`Cannot swap ${path}: it is a folder.`);
  duplicate(file, backupPath(project, path));
  return { path, before: contentOf(backupPath(project, path)), modifiedMs: info.mtime?.getTime() };
}

function setTimeIfOurs(path: string, timeMs: number | undefined): void {
  const info = linkStatOf(path);
  if (timeMs === undefined || !info?.isFile || info.mtime?.getTime() === timeMs) return;
  try {
    setModified(path, timeMs);
  } catch (error) {
    // Someone else's library, which our build does not make.
    if (!(error instanceof UserError)) throw error;
  }
}

/**
 * Lays a variant over the kernels, and makes all that was compiled look out of date. Gives a function that lists what
 * builds have made. The caller holds the project's lock, and calls {@link swapBack} whatever happens.
 */
export function swapIn(project: Project, variant: Variant, made: ReadonlySet<string>): () => string[] {
  const { root, settings } = project;
  const artifact = withSuffix(settings.artifact, variant.name);
  const scope = { made: [artifact, ...made], skipped: [...settings.exclude, ...settings.link] };
  removeIfPresent(swapFolder(project), { recursive: true });
  makeFolder(swapFolder(project));
  const swaps = variant.files
    .map((file) => ({ path: join(settings.kernels, file), source: join(root, variant.folder ?? "", file) }))
    .map(({ path, source }) => ({ source, saved: { ...backUp(project, path), variant: hashFile(source) } }))
    .filter(({ saved }) => saved.before !== saved.variant);
  const kernels = swaps.map(({ saved }) => saved);
  const { files, compiled, folders } = findProducts(project, scope);
  const products = distinct([artifact, ...files]).filter((path) => !kernels.some((kernel) => kernel.path === path))
    .map((path) => backUp(project, path));
  writeRecord(journalPath(project), JOURNAL, { suffix: variant.name, ...scope, kernels, products, folders });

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
  makeFolder(dirname(join(root, artifact)));
  return () => findProducts(project, scope).files;
}

export interface Restored {
  suffix: string;
  /** Kernels that someone changed while they were swapped. They stay as they are, and their originals are set aside. */
  edited: readonly string[];
  /** From the project's folder. */
  asideFolder: string;
}

/**
 * Undoes {@link swapIn}, from any point of it or of an earlier try. Whatever has to give way is set aside, not deleted.
 * The backups go only once every file has been seen to be right.
 */
export function swapBack(project: Root, { recovering }: { recovering: boolean }): Restored | undefined {
  const journal = readRecord(journalPath(project), JOURNAL);
  const { root } = project;
  if (!journal) return undefined;
  const at = (path: string): string => join(root, path);
  const lost: string[] = [];
  for (const { path } of [...journal.kernels, ...journal.products]) removeIfPresent(temporaryFor(at(path)));
  const edited = journal.kernels
    .filter(({ path, before, variant }) => ![before, variant, undefined].includes(contentOf(at(path))));
  // Only the last ordinary build's products are kept; after a kill or an edit, there may be work among them.
  const isOrdinary = !recovering && edited.length === 0;
  const aside = statePath(project, "aside", isOrdinary ? "last" : newId(journal.suffix));
  if (isOrdinary) removeIfPresent(aside, { recursive: true });

  function restore({ path, before, variant, modifiedMs }: Saved): void {
    const file = at(path);
    const backup = backupPath(project, path);
    const now = contentOf(file);
    if (now !== before) {
      if (before !== undefined && contentOf(backup) !== before) return void lost.push(path);
      if (now !== undefined && now !== variant) duplicate(file, join(aside, path));
      if (before === undefined) removeIfPresent(file);
      else replaceWith(file, temporaryFor(file), (temporary) => duplicate(backup, temporary));
      if (contentOf(file) !== before) lost.push(path);
    }
    // A kernel keeps its new time, so that anything made from the variant that we did not recognise is made again.
    if (variant === undefined) setTimeIfOurs(file, modifiedMs);
  }

  for (const kernel of journal.kernels) {
    const backup = backupPath(project, kernel.path);
    if (!edited.includes(kernel)) restore(kernel);
    else if (linkStatOf(backup)) duplicate(backup, join(aside, kernel.path));
  }
  const known = new Set([...journal.kernels, ...journal.products].map(({ path }) => path));
  const { files, folders, outputs } = findProducts(project, journal);
  const added = files.filter((path) => !known.has(path));
  for (const product of [...added.map((path) => ({ path })), ...journal.products]) restore(product);
  const ours = [...journal.made, ...known, ...added];
  const earlier = new Set(journal.folders);
  for (const folder of folders.filter((path) => !earlier.has(path)).reverse()) {
    const isOurs = ours.some((path) => isWithin(path, folder)) || outputs.some((output) => isWithin(folder, output));
    if (isOurs && listFolder(at(folder)).length === 0) removeIfPresent(at(folder));
  }
  for (const folder of earlier) if (outputs.some((output) => isWithin(folder, output))) makeFolder(at(folder));
  if (lost.length > 0) {
    throw new UserError(
      `Cannot restore ${listSome(lost, 10)} after the build of ${journal.suffix}: the backup is missing or damaged. ` +
        `The other backups stay in ${relative(root, backupPath(project, ""))}. Put the file back yourself and run ` +
        `kernel_swap --recover, or delete ${relative(root, swapFolder(project))} to keep things as they are.`,
    );
  }
  removeIfPresent(journalPath(project));
  removeIfPresent(swapFolder(project), { recursive: true });
  return { suffix: journal.suffix, edited: edited.map(({ path }) => path), asideFolder: relative(root, aside) };
}
