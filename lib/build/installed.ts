import { UserError } from "../core/errors.ts";
import { note } from "../system/terminal.ts";
import { build } from "./build.ts";
import { findCached, hasBuild, STAMP } from "./cache.ts";
import { cmakeRecipe, type CmakeSettings } from "./cmake.ts";
import { type Commit, commitSource } from "./git.ts";
import type { Product } from "./recipe.ts";
import { SHOW_COMMANDS } from "./steps.ts";

export interface BuildOrder {
  commit: Commit;
  recipe: CmakeSettings;
  /** Where the source is cloned. */
  clone: string;
  /** Where it is installed. */
  prefix: string;
  products: readonly Product[];
  /** An unfinished run may depend on the build that is there, so it must not be replaced. */
  isInUse: boolean;
}

/** Installs a commit with CMake, unless a finished build of it is there. Results in its folder are kept. */
export async function ensureBuilt(order: BuildOrder): Promise<void> {
  const { commit, prefix } = order;
  const source = commitSource(commit, order.clone);
  const recipe = cmakeRecipe(order.recipe, prefix, order.products);
  if (order.isInUse && hasBuild(prefix) && !findCached(prefix, source, recipe)) {
    throw new UserError(
      `The build in ${prefix} has changed, or was made with other options or compilers (${STAMP} lists them). ` +
        "Repeat the first run's arguments, or start afresh without --resume.",
    );
  }
  const onStart = (log: string): void => note(`Building ${commit.id}; its log is ${log}.`);
  const result = await build(source, recipe, { ...SHOW_COMMANDS, folder: prefix, onStart });
  if (result.kind === "failed") throw new UserError(`Cannot build ${commit.id}: ${result.detail}. See ${result.log}.`);
  if (result.isCached) note(`Using the build of ${commit.id} in ${prefix}.`);
}
