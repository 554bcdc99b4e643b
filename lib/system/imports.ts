// Finds the scripts and modules that a script loads from its own project, by reading it.
import { basename, dirname, join, resolve } from "node:path";
import { distinct } from "../core/collections.ts";
import { infoOf, namesIn, textOf } from "./peek.ts";

const PYTHON_IMPORT = /(?:^|[;:])[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]*(\([^)]*\)|(?:\\\n|[^\n;#])+)/gm;
const NAMED_IMPORT = /(?:import_module|__import__|run_module)\(\s*["']([\w.]+)["']|\s-m\s+([\w.]+)/g;
/** As in `import_module(f"kernels.{name}")` and `import_module("kernels." + name)`. */
const COMPUTED_IMPORT = /(?:import_module|__import__)\(\s*f?["']([\w.]+)\.(?:\{|%s|["']\s*\+)/g;
const SCRIPT_NAME = /[\w.+/-]*\w\.(?:py|sh|bash|ts|mts|js|mjs|cjs|rb|pl|jl|lua|R)\b/g;
const JAVASCRIPT = /\.[mc]?[jt]s$/;
const SHELL_TARGET = /(?:>|\s-o\s|--out\S*[ =])\s*\S+|\b(?:cp|mv|ln|tee|sed -i)\s[^\n;&|]+/g;

function isFile(path: string): boolean {
  return infoOf(path)?.isFile === true;
}

/** The modules that Python code may import. A relative one keeps its dots. */
function importedNames(text: string): string[] {
  const stated = [...text.matchAll(PYTHON_IMPORT)].flatMap(([, from, list = ""]) => {
    const items = list.replace(/#.*/g, "").split(",").flatMap((item) => /[\w.]+/.exec(item)?.[0] ?? []);
    if (from === undefined) return items;
    return [from, ...items.map((item) => from.endsWith(".") ? from + item : `${from}.${item}`)];
  });
  const named = [...text.matchAll(NAMED_IMPORT)].map(([, called, run]) => called ?? `${run}.__main__`);
  return distinct([...stated, ...named]);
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
  return files.filter(isFile);
}

export interface Imports {
  files: string[];
  /** The top names of the modules that were not found, and so are installed or built in. */
  others: string[];
}

/** The names of the scripts that some code writes, as far as its text shows. */
function writtenBy(text: string, isPython: boolean): string[] {
  if (isPython && !/write|copy|["'][wa]b?["']/.test(text)) return [];
  const mentions = text.match(isPython ? /["'][^"'\s]+["']/g : SHELL_TARGET) ?? [];
  return mentions.flatMap((mention) => mention.match(SCRIPT_NAME)?.at(-1) ?? []).map((name) => basename(name));
}

/**
 * Follows imports from some scripts, and from `inline` code such as that of `python -c`. Modules are looked for beside
 * the scripts, and in `roots`. A shell script loads any script that it names. What any of them writes is left out.
 */
export function findImports(
  scripts: readonly string[],
  { inline = "", cwd, roots }: { inline?: string; cwd: string; roots: readonly string[] },
): Imports {
  const folders = new Set([...scripts.map((path) => dirname(path)), cwd, ...roots]);
  const found = new Set(scripts);
  const written = new Set<string>();
  // A large project imports the same names thousands of times.
  const modules = new Map<string, readonly string[]>();

  function findModule(name: string, folder: string): readonly string[] {
    const dots = /^\.*/.exec(name)?.[0].length ?? 0;
    if (dots > 0) return filesOfModule(name, resolve(folder, "../".repeat(dots - 1)));
    const files = modules.get(name) ?? [...folders].flatMap((root) => filesOfModule(name, root));
    modules.set(name, files);
    return files;
  }

  /** Where a module's name is computed, it may be any in its package. */
  function modulesIn(name: string): string[] {
    const inside = [...folders].flatMap((root) => namesIn(join(root, ...name.split("."))));
    return inside.filter((file) => /^\w+(\.py)?$/.test(file)).map((file) => `${name}.${basename(file, ".py")}`);
  }

  function follow(text: string, folder: string, isPython: boolean): void {
    const named = isPython ? [] : text.match(SCRIPT_NAME) ?? [];
    const started = named.flatMap((name) => [resolve(cwd, name), join(folder, name)]).filter(isFile);
    for (const path of started) folders.add(dirname(path));
    const computed = [...text.matchAll(COMPUTED_IMPORT)].flatMap(([, name = ""]) => modulesIn(name));
    for (
      const path of [
        ...started,
        ...[...importedNames(text), ...computed].flatMap((name) => findModule(name, folder)),
      ]
    ) {
      found.add(path);
    }
    // A module deep in a package names many a file, and writes none of them.
    if (!isPython || folders.has(folder)) writtenBy(text, isPython).forEach((name) => written.add(name));
  }

  follow(inline, cwd, true);
  writtenBy(inline, false).forEach((name) => written.add(name));
  for (const path of found) {
    const text = textOf(path);
    // JavaScript's imports name files. Read as Python's too, each name would be looked for in every folder.
    const code = JAVASCRIPT.test(path) ? text.replace(/\bimport\b/g, "") : text;
    follow(code, dirname(path), path.endsWith(".py") || /^#!.*python/.test(text));
  }
  const unfound = [...modules].filter(([, files]) => files.length === 0).map(([name]) => name.replace(/\..*/, ""));
  return { files: [...found].filter((path) => !written.has(basename(path))), others: distinct(unfound) };
}
