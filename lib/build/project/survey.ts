import { basename, dirname, join, relative } from "node:path";
import { UserError } from "../../core/errors.ts";
import { makeFolder, statOf } from "../../system/files.ts";
import { hashFile } from "../../system/fingerprint.ts";
import { isCompiled, isLitter, isRecipe, isSource } from "../file_kinds.ts";
import { globMatcher, isWithin } from "../paths.ts";
import type { Source } from "../source.ts";
import { type Found, LONG_AGO_MS, placeCopy, placeLink, walk } from "../tree.ts";

const LARGE_BYTES = 4 * 2 ** 20;
const MOST_COPIED_BYTES = 4 * 2 ** 30;

/** What goes into a private copy of a project. Paths start from the project's folder. */
export interface CopyRules {
  /** The project's folder: absolute, with no link in it. */
  root: string;
  /** Patterns of what to leave out. */
  exclude?: readonly string[];
  /** Patterns of what to copy, however large. */
  copy?: readonly string[];
  /** Patterns of what to link, however small. */
  link?: readonly string[];
  /** A folder whose files are replaced in the copy. */
  swapped?: string;
  /** The file that the build makes. */
  artifact?: string;
  /** Tells what earlier builds left in the project, and the copy must not hold. */
  isLeftOver?(path: string): boolean;
  /** The files that make could write again. */
  made?: ReadonlySet<string>;
}

/** What a private copy holds at one path. */
export interface SurveyEntry {
  /** `data` is a link to the user's file or folder, and `alias` a link within the copy. */
  kind: "folder" | "file" | "data" | "alias";
  /** The user's file, or for an alias its relative target. */
  source: string;
  /** Differs whenever the content does. Data is too large to hash, and goes by its size and time. */
  key: string;
  /** The time that a file's first copy gets. Absent means now. */
  modifiedMs?: number;
}

/** Entries by path, each folder before its content. */
export type Survey = ReadonlyMap<string, SurveyEntry>;

/** A project as the source of a build. */
export interface ProjectSource extends Source {
  /** Lays the whole built project out at `tree`. `built` is the folder that the build gave. */
  exportTo(built: string, tree: string): Exported;
  /** Deletes what was kept only for the builds of this run and their export. */
  discard?(): void;
}

export interface Exported {
  /** What it was built from. */
  survey: Survey;
  /** The paths that the build wrote, where they are known. */
  written?: readonly string[];
}

/** The folder that builds write to unless they are told otherwise. */
export const BUILD_FOLDER = "build";

function holds(folder: string, ...names: string[]): boolean {
  return names.some((name) => statOf(join(folder, name)));
}

/** A configured build folder names the user's sources by their full paths. */
export function isConfigured(folder: string): boolean {
  return holds(folder, "CMakeCache.txt", "meson-private");
}

export function isEnvironment(folder: string): boolean {
  return holds(folder, "pyvenv.cfg", "conda-meta");
}

export function isBookkeeping(path: string): boolean {
  return [".kernel_swap", ".wavekit", ".git", ".hg", ".svn"].includes(basename(path));
}

export function isLarge({ size }: Deno.FileInfo): boolean {
  return size >= LARGE_BYTES;
}

/** What may go into a private copy. */
export function listProject({ root, exclude = [], link = [], swapped, artifact }: CopyRules): Found[] {
  const excluded = globMatcher(exclude, { anywhere: true });
  const linked = globMatcher(link, { anywhere: true });
  const leadsToArtifact = (path: string): boolean => artifact !== undefined && isWithin(artifact, path);
  const meetsSwapped = (path: string): boolean =>
    swapped !== undefined && (isWithin(swapped, path) || isWithin(path, swapped));
  // These must be real folders of the copy, or they would be written through a link.
  const isWrittenTo = ({ path, info }: Found): boolean =>
    info?.isDirectory === true && (leadsToArtifact(path) || meetsSwapped(path));
  return walk(root, (found) => {
    const { path, source, info, alias } = found;
    if (isBookkeeping(path) || excluded(path)) return "skip";
    if (info?.isDirectory && isConfigured(source) && path !== swapped) return "skip";
    if (isWrittenTo(found)) return "enter";
    if (alias !== undefined) return "keep";
    if (!info || !(info.isFile || info.isDirectory)) return "skip";
    return info.isDirectory && !linked(path) && !isEnvironment(source) ? "enter" : "keep";
  });
}

