// A commit's tree, shown at the checkout's own path.
import { dirname, join, relative } from "node:path";
import type { Command } from "../../core/command_text.ts";
import { makeFolder, statOf } from "../../system/files.ts";
import { realPathOf } from "../../system/peek.ts";
import { linkTargets } from "../manifest.ts";
import { staysInside } from "../paths.ts";
import { readManifest, recordFiles } from "../staleness.ts";
import { findBuildFiles } from "../surroundings.ts";
import { linkStatOf, placeLink } from "../tree.ts";
import { liesIn, type View } from "../view/view.ts";
import { Lender } from "./lending.ts";
import { madeIn } from "./made.ts";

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
  // `door/live` is a link to the checkout. In a namespace, `hall` covers `door`, and has the checkout mounted in it.
  const [door, hall, stage] = [join(own, "door"), join(own, "hall"), join(own, "stage")];
  for (const path of [join(hall, "live"), stage]) makeFolder(path);
  if (realPathOf(join(door, "live")) !== live) placeLink(live, join(door, "live"));

  const ours = (liesIn(cache, tree) ? [cache] : [cache, tree]).filter((path) => liesIn(live, path))
    .map((path) => relative(live, path));
  const manifest = build ? undefined : readManifest(folder);
  function has(path: string): boolean {
    if (!manifest) return linkStatOf(join(tree, path)) !== undefined;
    const above = dirname(path);
    const isBelowLink = above !== "." && linkStatOf(join(tree, above))?.isSymlink === true && has(above);
    return Object.hasOwn(manifest, path) || isBelowLink;
  }
  const lender = new Lender({ live, tree, door: join(door, "live"), ignored, ours, has, build });
  for (const path of linkTargets(manifest ?? {}).filter(staysInside)) {
    lender.place(path, { by: "text", mayBeMade: true });
  }

  function mounts(): string[][] {
    const bind = (from: string, to: string): string[] => ["mount", "-n", "--rbind", from, to];
    const kept = [...SHARED_BY_GIT, ...ours].filter((path) => statOf(join(live, path))?.isDirectory);
    for (const path of kept) makeFolder(join(tree, path));
    return [
      bind(hall, door),
      bind(live, join(door, "live")),
      bind(tree, stage),
      ...kept.map((path) => bind(join(live, path), join(stage, path))),
      bind(stage, live),
    ];
  }

  return {
    live,
    tree,
    folder: own,
    lender,
    mounts,
    place: (path, naming) => lender.place(path, naming),
    isOwnToSide: (path) => lender.isOwnToSide(path),
    rivalOf: (path) => rivalOf(checkout, tree, path),
    records: recordFiles(folder),
    made: manifest && madeIn(folder, manifest),
    scripts: build ? () => findBuildFiles(tree) : undefined,
  };
}
