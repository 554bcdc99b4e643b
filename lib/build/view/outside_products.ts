// A build may write its programs outside the tree, where `make run` or a script's `$OUT/bench` finds them.
import { basename, join } from "node:path";
import { distinct } from "../../core/collections.ts";
import type { Invocation } from "../../core/confinement.ts";
import { infoOf, namesIn, textOf } from "../../system/peek.ts";
import { findBuildFiles } from "../surroundings.ts";
import { pathsOutside, type Reach, SYSTEM_FILE } from "./leaks.ts";
import { isInEnvironment } from "./neighbours.ts";
import { liesIn, type View } from "./view.ts";

const RUNS_BUILD_FILES = /(?<![\w.-])(g?make|ninja|ctest)(\s|$)/;
const MOST_LOOKED_AT = 2000;

function filesIn(top: string): string[] {
  const paths = [top];
  for (const path of paths) {
    const room = MOST_LOOKED_AT - paths.length;
    if (room > 0 && infoOf(path)?.isDirectory) {
      paths.push(...namesIn(path).slice(0, room).map((name) => join(path, name)));
    }
  }
  return paths;
}

/** The files outside the project that the build wrote, and that the commands name, or name with their folder. */
export function findOutsideProducts({ live, tree, made }: View, { env }: Invocation, { shell }: Reach): string[] {
  if (!made) return [];
  const variables = { ...Deno.env.toObject(), ...env };
  const filled = (text: string): string =>
    text.replace(/\$(?:(\w+)|[{(](\w+)[})])"?/g, (found, bare, enclosed) => variables[bare ?? enclosed] ?? found);
  const recipes = RUNS_BUILD_FILES.test(shell) ? findBuildFiles(tree).map(textOf) : [];
  const text = filled([shell, ...recipes].join("\n"));
  const words = new Set(text.match(/[\w.-]+/g));
  const home = variables.HOME ?? "/";
  const isApart = (path: string): boolean =>
    !SYSTEM_FILE.test(`${path}/`) && !isInEnvironment(path) && !liesIn(path, home) &&
    [live, tree].every((project) => !liesIn(project, path) && !liesIn(path, project));
  const run = pathsOutside(filled(shell));
  // A Makefile may name where it installs a copy, and yet run the side's own.
  const isUsed = (path: string): boolean =>
    run.includes(path) || (words.has(basename(path)) && made.named(basename(path)).length === 0);
  return distinct(pathsOutside(text).filter(isApart).flatMap(filesIn))
    .filter((path) => isUsed(path) && infoOf(path)?.isFile && made.wasWrittenByBuild(path));
}
