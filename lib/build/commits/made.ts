// What a finished build made, for telling its products from their copies outside the tree.
import { basename, join } from "node:path";
import { infoOf } from "../../system/peek.ts";
import { holdsContentOf, type Manifest } from "../manifest.ts";
import { BUILD_RECORD } from "../staleness.ts";
import type { Made } from "../view/view.ts";

/** `folder` is the build's, and holds its `tree`. */
export function madeIn(folder: string, manifest: Manifest): Made {
  const tree = join(folder, "tree");
  const timeOf = (path: string): number => infoOf(path)?.mtime?.getTime() ?? NaN;
  // Each build starts with a fresh clone, and ends with its record.
  const [startMs, endMs] = [timeOf(join(tree, ".git", "HEAD")), timeOf(join(folder, BUILD_RECORD))];
  return {
    named: (name) => Object.keys(manifest).filter((path) => basename(path) === name).map((path) => join(tree, path)),
    hasCopyOf: (path) => holdsContentOf(manifest, path),
    wasWrittenByBuild(path) {
      // An install may keep a file's date. It cannot keep its ctime, but Deno gives that in whole seconds.
      const times = [timeOf(path), infoOf(path)?.ctime?.getTime() ?? NaN];
      return times.some((ms) => startMs <= ms && ms <= endMs);
    },
  };
}
