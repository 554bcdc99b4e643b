// The ways to the live project that rewriting a command does not close.
import { Buffer } from "node:buffer";
import { basename, dirname, join, resolve } from "node:path";
import { distinct } from "../../core/collections.ts";
import type { Invocation } from "../../core/confinement.ts";
import { joinWords } from "../../core/words.ts";
import { CodeFinder } from "../../system/code_files.ts";
import { readBytes } from "../../system/files.ts";
import { findImports } from "../../system/imports.ts";
import { entriesIn, ifAllowed, infoOf, realPathOf, textOf } from "../../system/peek.ts";
import { editablePaths, findPythons, siteFolders } from "../../system/python_packages.ts";
import { isCompiled } from "../file_kinds.ts";
import { leadsToLiveCode, liesIn, locate, pathsInto, type View } from "./view.ts";

export const SYSTEM_FILE = /^(\/usr)?\/(s?bin|lib(32|64)?)\//;
const SEARCH_PATHS = ["PATH", "PYTHONPATH", "LD_LIBRARY_PATH", "LIBRARY_PATH", "CPATH"];
/** How a shell script names the folder that it lies in. */
const OWN_FOLDER = /\$\(dirname "?\$(?:0|\{0\}|\{BASH_SOURCE(?:\[0\])?\})"?\)"?/g;
const MOST_SEARCHED_BYTES = 64 * 2 ** 20;
/** What these start is no child of ours, or cannot gain its privileges in a namespace. */
const LEAVES_NAMESPACE = /^[^#\n]*?(?<![\w.-])(srun|ssh|sudo|docker|podman|systemd-run)\s/m;
/** These keep Python from reading the variable that brings our hook. */
const DROPS_HOOK =
  /python[\d.]*\s+(-\w+\s+)*?-[a-zB]*[IE]|\bPYTHONPATH=(?!\S*PYTHONPATH)|(unset|-u)\s+PYTHONPATH|\benv\s+-i?\s|^[^#\n]*\b(sudo|ssh)\s/m;

/** What some commands run, as far as reading them shows. */
export interface Reach {
  /** Programs, libraries, scripts, modules, and the small files that those name. */
  files: readonly string[];
  /** The text of the commands, and of the shell scripts among the files. */
  shell: string;
  sites: readonly string[];
  /** Where editable installs lead. */
  installs: readonly string[];
  /** The imported packages that lie beside no script. */
  imported: readonly string[];
}

export function findReach(view: View, { commands, env, cwd }: Invocation): Reach {
  const finder = new CodeFinder();
  const code = commands.flatMap((argv) => finder.namedBy({ argv, env, cwd }));
  const scripts = distinct([...code, ...view.scripts?.() ?? []]).filter((path) => !SYSTEM_FILE.test(path));
  const inline = commands.map((command) => command.join(" ")).join("\n");
  const started = findImports(scripts, { inline: "", cwd, roots: [] }).files;
  const shell = [inline, ...started.filter((path) => !path.endsWith(".py")).map(textOf)].join("\n");
  const pythons = findPythons(commands.flat(), shell, { env, cwd });
  const sites = distinct(pythons.flatMap((python) => siteFolders(python, cwd)));
  const installs = sites.flatMap(editablePaths);
  const ownInstalls = installs.flatMap((path) => locate(view.live, path) ?? []).map((path) => join(view.tree, path));
  const pythonPath = env.PYTHONPATH ?? Deno.env.get("PYTHONPATH");
  const roots = pythonPath ? pythonPath.split(":").map((path) => resolve(cwd, path)) : [];
  const start = { inline: ` ${commands.flat().join("\n ")}\n ${inline}`, cwd };
  // A script's own folder is searched, but not the one that it is run from.
  const isFromHere = /python[\d.]*\s+-[mc]\s|pytest|PYTHONPATH=/.test(shell);
  const modules = started.filter((path) => scripts.includes(path) || shell.includes(basename(path)));
  const sources = modules.filter((path) => path.endsWith(".py") || /^#!.*python/.test(textOf(path)));
  const imported = findImports(sources, { ...start, cwd: isFromHere ? cwd : view.folder, roots }).others;
  const { files } = findImports(scripts, { ...start, roots: [...roots, ...ownInstalls.flatMap(withParent)] });
  const words = distinct([shell, ...sources.map(textOf)].flatMap((text) => text.match(/[\w./-]+/g) ?? []));
  const named = words.map((word) => resolve(cwd, word)).filter((path) => liesIn(view.tree, path) || code.includes(path))
    .filter((path) => !/\.(md|rst|log)$/.test(path) && infoOf(path)?.isFile);
  const given = commands.flat().filter((word) => word.startsWith("/") && textOf(word) !== "");
  return { files: distinct([...files, ...named, ...given]), shell, sites, installs, imported };
}

/** An import hook names a package itself, and a `.pth` file the folder above. */
function withParent(path: string): string[] {
  return [path, dirname(path)];
}

/** The program, if there is one, that takes a command out of a namespace. */
export function findWayOut({ shell }: Reach): string | undefined {
  return LEAVES_NAMESPACE.exec(shell)?.[1];
}

/** The paths of the live project that a file names. In a binary they are such as its search path for libraries. */
export function pathsNamedIn(file: string, live: string): string[] {
  if (SYSTEM_FILE.test(file)) return [];
  if (!ifAllowed(() => isCompiled(file))) {
    const text = textOf(file).replace(/^\s*#(?![!i]).*/gm, "");
    return pathsInto(live, liesIn(live, file) ? text : text.replace(OWN_FOLDER, () => dirname(file)));
  }
  const bytes = Buffer.from(ifAllowed(() => readBytes(file, MOST_SEARCHED_BYTES)) ?? []);
  const strings: string[] = [];
  for (let at = bytes.indexOf(live); at >= 0; at = bytes.indexOf(live, at + 1)) {
    strings.push(bytes.toString("utf8", at, Math.max(at, bytes.indexOf(0, at))));
  }
  return pathsInto(live, strings.join("\n"));
}

function linksIn(folder: string): string[] {
  const entries = SYSTEM_FILE.test(`${folder}/`) ? [] : entriesIn(folder);
  return entries.filter(({ isSymlink }) => isSymlink).map(({ name }) => join(folder, name));
}

/** Says how the commands would reach the live project without a namespace, if they would. */
export function findLeak(view: View, { commands, env }: Invocation, reach: Reach): string | undefined {
  const { live } = view;
  const isLive = (path: string): boolean => leadsToLiveCode(view, path);
  const inline = pathsInto(live, commands.flat().join(" ")).find((path) => view.isOwnToSide(path));
  if (inline !== undefined) return `the command names ${join(live, inline)}`;
  for (const file of reach.files) {
    if (isLive(file)) return `it would run ${realPathOf(file)}`;
    const named = pathsNamedIn(file, live).find((path) => view.isOwnToSide(path));
    if (named !== undefined) return `${file} names ${join(live, named)}`;
  }
  const texts = [reach.shell, ...reach.files.map(textOf)].join("\n");
  const searched = SEARCH_PATHS.flatMap((name) => (env[name] ?? Deno.env.get(name) ?? "").split(":"));
  const outside = pathsOutside(texts).flatMap(withParent);
  const links = distinct([...searched, ...reach.sites, ...outside]).filter((path) => path.startsWith("/"))
    .flatMap(linksIn);
  const isNamed = (link: string): boolean => texts.includes(basename(link).replace(/^lib|\..*/g, ""));
  const link = links.find((link) => isLive(link) && (isNamed(link) || /\.so\b/.test(link)));
  if (link) return `${link} is a link into ${live}`;
  const dropping = DROPS_HOOK.exec(reach.shell)?.[0];
  const install = reach.installs.find(isLive);
  return dropping && install && `with ${joinWords([dropping.trim()])}, Python would import from ${install}`;
}

export function pathsOutside(text: string): string[] {
  return distinct(text.match(/(?<![\w./])\/[\w.-]+\/[\w./-]+/g) ?? []).filter((path) =>
    !/^\/(dev|proc|sys)\//.test(path)
  );
}
