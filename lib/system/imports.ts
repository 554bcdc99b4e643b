// Finds the scripts and modules that a script loads from its own project, by reading it.
import { basename, dirname, join, resolve } from "node:path";
import { distinct } from "../core/collections.ts";
import { infoOf, namesIn, textOf } from "./peek.ts";

const PYTHON_IMPORT = /(?:^|[;:])[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]*(\([^)]*\)|(?:\\\n|[^\n;#])+)/gm;
const NAMED_IMPORT = /(?:import_module|__import__|run_module)\(\s*["']([\w.]+)["']|\s-m\s+([\w.]+)/g;
const SCRIPT_NAME = /[\w.+/-]*\w\.(?:py|sh|bash|ts|mts|js|mjs|cjs|rb|pl|jl|lua|R)\b/g;

/** The modules that Python code may import. A relative one keeps its dots. */
export function importedNames(text: string): string[] {
  const stated = [...text.matchAll(PYTHON_IMPORT)].flatMap(([, from, list = ""]) => {
    const items = list.replace(/#.*/g, "").split(",").flatMap((item) => /[\w.]+/.exec(item)?.[0] ?? []);
    if (from === undefined) return items;
    return [from, ...items.map((item) => from.endsWith(".") ? from + item : `${from}.${item}`)];
  });
  return distinct([...stated, ...[...text.matchAll(NAMED_IMPORT)].map(([, called, run]) => called ?? run)]);
}

/** The files that importing `a.b` from a folder runs: those of `a`, and then of `b`. */
function filesOfModule(name: string, root: string): string[] {
  const files: string[] = [];
  let folder = root;
  for (const part of name.split(".").filter(Boolean)) {
    const isExtension = (file: string): boolean => file.startsWith(`${part}.`) && file.endsWith(".so");
    const forms = [`${part}.py`, `${part}/__init__.py`, ...namesIn(folder).filter(isExtension)];
    files.push(...forms.map((form) => join(folder, form)));
    folder = join(folder, part);
    if (!infoOf(folder)?.isDirectory) break;
  }
  return files.filter((file) => infoOf(file)?.isFile);
}

export interface Imports {
  files: string[];
  /** The top names of the modules that were not found, and so are installed or built in. */
  others: string[];
}

/**
 * Follows imports from some scripts, and from `inline` code such as that of `python -c`. Modules are looked for beside
 * the scripts, and in `roots`. A shell script loads any script that it names.
 */
export function findImports(
  scripts: readonly string[],
  { inline = "", cwd, roots }: { inline?: string; cwd: string; roots: readonly string[] },
): Imports {
  const folders = new Set([...scripts.map((path) => dirname(path)), cwd, ...roots]);
  const found = new Set(scripts);
  const others = new Set<string>();

  function loadedBy(text: string, folder: string, isPython: boolean): string[] {
    const named = [...text.match(SCRIPT_NAME) ?? []];
    const modules = importedNames(text).flatMap((name) => {
      const dots = /^\.*/.exec(name)?.[0].length ?? 0;
      if (dots > 0) return filesOfModule(name, resolve(folder, "../".repeat(dots - 1)));
      const files = [...folders].flatMap((root) => filesOfModule(name, root));
      if (files.length === 0) others.add(name.replace(/\..*/, ""));
      return files;
    });
    // Code that names a module's file as well as importing it has most likely written that file.
    if (isPython) return modules.filter((path) => !new RegExp(`["'/]${basename(path)}["']`).test(text));
    const isWritten = (name: string): boolean => text.includes(`>${name}`) || text.includes(`> ${name}`);
    const paths = named.filter((name) => !isWritten(name))
      .flatMap((name) => [resolve(cwd, name), join(folder, name)]).filter((path) => infoOf(path)?.isFile);
    for (const path of paths) folders.add(dirname(path));
    return [...modules, ...paths];
  }

  for (const path of loadedBy(inline, cwd, true)) found.add(path);
  for (const path of found) {
    const text = textOf(path);
    const isPython = path.endsWith(".py") || /^#!.*python/.test(text);
    for (const loaded of loadedBy(text, dirname(path), isPython)) found.add(loaded);
  }
  return { files: [...found], others: [...others] };
}
