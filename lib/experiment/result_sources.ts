import { UserError } from "../core/errors.ts";
import type { ResultSet } from "../core/result_set.ts";
import { parseResults } from "../results/detect.ts";
import { mergeRounds } from "../results/rounds.ts";
import { inputName, listFolder, readText, statOf } from "../system/files.ts";
import { readRunDirectory } from "../experiment/run_directory.ts";

/** What one argument of `compare` names. */
export interface Source {
  argument: string;
  /** Files or run directories. Several are the rounds of one set. */
  parts: readonly string[];
}

function isFolder(path: string): boolean {
  return path !== "-" && (statOf(path)?.isDirectory ?? false);
}

function namesIn(folder: string): string[] {
  const padded = (name: string): string => name.replace(/\d+/g, (digits) => digits.padStart(20, "0"));
  return listFolder(folder).filter((name) => !name.startsWith(".")).sort((a, b) => padded(a) < padded(b) ? -1 : 1);
}

function inFolder(folder: string): string[] {
  const names = namesIn(folder);
  const having = (ending: RegExp): string[] => names.filter((name) => ending.test(name));
  if (having(/\.dat$|^specs\.txt$/).length > 0) return [folder];
  // A CSV beside a journal is made from it, and would count its processes twice.
  const files = [having(/\.jsonl$/i), having(/\.(json|csv)$/i)].find(({ length }) => length > 0);
  if (files) return files.map((name) => `${folder.replace(/\/+$/, "")}/${name}`);
  throw new UserError(`${folder} holds no results. Name a directory with .dat, .json, .jsonl or .csv files.`);
}

function matching(pattern: string): string[] {
  const folder = pattern.slice(0, pattern.lastIndexOf("/") + 1);
  const literals = pattern.slice(folder.length).split(/\*+/).map((text) => text.replace(/\W/g, "\\$&"));
  const found = namesIn(folder || ".").filter((name) => new RegExp(`^${literals.join(".*")}$`).test(name));
  if (found.length === 0) throw new UserError(`No file matches ${pattern}. Check the pattern.`);
  return found.map((name) => folder + name);
}

function expand(path: string): string[] {
  if (path === "-" || statOf(path)) return isFolder(path) ? inFolder(path) : [path];
  if (path.includes(",")) return path.split(",").filter(Boolean).flatMap(expand);
  return /\*[^/]*$/.test(path) ? matching(path).flatMap(expand) : [path];
}

/** Finds the files of a folder, of a list with commas, or of a pattern with `*`. A name that exists is taken as it is. */
export function findSource(argument: string): Source {
  const parts = expand(argument);
  const places = parts.map((path) => statOf(path)).map((info, i) => info ? `${info.dev} ${info.ino}` : parts[i]);
  if (parts.length === 0) throw new UserError(`${argument} names no file. Check the name.`);
  const twice = parts.find((_, i) => places.indexOf(places[i]) < i);
  if (twice) {
    throw new UserError(
      `${argument} names ${inputName(twice)} twice, which would pass for two processes. Name it once.`,
    );
  }
  return { argument, parts };
}

/** Every file that reading a source opens. */
export function filesOf({ parts }: Source): string[] {
  const inRun = (folder: string): string[] =>
    namesIn(folder).filter((name) => /\.dat$|^(specs\.txt|journal\.jsonl)$/.test(name));
  return parts.flatMap((path) => isFolder(path) ? inRun(path).map((name) => `${path}/${name}`) : path);
}

/** One set, or one for each side of a journal. */
export async function readSource({ argument, parts }: Source): Promise<ResultSet[]> {
  const read: ResultSet[][] = [];
  for (const path of parts) {
    read.push(isFolder(path) ? [readRunDirectory(path)] : await parseResults(readText(path), inputName(path)));
  }
  const first = read[0]!;
  const sidesOf = (sets: readonly ResultSet[]): string =>
    sets.length > 1 ? sets.map(({ label }) => label).join(", ") : "";
  const odd = read.findIndex((sets) => sidesOf(sets) !== sidesOf(first));
  if (odd >= 0) {
    throw new UserError(
      `${parts[0]} and ${parts[odd]} hold different sides, so they cannot be rounds. Name one of them.`,
    );
  }
  return first.map(({ label }, side) => ({
    ...mergeRounds(read.map((sets) => sets[side]!), argument),
    label: first.length > 1 ? label : inputName(argument),
  }));
}
