// Code of the project that was installed outside it. That is one copy for all sides, which no view can change.
import { basename, dirname, join, resolve } from "node:path";
import { distinct } from "../../core/collections.ts";
import type { Invocation } from "../../core/confinement.ts";
import { ifAllowed, infoOf, namesIn, realPathOf, textOf } from "../../system/peek.ts";
import { editablePaths, localInstalls } from "../../system/python_packages.ts";
import { isCompiled } from "../file_kinds.ts";
import { type Reach, SYSTEM_FILE } from "./leaks.ts";
import { findOutsideProducts } from "./outside_products.ts";
import { leadsToLiveCode, liesIn, type View } from "./view.ts";

const LIBRARY = /\.so[.\d]*$/;
const PACKAGE_ROOTS = [".", "src", "python", "lib"];

function isOutside({ live, tree }: View, path: string): boolean {
  const real = realPathOf(path);
  return real !== undefined && !SYSTEM_FILE.test(real) && !liesIn(tree, real) && !liesIn(live, real);
}

function isBinary(path: string): boolean {
  return infoOf(path)?.isFile === true && ifAllowed(() => isCompiled(path)) === true;
}

/** The side's own programs or libraries that have the name of one outside it. */
function ownNamesakes(view: View, path: string): string[] {
  if (!view.made || !isOutside(view, path) || !isBinary(path)) return [];
  return view.made.named(basename(path))
    .filter((own) => !own.includes("/stubs/") && isBinary(own) && liesIn(view.tree, realPathOf(own) ?? "/"));
}

/** Puts a side's own libraries before installed ones of the same name, such as those on `LD_LIBRARY_PATH`. */
export function withOwnLibraries(view: View, invocation: Invocation, { files }: Reach): Invocation {
  const namesakes = files.filter((path) => LIBRARY.test(path)).map((path) => ownNamesakes(view, path));
  // Of several, such as a debug and a release build's, only the user knows which is meant.
  const folders = distinct(namesakes.filter((own) => own.length === 1).flat().map((own) => dirname(own)));
  if (folders.length === 0) return invocation;
  const others = invocation.env.LD_LIBRARY_PATH ?? Deno.env.get("LD_LIBRARY_PATH");
  const LD_LIBRARY_PATH = [...folders, others].filter(Boolean).join(":");
  return { ...invocation, env: { ...invocation.env, LD_LIBRARY_PATH } };
}

function findSharedFile(view: View, files: readonly string[]): string | undefined {
  // A build may fetch its own interpreter, as uv does, and that is rightly one for all sides.
  for (const path of files.filter((path) => isOutside(view, path) && !/^(lib)?python/.test(basename(path)))) {
    const [own] = ownNamesakes(view, path);
    if (own !== undefined) {
      const remedy = LIBRARY.test(path) ? "Give its folder in --env LD_LIBRARY_PATH=" : "Name it by a relative path";
      return `every side would run ${path}, and not its own ${own}. ${remedy}`;
    }
    if (view.made?.wasWrittenByBuild(path) && (isBinary(path) || view.made.hasCopyOf(path))) {
      return `the build wrote ${path}, so every side would use the last build's. Let it write to a relative path`;
    }
  }
  return undefined;
}

/** Whether two packages have mostly the same modules. A folder may be named after a library that it only uses. */
function areAlike(first: string, second: string): boolean {
  const [some = [], others = []] = [first, second].map((path) => namesIn(path).filter((name) => name.endsWith(".py")));
  const common = some.filter((name) => others.includes(name));
  return common.length > 0 && 2 * common.length >= distinct([...some, ...others]).length;
}

/** For an install that does not say where it came from, as one from an index or by `setup.py install` does not. */
function isCopyOfOwn({ tree }: View, site: string, name: string): boolean {
  return PACKAGE_ROOTS.map((root) => resolve(tree, root)).some((root) =>
    areAlike(join(site, name), join(root, name)) || [site, root].every((folder) => infoOf(join(folder, `${name}.py`)))
  );
}

function findSharedPackage(view: View, { sites, installs, imported, files, shell }: Reach): string | undefined {
  const isOfProject = (path: string): boolean =>
    leadsToLiveCode(view, path) || liesIn(view.tree, path) || view.rivalOf?.(path) !== undefined;
  const modulesAt = (path: string): string[] =>
    [basename(path), ...namesIn(path)].map((name) => name.replace(/\.py$/, ""));
  const choosesItsPath = [shell, ...files.map(textOf)].some((text) => /\bsys\.path\b|\bPYTHONPATH=/.test(text));
  for (const site of sites.filter((site) => !liesIn(view.tree, realPathOf(site) ?? site))) {
    // In one folder a copy comes before an editable install, but an environment's may hide the system's copy.
    const editable = sites.filter((other) => other !== site).flatMap(editablePaths).flatMap(modulesAt);
    const unclaimed = choosesItsPath ? [] : imported.filter((name) => !editable.includes(name));
    const isCopy = (name: string): boolean =>
      isCopyOfOwn(view, site, name) && [name, `${name}.py`].every((form) => !leadsToLiveCode(view, join(site, form)));
    const install = localInstalls(site).filter(({ from }) => isOfProject(from))
      .find(({ copied }) => copied.some((name) => imported.includes(name)));
    const name = install?.name ?? unclaimed.find(isCopy);
    if (name === undefined) continue;
    return `${site} holds a copy of ${name}, which every side would import. Install it with ` +
      "`pip install -e`, and build its extensions in place";
  }
  const holdsImported = (path: string): boolean => modulesAt(path).some((name) => imported.includes(name));
  const foreign = installs.find((path) => view.rivalOf?.(path)?.canCover === false && holdsImported(path));
  return foreign && `every side would import from ${foreign}, in another worktree. Run this there, or install this one`;
}

/** Says what a benchmark would run in place of the side's own code, and what to do about it. */
export function findSharedCode(view: View, invocation: Invocation, reach: Reach): string | undefined {
  const { commands } = invocation;
  // As with `--prepare 'make install'`, each side then puts its own there before every process.
  const installsFirst = /\b(make|ninja|cmake|pip3?|setup\.py)\s([^\n;&|]*\s)?(--)?install\b|(^|\s)(cp|install)\s/m;
  if (installsFirst.test(commands.map((command) => command.join(" ")).join("\n"))) return undefined;
  return findSharedPackage(view, reach) ??
    findSharedFile(view, [...reach.files, ...findOutsideProducts(view, invocation, reach)]);
}
