import { join, relative } from "node:path";
import { isRecord, isText } from "../core/json.ts";
import { readText, removeIfPresent, statOf, writeAtomic } from "../system/files.ts";
import { hashFile } from "../system/fingerprint.ts";
import { findProduct, type Recipe, type Source } from "./recipe.ts";

// A build's folder gets a stamp only once the build has finished, so one that was cut short is never reused.

const FORMAT = "wavekit-build";
const VERSION = 1;
export const STAMP = "build.json";

/** Names a finished build by its source, recipe and products, so that `--resume` never pools the times of two. */
export function buildId(folder: string): string {
  return hashFile(join(folder, STAMP)).slice(0, 16);
}

function readStamp(folder: string): Record<string, unknown> | undefined {
  const path = join(folder, STAMP);
  try {
    const stamp: unknown = statOf(path) && JSON.parse(readText(path));
    return isRecord(stamp) && stamp.format === FORMAT && stamp.version === VERSION ? stamp : undefined;
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

/** Whether a folder holds a finished build, of whatever source. */
export function hasBuild(folder: string): boolean {
  return readStamp(folder) !== undefined;
}

export function forgetBuild(folder: string): void {
  removeIfPresent(join(folder, STAMP));
}

/** The folder of the products, if `folder` holds an intact build of this source by this recipe. */
export function findCached(folder: string, { identity }: Source, recipe: Recipe): string | undefined {
  const stamp = readStamp(folder);
  if (!stamp || !identity) return undefined;
  const isSameSource = Object.entries(identity).every(([name, value]) => stamp[name] === value);
  if (!isSameSource || JSON.stringify(stamp.recipe) !== JSON.stringify(recipe.identity)) return undefined;

  const tree = isText(stamp.tree) ? join(folder, stamp.tree) : folder;
  const hashes = Object.entries(isRecord(stamp.products) ? stamp.products : {});
  const isIntact = hashes.every(([path, hash]) =>
    statOf(join(tree, path))?.isFile && hashFile(join(tree, path)) === hash
  );
  const isComplete = recipe.products.every((product) => product.advice === undefined || findProduct(tree, product));
  return statOf(tree) && isIntact && isComplete ? tree : undefined;
}

/** Records a finished build, whose products are in `tree`. */
export function writeStamp(folder: string, { identity }: Source, recipe: Recipe, tree: string): void {
  if (!identity) return;
  const paths = recipe.products.flatMap(({ paths }) => paths).filter((path) => statOf(join(tree, path))?.isFile);
  const stamp = {
    format: FORMAT,
    version: VERSION,
    ...identity,
    recipe: recipe.identity,
    tree: relative(folder, tree) || undefined,
    products: Object.fromEntries(paths.map((path) => [path, hashFile(join(tree, path))])),
  };
  writeAtomic(join(folder, STAMP), JSON.stringify(stamp, null, 2) + "\n");
}
