// What a build may read besides its source: the environment's variables, and the programs that it may run.
import { basename, join } from "node:path";
import { distinct } from "../core/collections.ts";
import { listSome } from "../core/text.ts";
import { fingerprintFile, sha256 } from "../system/fingerprint.ts";
import { entriesIn, infoOf, namesIn, realPathOf, textOf } from "../system/peek.ts";
import { PYTHON, siteFolders } from "../system/python_packages.ts";
import { differing, hashVariables, nameVariables } from "../system/variables.ts";
import { isCode, isRecipe, isSource } from "./file_kinds.ts";

/** Hashes by name. A variable's value is never stored, since it may be a secret. */
export interface Surroundings {
  variables: Record<string, string>;
  tools: Record<string, string>;
  /** The files and folders of which the build was given a copy. */
  borrowed?: Record<string, string>;
}

/** A build system may find these by itself, with or without a target in front and a version behind. */
const TOOLCHAIN = new RegExp(
  "(^|-)(cc|c\\+\\+|gcc|g\\+\\+|(amd)?clang(\\+\\+)?|nvcc|ptxas|nvc(\\+\\+)?|hipcc|icp?x|g?fortran|mpi(cc|cxx|c\\+\\+)|" +
    "as|ld(\\.\\w+)?|ar|make|cmake|ninja|meson|bazel|rustc|cargo|go|zig|javac)(-[\\d.]+)?$",
);
const TOOLKITS = ["CUDA_HOME", "CUDA_PATH", "ROCM_PATH", "HIP_PATH"];
const SEARCH_FLAG = /^-[IL](\/.+)/;
const MOST_SEARCHED = 2000;
const MOST_DEPTH = 3;
const MOST_FOLDERS = 500;

/** The Makefiles and build scripts near the top of a tree. */
export function findBuildFiles(tree: string): string[] {
  const files: string[] = [];
  const folders = [{ path: tree, depth: 0 }];
  for (const { path: folder, depth } of folders) {
    for (const { name, isFile, isDirectory } of entriesIn(folder)) {
      const path = join(folder, name);
      const goesDeeper = isDirectory && !name.startsWith(".") && depth < MOST_DEPTH && folders.length < MOST_FOLDERS;
      if (goesDeeper) folders.push({ path, depth: depth + 1 });
      if (isFile && (isRecipe(name) || /\.(sh|bash)$|^(setup|build)\.\w+$/.test(name))) files.push(path);
    }
  }
  return files.sort();
}

function wordsOf(text: string): string[] {
  return text.match(/[\w.+@/-]+/g) ?? [];
}

function isProgram(path: string): boolean {
  const info = infoOf(path);
  return info?.isFile === true && ((info.mode ?? 0) & 0o111) !== 0;
}

/** Every program by its name. One name may have several, as where ccache stands before a compiler. */
function listPrograms(): Map<string, string[]> {
  const toolkits = distinct([...TOOLKITS.map((name) => Deno.env.get(name)), "/usr/local/cuda", "/opt/rocm"]);
  const folders = [...(Deno.env.get("PATH") ?? "").split(":"), ...toolkits.map((folder) => join(folder, "bin"))];
  const programs = new Map<string, string[]>();
  for (const folder of distinct(folders.filter((folder) => folder.startsWith("/")))) {
    for (const name of namesIn(folder)) programs.set(name, [...programs.get(name) ?? [], join(folder, name)]);
  }
  return programs;
}

/** Scripts go by their content. Compilers are too large for that. */
function stampOf(path: string): string {
  const info = infoOf(path);
  if (!info?.isFile) return "absent";
  return info.size < 2 ** 18 ? fingerprintFile(path) : `${realPathOf(path)} ${info.size} ${info.mtime?.getTime()}`;
}