function fileEntry(source: string, mode: number | null, modifiedMs?: number): SurveyEntry {
  return { kind: "file", source, key: `${hashFile(source)}${(mode ?? 0) & 0o100 ? "x" : ""}`, modifiedMs };
}

/**
 * Decides what a private copy gets. Nothing that a build may write is linked, and nothing that the user's own builds
 * made can pass for the copy's.
 */
export function surveyProject(rules: CopyRules): Survey {
  const { copy = [], link = [], made } = rules;
  const copied = globMatcher(copy, { anywhere: true });
  const linked = globMatcher(link, { anywhere: true });
  const startedMs = Date.now();
  let bytes = 0;

  function entryOf({ path, source, info, alias, isEntered }: Found): SurveyEntry | undefined {
    if (isEntered) return { kind: "folder", source, key: "folder" };
    if (alias !== undefined) {
      const target = relative(dirname(path), alias) || ".";
      return { kind: "alias", source: target, key: `alias ${target}` };
    }
    if (!info || rules.isLeftOver?.(path)) return undefined;
    const data: SurveyEntry = { kind: "data", source, key: `${source} ${info.size} ${info.mtime?.getTime()}` };
    if (info.isDirectory || linked(path)) return data;

    const compiled = isCompiled(path, source);
    const written = isSource(path) || isRecipe(path);
    const isOutput = (made?.has(path) && !written) || isWithin(path, BUILD_FOLDER);
    if (!copied(path)) {
      if (isLitter(path) || (isOutput && compiled)) return undefined;
      if (isLarge(info) && !compiled && !written) return isOutput ? undefined : data;
    }
    if ((bytes += info.size) > MOST_COPIED_BYTES) {
      throw new UserError(
        `A copy of the project would take over ${MOST_COPIED_BYTES / 2 ** 30} GiB, on reaching ${path}. ` +
          "Name data folders with --link or --exclude.",
      );
    }
    // Other files keep their order in time, as the user's make would see it.
    const modifiedMs = compiled || isOutput ? LONG_AGO_MS : Math.min(info.mtime?.getTime() ?? 0, startedMs - 2000);
    return fileEntry(source, info.mode, modifiedMs);
  }

  return new Map(
    listProject(rules).flatMap((found) => {
      const entry = entryOf(found);
      return entry ? [[found.path, entry]] : [];
    }),
  );
}

/** Whether something other than a real folder of the copy lies on the way to a path. */
export function isBelowLink(survey: Survey, path: string): boolean {
  const above = dirname(path);
  return above !== "." && ((survey.get(above)?.kind ?? "folder") !== "folder" || isBelowLink(survey, above));
}

/** The project as it would be with some files replaced or added. `replacements` has the file to put at each path. */
export function overlay(survey: Survey, replacements: ReadonlyMap<string, string>): Survey {
  const changed = new Map(survey);
  for (const [path, source] of replacements) {
    if (isBelowLink(survey, path)) {
      throw new UserError(`Cannot swap in ${path}: a folder above it is linked, not copied. Check --link.`);
    }
    changed.set(path, fileEntry(source, statOf(source)?.mode ?? null));
  }
  return changed;
}

export function placeEntry({ kind, source, modifiedMs }: SurveyEntry, path: string): void {
  if (kind === "folder") makeFolder(path);
  else if (kind === "file") placeCopy(source, path, modifiedMs);
  else placeLink(source, path);
}

/** Puts entries into a copy. Fails if a source is no longer what the survey saw. */
export function fillCopy(tree: string, entries: Survey): void {
  makeFolder(tree);
  for (const [path, entry] of entries) {
    const copy = join(tree, path);
    placeEntry(entry, copy);
    if (entry.kind === "file" && (isSource(path) || isRecipe(path)) && !entry.key.startsWith(hashFile(copy))) {
      throw new UserError(`${path} changed while it was being copied. Run the command again.`);
    }
  }
}

/** The user's files and folders that a copy links to. */
export function linkedData(survey: Survey): string[] {
  return [...survey.values()].filter(({ kind }) => kind === "data").map(({ source }) => source);
}
