import { join } from "node:path";
import { distinct } from "../../core/collections.ts";
import { UserError } from "../../core/errors.ts";
import { removeIfPresent } from "../../system/files.ts";
import { hashFile } from "../../system/fingerprint.ts";
import { linkStatOf, LONG_AGO_MS, placeCopy, replaceWith } from "../tree.ts";
import {
  backupIn,
  contentOf,
  duplicate,
  fenceResults,
  type Saved,
  setTimeIfOurs,
  swapFolder,
  type SwapJournal,
  temporaryFor,
  writeJournal,
} from "./backups.ts";
import { findProducts, type Scope } from "./products.ts";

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
