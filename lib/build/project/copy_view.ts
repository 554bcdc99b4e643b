// A private copy of a project, shown in the project's place wherever the two differ. The rest stays the user's own,
// since the copy links to it or leaves it out.
import { dirname, join, relative } from "node:path";
import { listFolder } from "../../system/files.ts";
import { fingerprintFile } from "../../system/fingerprint.ts";
import { ifAllowed, realPathOf } from "../../system/peek.ts";
import { isCode, isCompiled, isRecipe } from "../file_kinds.ts";
import { isWithin } from "../paths.ts";
import { findBuildFiles } from "../surroundings.ts";
import { linkStatOf, listTree, placeLink } from "../tree.ts";
import { openDoor, showInPlace } from "../view/door.ts";
import { cachesOf } from "../view/own_folders.ts";
import { liesIn, type View } from "../view/view.ts";
import { statePath } from "./state_folder.ts";
import { BUILD_FOLDER, isBookkeeping } from "./survey.ts";

/** The view's own files go beside the tree. */
export function copyView(live: string, tree: string): View {
  const isKept = (path: string): boolean => isBookkeeping(path.split("/")[0] ?? "");
  const realTree = realPathOf(tree) ?? tree;
  const isCopied = (path: string): boolean => liesIn(realTree, realPathOf(join(tree, path)) ?? "/");
  const isBuilt = (path: string): boolean =>
    isWithin(path, BUILD_FOLDER) ||
    (linkStatOf(join(live, path))?.isFile && ifAllowed(() => isCompiled(join(live, path)))) === true;

  /** The fewest paths below a folder that hold all its differences. */
  function findDiffering(folder: string): string[] {
    const paths = listFolder(join(tree, folder)).filter((name) => name !== "__pycache__")
      .map((name) => join(folder, name)).filter((path) => !isKept(path));
    const isWhole = folder !== "." && paths.every(isCopied);
    if (isWhole && paths.some((path) => !linkStatOf(join(live, path)))) return [folder];
    return paths.flatMap((path) => {
      const [own, theirs] = [linkStatOf(join(tree, path)), linkStatOf(join(live, path))];
      if (own?.isDirectory && theirs) return findDiffering(path);
      return own?.isFile && theirs && fingerprintFile(join(tree, path)) !== fingerprintFile(join(live, path))
        ? path
        : [];
    });
  }

  return {
    live,
    tree,
    folder: join(dirname(tree), "view"),
    caches: cachesOf(dirname(tree)),
    isPartial: true,
    mounts: () => findDiffering(".").map((path) => ["mount", "-n", "--bind", join(tree, path), join(live, path)]),
    place(path, { mayBeMade }) {
      if (isKept(path)) return undefined;
      const isToBeMade = mayBeMade && !linkStatOf(join(live, path));
      const isLinked = linkStatOf(join(tree, path)) !== undefined && !isCopied(path);
      return !isLinked && (isCopied(path) || isBuilt(path) || isToBeMade) ? join(tree, path) : undefined;
    },
    isOwnToSide(path) {
      if (isKept(path) || !isCopied(path)) return false;
      return isCode(path) || isBuilt(path) || linkStatOf(join(tree, path))?.isDirectory === true;
    },
  };
}

/**
 * For a build, which must neither write to the project nor use its objects. So where its files name the project, the
 * whole copy is shown in that place.
 */
export function buildView(live: string, tree: string): View {
  const view = copyView(live, tree);
  const listing = listTree(tree);
  const links = listing.filter(({ isLink, alias }) => isLink && alias === undefined);
  return {
    ...view,
    // Its tree takes one variant after another.
    caches: undefined,
    otherRemedy: "give --in-place",
    scripts: () => [...findBuildFiles(tree), ...listing.map(({ path }) => join(tree, path)).filter(isRecipe)],
    isOwnToSide: (path) => !isBookkeeping(path.split("/")[0] ?? "") && !links.some((link) => isWithin(path, link.path)),
    mounts() {
      const door = openDoor(live, view.folder);
      // A link to the user's data would lead to itself.
      for (const { path, source } of links.filter(({ source }) => liesIn(live, source))) {
        placeLink(join(door, relative(live, source)), join(tree, path));
      }
      return showInPlace(view, [relative(live, statePath(live))]);
    },
  };
}
