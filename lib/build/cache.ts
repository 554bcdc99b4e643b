import { join } from "node:path";
import { UserError } from "../core/errors.ts";
import { isRecord } from "../core/json.ts";
import { makeFolder, readText, removeIfPresent, statOf, writeAtomic } from "../system/files.ts";
import { hashFile } from "../system/fingerprint.ts";
import { note } from "../system/terminal.ts";
import { buildWithCmake, type Recipe } from "./cmake.ts";
import { checkOut, type Commit } from "./git.ts";
import { Steps } from "./steps.ts";

const FORMAT = "wavekit-build";
const VERSION = 1;
const STAMP = "build.json";

/** A file that a build may yield, under any of some paths within its folder. */
export interface Product {
  paths: readonly string[];
  /** What to do if there is none. Left out, the build is complete without it. */
  advice?: string;
}

export interface BuildOrder {
  commit: Commit;
  recipe: Recipe;
  /** Where the source is cloned. */
  clone: string;
  /** Where it is installed. */
  prefix: string;
  products: readonly Product[];
  /** An unfinished run may depend on the build that is there, so it must not be replaced. */
  isInUse: boolean;
}

export function findProduct(prefix: string, { paths }: Product): string | undefined {
  return paths.map((path) => join(prefix, path)).find((path) => statOf(path)?.isFile);
}

/** Names a finished build by its commit, recipe and products, so that `--resume` never pools the times of two. */
export function buildId(prefix: string): string {
  return hashFile(join(prefix, STAMP)).slice(0, 16);
}

function readStamp(path: string): Record<string, unknown> | undefined {
  try {
    const stamp: unknown = statOf(path) && JSON.parse(readText(path));
    return isRecord(stamp) && stamp.format === FORMAT && stamp.version === VERSION ? stamp : undefined;
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

/** Whether the stamp, which is written only after a build has finished, vouches for what is there now. */
function isCached({ commit, recipe, prefix, products }: BuildOrder, stamp: Record<string, unknown>): boolean {
  const hashes = isRecord(stamp.products) ? stamp.products : {};
  const isIntact = ([path, hash]: [string, unknown]): boolean =>
    statOf(join(prefix, path))?.isFile === true && hashFile(join(prefix, path)) === hash;
  return stamp.commit === commit.id && JSON.stringify(stamp.recipe) === JSON.stringify(recipe) &&
    Object.entries(hashes).every(isIntact) &&
    products.every((product) => product.advice === undefined || findProduct(prefix, product));
}

/** Builds a commit, unless a finished build of it by the same recipe is there. Results in its folder are kept. */
export async function ensureBuilt(order: BuildOrder): Promise<void> {
  const { commit, recipe, clone, prefix, products } = order;
  const path = join(prefix, STAMP);
  const stamp = readStamp(path);
  if (stamp && isCached(order, stamp)) return note(`Using the build of ${commit.id} in ${prefix}.`);
  if (stamp && order.isInUse) {
    throw new UserError(
      `The build in ${prefix} has changed, or was made with other options or compilers (${STAMP} lists them). ` +
        "Repeat the first run's arguments, or start afresh without --resume.",
    );
  }
  makeFolder(prefix);
  removeIfPresent(path);
  // CMake would keep an installed file whose time looks right, and a build that no longer makes one must not inherit it.
  const paths = products.flatMap((product) => product.paths);
  for (const stale of ["lib", "lib64", "bin", ...paths]) removeIfPresent(join(prefix, stale), { recursive: true });
  const log = join(prefix, "build.log");
  const steps = new Steps(log, `build ${commit.id}`);
  note(`Building ${commit.id}; its log is ${log}.`);
  await checkOut(commit, clone, steps);
  await buildWithCmake(clone, prefix, recipe, steps);
  const missing = products.find((product) => product.advice !== undefined && !findProduct(prefix, product));
  if (missing) throw steps.error(`it left no ${missing.paths[0]} in ${prefix}. ${missing.advice}`);
  const hashes = paths.filter((name) => statOf(join(prefix, name))?.isFile).map((
    name,
  ) => [name, hashFile(join(prefix, name))]);
  const finished = {
    format: FORMAT,
    version: VERSION,
    commit: commit.id,
    recipe,
    products: Object.fromEntries(hashes),
  };
  writeAtomic(path, JSON.stringify(finished, null, 2) + "\n");
}
