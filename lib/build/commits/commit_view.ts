// A commit's tree, shown at the checkout's own path.
import { dirname, join, relative } from "node:path";
import type { Command } from "../../core/command_text.ts";
import { linkTargets } from "../manifest.ts";
import { staysInside } from "../paths.ts";
import { BUILD_RECORD, readManifest, recordFiles } from "../staleness.ts";
import { findBuildFiles } from "../surroundings.ts";
import { linkStatOf } from "../tree.ts";
import { openDoor, showInPlace } from "../view/door.ts";
import { madeIn, timeOf } from "../view/made.ts";
import { cachesOf } from "../view/own_folders.ts";
import { liesIn, type View } from "../view/view.ts";
import { Lender } from "./lending.ts";

/** The user's checkout, as all the views of a run see it. */
export interface LiveCheckout {
  top: string;
  ignored: readonly string[];
  /** The repository's other worktrees. */
  worktrees: readonly string[];
  /** The folder of the builds, with no link in it. */
  cache: string;
}

/** The parts of git's folder that clones and other worktrees need. */
const SHARED_BY_GIT = ["objects", "modules", "worktrees", "lfs"].map((name) => `.git/${name}`);

function rivalOf(
  { top, worktrees, cache }: LiveCheckout,
  tree: string,
  path: string,
): ReturnType<Required<View>["rivalOf"]> {
  if (liesIn(tree, path)) return undefined;
  if (liesIn(cache, path)) {
    return { root: join(cache, relative(cache, path).split("/")[0] ?? "", "tree"), canCover: true };
  }
  // One worktree may lie in another, and a path belongs to the innermost.
  const [root] = [top, ...worktrees].filter((root) => liesIn(root, path)).sort((a, b) => b.length - a.length);
  return root === undefined || root === top ? undefined : { root, canCover: false };
}

/** `folder` is the build's, and holds the tree unless that is given. `build` has the commands, for a view to build in. */
export function commitView(
  checkout: LiveCheckout,
  folder: string,
  build?: readonly Command[],
  tree: string = join(folder, "tree"),
): View & { lender: Lender } {
  const { top: live, ignored, cache } = checkout;
  const own = join(folder, "view");
  const door = openDoor(live, own);
  const ours = (liesIn(cache, tree) ? [cache] : [cache, tree]).filter((path) => liesIn(live, path))
    .map((path) => relative(live, path));
  const manifest = build ? undefined : readManifest(folder);
  function has(path: string): boolean {
    if (!manifest) return linkStatOf(join(tree, path)) !== undefined;
    const above = dirname(path);
    const isBelowLink = above !== "." && linkStatOf(join(tree, above))?.isSymlink === true && has(above);
    return Object.hasOwn(manifest, path) || isBelowLink;
  }
  const lender = new Lender({ live, tree, door, ignored, ours, has, build });
  for (const path of linkTargets(manifest ?? {}).filter(staysInside)) {
    lender.place(path, { by: "text", mayBeMade: true });
  }

  return {
    live,
    tree,
    folder: own,
    caches: cachesOf(folder),
    lender,
    mounts: () => showInPlace({ live, tree, folder: own }, [...SHARED_BY_GIT, ...ours]),
    place: (path, naming) => lender.place(path, naming),
    isOwnToSide: (path) => lender.isOwnToSide(path),
    rivalOf: (path) => rivalOf(checkout, tree, path),
    willRun: build ? undefined : (files, commands) => lender.willRun(files, commands),
    get records() {
      return [...recordFiles(folder), ...lender.watched];
    },
    // Each build starts with a fresh clone, and ends with its record.
    made: manifest &&
      madeIn(tree, () => Object.keys(manifest), [
        timeOf(join(tree, ".git", "HEAD")),
        timeOf(join(folder, BUILD_RECORD)),
      ]),
    scripts: build ? () => findBuildFiles(tree) : undefined,
  };
}