/** What decides a program's work while its own file stays the same. */
function behind(path: string): string[] {
  if (PYTHON.test(path)) return siteFolders(path).flatMap(namesIn).filter((name) => /\.(dist|egg)-info$/.test(name));
  if (basename(path) !== "rustc") return [];
  const home = Deno.env.get("RUSTUP_HOME") ?? join(Deno.env.get("HOME") ?? "/", ".rustup");
  const compilers = namesIn(join(home, "toolchains")).map((name) => join(home, "toolchains", name, "bin", "rustc"));
  return [join(home, "settings.toml"), ...compilers].map(stampOf);
}

/** A folder of headers or libraries, by the sizes and times of its first files. */
function hashSearched(folder: string): string {
  const paths = [folder];
  const stamps: string[] = [];
  for (const path of paths) {
    const info = infoOf(path);
    if (info?.isDirectory && paths.length < MOST_SEARCHED) paths.push(...namesIn(path).map((name) => join(path, name)));
    if (info?.isFile && (isSource(path) || /\.(a|so[.\d]*)$/.test(path))) {
      stamps.push(`${path} ${info.size} ${info.mtime?.getTime()}`);
    }
  }
  return sha256(stamps.join("\n")).slice(0, 12);
}

/** Hashes the toolchains, those of the names that are programs or code, and what any script among them names. */
function hashTools(names: readonly string[]): Record<string, string> {
  const programs = listPrograms();
  const wanted = new Set([...names, ...[...programs.keys()].filter((name) => TOOLCHAIN.test(name))]);
  const tools: [string, string][] = [];
  for (const name of wanted) {
    const searched = SEARCH_FLAG.exec(name)?.[1];
    if (searched !== undefined) tools.push([name, hashSearched(searched)]);
    const isFile = name.startsWith("/") && (isProgram(name) || (isCode(name) && infoOf(name)?.isFile));
    const paths = isFile ? [name] : programs.get(name) ?? [];
    const [first] = paths;
    if (first === undefined) continue;
    tools.push([name, sha256(JSON.stringify([paths.map(stampOf), behind(first)])).slice(0, 12)]);
    // The system's scripts name half the system.
    const isOwnScript = isProgram(first) ? !/^\/(usr\/)?s?bin\//.test(first) : /\.(sh|bash)$/.test(first);
    if (isOwnScript) wordsOf(textOf(first).replace(/^\s*#(?!!).*/gm, "")).forEach((word) => wanted.add(word));
  }
  return Object.fromEntries(tools.sort());
}

/** The surroundings of a build that is about to run `words` in `tree`. */
export function observe(words: readonly string[], tree: string): Surroundings {
  const scripts = words.flatMap(wordsOf).filter((word) => !word.startsWith("/")).map((word) => join(tree, word));
  const texts = [...findBuildFiles(tree), ...scripts].map(textOf);
  const variables = hashVariables([...words, ...texts].flatMap((text) => text.match(/(?<=\$[({]?)\w+/g) ?? []));
  const values = Object.keys(variables).map((name) => Deno.env.get(name) ?? "");
  return { variables, tools: hashTools([...words, ...[...words, ...values, ...texts].flatMap(wordsOf)]) };
}

function stampAll(path: string): unknown {
  return infoOf(path)?.isDirectory ? namesIn(path).map((name) => [name, stampAll(join(path, name))]) : stampOf(path);
}

export function hashBorrowed(paths: readonly string[] = []): Record<string, string> {
  return Object.fromEntries(paths.map((path) => [path, sha256(JSON.stringify(stampAll(path))).slice(0, 12)]));
}

/** Says what is no longer as it was, such as "the variable TILE changed". */
export function describeChange(
  { variables, tools, borrowed = {} }: Surroundings,
  borrows: readonly string[],
): string | undefined {
  const changed = differing(variables, hashVariables(Object.keys(variables)));
  if (changed.length > 0) return `${nameVariables(changed)} changed`;
  const replaced = differing({ ...tools, ...borrowed }, {
    ...hashTools(Object.keys(tools)),
    ...hashBorrowed([...Object.keys(borrowed), ...borrows]),
  });
  return replaced.length > 0 ? `${listSome(replaced)} changed` : undefined;
}
