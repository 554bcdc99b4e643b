// What a finished build made, for telling its products from their copies outside the tree.
import { basename, join } from "node:path";
import { fingerprintFile } from "../../system/fingerprint.ts";
import { infoOf } from "../../system/peek.ts";
import { linkStatOf } from "../tree.ts";
import type { Made } from "./view.ts";

export function timeOf(path: string): number {
  return infoOf(path)?.mtime?.getTime() ?? NaN;
}

/** `list` gives the paths in the tree. The build ran between the two times. */
export function madeIn(tree: string, list: () => string[], [startMs, endMs]: readonly [number, number]): Made {
  let listed: string[] | undefined;
  const files = (): string[] => listed ??= list().map((path) => join(tree, path));
  return {
    named: (name) => files().filter((path) => basename(path) === name),
    hasCopyOf(path) {
      const size = infoOf(path)?.size;
      const alike = size ? files().filter((own) => linkStatOf(own)?.size === size) : [];
      return alike.some((own) => fingerprintFile(own) === fingerprintFile(path));
    },
    wasWrittenByBuild(path) {
      // An install may keep a file's date. It cannot keep its ctime, but Deno gives that in whole seconds.
      const times = [timeOf(path), infoOf(path)?.ctime?.getTime() ?? NaN];
      return times.some((ms) => startMs <= ms && ms <= endMs);
    },
  };
}
