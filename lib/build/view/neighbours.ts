// A relative path that leaves the project, such as `../venv/bin/python`, finds nothing beside a side's tree.
import { dirname, join, relative, resolve } from "node:path";
import { ifAllowed, infoOf } from "../../system/peek.ts";
import { isCompiled } from "../file_kinds.ts";
import { isConfigured, isEnvironment } from "../project/survey.ts";
import { liesIn, type View } from "./view.ts";

const BUILD_FOLDER = /build|install|^(out|bin|dist)$/i;

export function isInEnvironment(path: string): boolean {
  return path !== "/" && (isEnvironment(path) || isInEnvironment(dirname(path)));
}

/**
 * Where such a word leads from the user's own folder. What the user has built there would be one program for all sides,
 * and is not offered. A build gets only environments, since it may write to what it names.
 */
export function findNeighbour(
  { live, tree }: View,
  word: string,
  { cwd, isBuild }: { cwd: string; isBuild: boolean },
): string | undefined {
  const own = resolve(cwd, word);
  if (!word.startsWith("../") || !liesIn(tree, cwd) || liesIn(tree, own) || infoOf(own)) return undefined;
  const path = join(live, relative(tree, own));
  const info = infoOf(path);
  if (!info) return undefined;
  if (isInEnvironment(path)) return path;
  const isBuilt = word.split("/").some((name) => BUILD_FOLDER.test(name)) ||
    (info.isFile ? ifAllowed(() => isCompiled(path)) : isConfigured(path));
  return isBuild || isBuilt ? undefined : path;
}
