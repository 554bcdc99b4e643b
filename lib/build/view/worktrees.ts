// Sides that differ in `--cwd` may be copies of one project, of which an editable install names only one.
import { basename, dirname, join, relative, resolve } from "node:path";
import { distinct } from "../../core/collections.ts";
import type { Confine, Invocation } from "../../core/confinement.ts";
import { CodeFinder } from "../../system/code_files.ts";
import { infoOf, namesIn, realPathOf, textOf } from "../../system/peek.ts";
import { editablePaths, findPythons, siteFolders } from "../../system/python_packages.ts";

const PROJECT_FILES = ["pyproject.toml", "setup.py", ".git"];
/** Unrelated projects have these in common. */
const IN_ANY_PROJECT = /^(tests?|docs?|examples?|scripts|tools|utils|bench\w*|setup|conftest|noxfile|__\w+)(\.py)?$/;

/** The projects that a path lies in, the innermost first. */
function projectsAbove(path: string): string[] {
  const own = PROJECT_FILES.some((name) => infoOf(join(path, name))) ? [path] : [];
  return path === "/" ? own : [...own, ...projectsAbove(dirname(path))];
}

function isModule(path: string): boolean {
  return infoOf(path.endsWith(".py") ? path : join(path, "__init__.py")) !== undefined;
}

/** The folder of the copy around `cwd` that has the modules of an install, unless it is the installed one. */
function findOwnRoot(install: string, cwd: string): string | undefined {
  // An import hook names a module itself, and a `.pth` file the folder above.
  const [module] = [install, `${install}.py`].filter(isModule);
  const root = module ? dirname(module) : install;
  const names = (module ? [basename(module)] : namesIn(root))
    .filter((name) => !IN_ANY_PROJECT.test(name) && isModule(join(root, name)));
  const own = projectsAbove(cwd)
    .flatMap((copy) => projectsAbove(root).map((project) => join(copy, relative(project, root))))
    .find((folder) => names.some((name) => isModule(join(folder, name))));
  return own === root ? undefined : own;
}

function findOwnRoots({ commands, env, cwd }: Invocation, finder: CodeFinder): string[] {
  const scripts = commands.flatMap((argv) => finder.namedBy({ argv, env, cwd }));
  const pythons = findPythons(commands.flat(), [...commands.flat(), ...scripts.map(textOf)].join("\n"), { env, cwd });
  const installs = pythons.flatMap((python) => siteFolders(python, cwd)).flatMap(editablePaths);
  const searched = env.PYTHONPATH === undefined && pythons.length > 0 ? Deno.env.get("PYTHONPATH") ?? "" : "";
  const roots = [...searched.split(":").filter(Boolean).map((path) => resolve(cwd, path)), ...installs];
  return distinct(roots.map((root) => findOwnRoot(realPathOf(root) ?? root, realPathOf(cwd) ?? cwd)));
}

/** Puts a side's own packages before those of another copy. A `PYTHONPATH` that `--env` gives stays first. */
export function ownPackagesFirst(): Confine {
  const finder = new CodeFinder();
  const known = new Map<string, readonly string[]>();
  return (given) => {
    const { commands, env, cwd } = given;
    // A sweep has thousands of commands that differ only in their numbers.
    const key = JSON.stringify([
      cwd,
      env.PATH,
      env.PYTHONPATH,
      commands.flat().filter((word) => !/\d$/.test(word) || /python|\//.test(word)),
    ]);
    const roots = known.get(key) ?? findOwnRoots(given, finder);
    known.set(key, roots);
    if (roots.length === 0) return given;
    const paths = env.PYTHONPATH === undefined ? [...roots, Deno.env.get("PYTHONPATH")] : [env.PYTHONPATH, ...roots];
    return { ...given, env: { ...env, PYTHONPATH: paths.filter(Boolean).join(":") } };
  };
}
