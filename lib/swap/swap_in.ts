import { join } from "node:path";
import { isSource } from "../build/file_kinds.ts";
import { globMatcher } from "../build/glob.ts";
import { isBookkeeping, isEnvironment, LONG_AGO_MS } from "../build/survey.ts";
import { linkStatOf, placeCopy, replaceWith, walk } from "../build/tree.ts";
import { distinct } from "../core/collections.ts";
import { UserError } from "../core/errors.ts";
import { removeIfPresent } from "../system/files.ts";
import { hashFile } from "../system/fingerprint.ts";
import { fenceResults, swapFolder } from "./backup_folders.ts";
import { withSuffix } from "./names.ts";
import { findProducts, type Scope } from "./products.ts";
import { listVariants, type Project, type Variant } from "./project.ts";
import {
  backupIn,
  contentOf,
  duplicate,
  type Saved,
  setTimeIfOurs,
  type SwapJournal,
  temporaryFor,
  writeJournal,
} from "./swap_journal.ts";

/** Products can be made again, and a home folder is often small, so the spare takes only so much of them. */
const SPARE_PRODUCT_BYTES = 256 * 2 ** 20;

function backUp(project: Project, path: string): Saved {
  const file = join(project.root, path);
  const info = linkStatOf(file);
  if (!info) return { path };
  if (info.isDirectory) throw new UserError(`Cannot swap ${path}: it is a folder.`);
  const backup = backupIn(swapFolder(project), path);
  duplicate(file, backup);
  return { path, before: contentOf(backup), modifiedMs: info.mtime?.getTime() };
}

function copyToSpare(project: Project, spare: string, { path, before }: Saved): void {
  if (before !== undefined) duplicate(backupIn(swapFolder(project), path), backupIn(spare, path));
}

/** The sources in the kernels' folder and in those of all the variants. */
function listKernelFiles(project: Project): string[] {
  const { root, settings } = project;
  const fits = globMatcher(settings.patterns);
  const folders = [settings.kernels, ...listVariants(project).map((name) => withSuffix(settings.variants, name))];
  return folders.flatMap((folder) => {
    const found = walk(Deno.realPathSync(join(root, folder)), ({ path, source, isLink }) => {
      if (isBookkeeping(path) || isEnvironment(source)) return "skip";
      return isLink ? "keep" : "enter";
    });
    return found.filter(({ path, info }) => info?.isFile && (fits(path) || isSource(path)))
      .map(({ path }) => join(folder, path));
  });
}

/**
 * Lays a variant over the kernels, and makes all that was compiled look out of date. The caller holds the project's lock,
 * has made the backup folders, and calls `swapBack` whatever happens.
 */
export function swapIn(project: Project, variant: Variant, scope: Scope, spare: string): SwapJournal {
  const { root, settings } = project;
  const [artifact = ""] = scope.made;
  const swaps = variant.files
    .map((file) => ({ path: join(settings.kernels, file), source: join(root, variant.folder ?? "", file) }))
    .map(({ path, source }) => ({ source, saved: { ...backUp(project, path), variant: hashFile(source) } }))
    .filter(({ saved }) => saved.before !== saved.variant);
  const kernels = swaps.map(({ saved }) => saved);
  const swapped = new Set(kernels.map(({ path }) => path));
  const { files, compiled, folders } = findProducts(project, scope);
  const made = new Set([artifact, ...files].filter((path) => !swapped.has(path)));
  const products = [...made].map((path) => backUp(project, path));
  const bystanders = distinct(listKernelFiles(project)).filter((path) => !swapped.has(path) && !made.has(path))
    .map((path) => backUp(project, path));

  for (const source of [...kernels, ...bystanders]) copyToSpare(project, spare, source);
  let bytes = 0;
  for (const product of products) {
    bytes += linkStatOf(join(root, product.path))?.size ?? 0;
    if (bytes <= SPARE_PRODUCT_BYTES) copyToSpare(project, spare, product);
  }
  const journal = { suffix: variant.name, ...scope, kernels, bystanders, products, folders };
  writeJournal(spare, journal);
  writeJournal(swapFolder(project), journal);
  fenceResults(project);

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
