import { UserError } from "../core/errors.ts";
import { compileGlob } from "../core/glob.ts";
import { withoutEndSlash, withPaddedNumbers } from "../core/text.ts";
import { KERNEL_TABLE } from "../results/rounds.ts";
import type { Folder, FolderReader, Subject } from "../results/subject.ts";
import { inputName, listFolder, statOf } from "../system/files.ts";
import { readJournalLines, readText } from "../system/text_files.ts";

/** What one argument of `compare` names. */
export interface Source {
  argument: string;
  /** Files, or folders that are read as a whole. Several are the rounds of one set. */
  parts: readonly string[];
  /** Every file that reading it opens. */
  files: readonly string[];
}

/** A folder gives the files of the first of these kinds that it has. */
const FILE_KINDS = [
  // A CSV beside a journal is made from it, and would count its processes twice.
  /\.jsonl$/i,
  KERNEL_TABLE,
  /\.(json|csv)$/i,
  /\.(txt|log|out)$/i,
];

export function isFolder(path: string): boolean {
  return path !== "-" && (statOf(path)?.isDirectory ?? false);
}

/** What two names of one file have in common. */
export function identityOfFile(path: string): string {
  const info = path === "-" ? undefined : statOf(path);
  return info ? `${info.dev} ${info.ino}` : path;
}

/** The names that are not hidden, with 2 before 10. */
function namesIn(folder: string): string[] {
  const names = listFolder(folder).filter((name) => !name.startsWith("."));
  return names.sort((a, b) => withPaddedNumbers(a) < withPaddedNumbers(b) ? -1 : 1);
}

function pathsIn(folder: string, names: readonly string[]): string[] {
  return names.map((name) => `${folder.replace(/\/+$/, "")}/${name}`);
}

export function openFolder(given: string): Folder {
  const path = withoutEndSlash(given);
  return {
    path,
    names: listFolder(path).filter((name) => !name.startsWith(".")),
    text: (name) => readText(`${path}/${name}`),
    lines: (name) => readJournalLines(`${path}/${name}`),
  };
}

/** The reader of the subject that wrote a folder, if one did. */
export function readerOf(path: string, subjects: readonly Subject[]): FolderReader | undefined {
  const folder = openFolder(path);
  return subjects.find(({ folders }) => folders?.owns(folder))?.folders;
}

/** The files of Triton's `save_path`: one process writes a CSV and a picture for each plot. Other folders have none. */
export function plotFilesIn(folder: string): string[] {
  const names = namesIn(folder);
  const tables = names.filter((name) => name.endsWith(".csv"));
  const hasPictures = tables.every((name) => names.includes(name.replace(/csv$/, "png")));
  return hasPictures && names.includes("results.html") ? pathsIn(folder, tables) : [];
}

function inFolder(folder: string, subjects: readonly Subject[]): string[] {
  if (readerOf(folder, subjects) || plotFilesIn(folder).length > 0) return [folder];
  const names = namesIn(folder);
  const unpacked = (name: string): string => name.replace(/\.gz$/i, "");
  // `gzip --keep` leaves two files of one process.
  const single = names.filter((name) => unpacked(name) === name || !names.includes(unpacked(name)));
  const files = FILE_KINDS.map((kind) => single.filter((name) => kind.test(unpacked(name)))).find(({ length }) =>
    length > 0
  );
  if (files) return pathsIn(folder, files);
  const extensions = [
    ...subjects.flatMap(({ folders }) => folders?.extension ?? []),
    ".json",
    ".jsonl",
    ".csv",
    ".txt",
  ];
  const advice = pathsIn(folder, names).some(isFolder)
    ? `Name one of its folders, or make them rounds with '${pathsIn(folder, ["*/"])}'`
    : `Name a directory with ${extensions.join(", ")} or .log files`;
  throw new UserError(`${folder} holds no results. ${advice}.`);
}

/** The paths under `base`, which is empty or ends in a slash, that fit the rest of a pattern, name by name. */
function matchesUnder(base: string, [first, ...rest]: readonly string[]): string[] {
  if (first === undefined) return [];
  const isLiteral = !first.includes("*") || statOf(base + first) !== undefined;
  const names = isLiteral ? [first] : namesIn(base || ".").filter(compileGlob(first));
  if (rest.length === 0) return names.map((name) => base + name).filter((path) => statOf(path));
  return names.map((name) => `${base}${name}/`).filter(isFolder).flatMap((folder) => matchesUnder(folder, rest));
}

/** What a shell would make of a pattern. */
export function pathsMatching(pattern: string): string[] {
  const found = matchesUnder("", pattern.split("/"));
  if (found.length === 0) throw new UserError(`No file matches ${pattern}. Check the pattern.`);
  return found;
}

function expand(path: string, subjects: readonly Subject[]): string[] {
  if (path === "-" || statOf(path)) return isFolder(path) ? inFolder(path, subjects) : [path];
  if (path.includes(",")) return path.split(",").filter(Boolean).flatMap((part) => expand(part, subjects));
  return path.includes("*") ? pathsMatching(path).flatMap((part) => expand(part, subjects)) : [path];
}

function filesOf(part: string, subjects: readonly Subject[]): string[] {
  if (!isFolder(part)) return [part];
  const reader = readerOf(part, subjects);
  return reader ? pathsIn(part, namesIn(part).filter(reader.opens)) : plotFilesIn(part);
}

/** Finds the files of a folder, of a list with commas, or of a pattern with `*`. A name that exists is taken as it is. */
export function findSource(argument: string, subjects: readonly Subject[]): Source {
  const parts = expand(argument, subjects);
  if (parts.length === 0) throw new UserError(`${argument} names no file. Check the name.`);
  const places = parts.map(identityOfFile);
  const twice = parts.find((_, i) => places.indexOf(places[i] ?? "") < i);
  if (twice) {
    throw new UserError(
      `${argument} names ${inputName(twice)} twice, which would pass for two processes. Name it once.`,
    );
  }
  return { argument, parts, files: parts.flatMap((part) => filesOf(part, subjects)) };
}
