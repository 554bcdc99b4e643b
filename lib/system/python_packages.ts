// What is installed in a Python environment, as its files tell it.
import { basename, dirname, join, resolve } from "node:path";
import { distinct } from "../core/collections.ts";
import { splitLines } from "../core/text.ts";
import { infoOf, namesIn, realPathOf, textOf } from "./peek.ts";

export const PYTHON = /(^|\/)python[\d.]*$/;

const IMPORT_HOOK = /^_.*editable.*\.py$/;
const behindShims = new Map<string, string>();

/** A version manager's shim is a script that chooses the interpreter, so only running it tells which. */
function behindShim(python: string, cwd: string): string {
  if (basename(dirname(python)) !== "shims") return python;
  const args = ["-S", "-c", "import sys; print(sys.executable)"];
  const ask = (): string => new TextDecoder().decode(new Deno.Command(python, { args, cwd }).outputSync().stdout);
  const real = behindShims.get(python) ?? (ask().trim() || python);
  behindShims.set(python, real);
  return real;
}

function prefixesOf(python: string): string[] {
  const own = dirname(dirname(python));
  if (/^include-system-site-packages\s*=\s*false/m.test(textOf(join(own, "pyvenv.cfg")))) return [own];
  const base = dirname(dirname(realPathOf(python) ?? python));
  const user = Deno.env.get("PYTHONUSERBASE") ?? join(Deno.env.get("HOME") ?? "/", ".local");
  return distinct([own, user, base, join(base, "local")]);
}

/** The folders in which an interpreter's packages are installed. `python` is an absolute path. */
export function siteFolders(python: string, cwd = "."): string[] {
  const libraries = prefixesOf(behindShim(python, cwd)).map((prefix) => join(prefix, "lib"));
  const inside = (folder: string, pattern: RegExp): string[] =>
    namesIn(folder).filter((name) => pattern.test(name)).map((name) => join(folder, name));
  return libraries.flatMap((library) => inside(library, /^python\d/))
    .flatMap((folder) => inside(folder, /^(site|dist)-packages$/));
}

/** The files in which editable installs say where they lead. */
export function editableFiles(site: string): string[] {
  return namesIn(site).flatMap((name) => {
    if (name.endsWith(".dist-info")) {
      const origin = join(site, name, "direct_url.json");
      return /"editable":\s*true/.test(textOf(origin)) ? origin : [];
    }
    return /\.(pth|egg-link)$/.test(name) || IMPORT_HOOK.test(name) ? join(site, name) : [];
  });
}

/** Where editable installs lead: `.pth` and `.egg-link` files name folders, and import hooks name packages. */
export function editablePaths(site: string): string[] {
  return namesIn(site).flatMap((name) => {
    if (/\.(pth|egg-link)$/.test(name)) {
      const lines = splitLines(textOf(join(site, name))).filter((line) => !/^(#|import\s|\.?\s*$)/.test(line));
      return lines.map((line) => resolve(site, line.trimEnd()));
    }
    if (!IMPORT_HOOK.test(name)) return [];
    return [...textOf(join(site, name)).matchAll(/(['"])(\/[^\n]+?)\1/g)].map(([, , path = ""]) => path);
  });
}

/** A package that was installed from a folder on this machine. */
export interface LocalInstall {
  name: string;
  from: string;
  /** The modules that were copied into the environment. An editable install has only its compiled ones there. */
  copied: readonly string[];
}

export function localInstalls(site: string): LocalInstall[] {
  return namesIn(site).filter((name) => name.endsWith(".dist-info")).flatMap((name) => {
    const origin = textOf(join(site, name, "direct_url.json"));
    const address = /"file:\/\/([^"]*)"/.exec(origin)?.[1];
    if (address === undefined) return [];
    const ending = /"editable":\s*true/.test(origin) ? /\.so$/ : /\.(so|py)$/;
    const files = splitLines(textOf(join(site, name, "RECORD"))).map((line) => line.split(",")[0] ?? "");
    const copied = distinct(files.filter((file) => ending.test(file)).map((file) => /^\w+/.exec(file)?.[0]));
    return { name: name.replace(/-.*/, ""), from: decodeURIComponent(address), copied };
  });
}

/** The interpreters that some commands and scripts may start, by their words, `#!` lines and activated environments. */
export function findPythons(
  argv: readonly string[],
  text: string,
  { env, cwd }: { env?: { PATH?: string }; cwd: string },
): string[] {
  const path = env?.PATH ?? Deno.env.get("PATH") ?? "";
  const words = [...argv, ...text.match(/[\w.+@/-]+/g) ?? []].map((word) => word.replace(/\/activate$/, "/python"));
  const pythons = distinct(words.filter((word) => PYTHON.test(word))).map((word) => {
    const folders = word.includes("/") ? ["."] : path.split(":");
    return folders.map((folder) => resolve(cwd, folder, word)).find((python) => infoOf(python)?.isFile);
  });
  return distinct(pythons);
}
