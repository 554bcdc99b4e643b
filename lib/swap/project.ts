import { basename, dirname, join, relative } from "node:path";
import { globMatcher } from "../build/glob.ts";
import { staysInside } from "../build/paths.ts";
import { walk } from "../build/tree.ts";
import { UserError } from "../core/errors.ts";
import { listSome } from "../core/text.ts";
import { isSameFile, listFolder, statOf } from "../system/files.ts";
import { suffixIn, withSuffix } from "./names.ts";
import { type Settings, STATE_FOLDER } from "./settings.ts";

export interface Project {
  /** Absolute, with no link in it. */
  root: string;
  settings: Settings;
}

/** A project whose settings are not needed. */
export type Root = Pick<Project, "root">;

export interface Variant {
  name: string;
  /** Absent for a baseline that is the kernels as they are. */
  folder?: string;
  /** Those that replace or join the kernels, from its folder. */
  files: readonly string[];
  /** Those of its folder that fit no pattern. */
  ignored: readonly string[];
}

export function statePath({ root }: Root, ...parts: string[]): string {
  return join(root, STATE_FOLDER, ...parts);
}

/** A path as the user would type it: from the current folder, unless it lies outside. */
export function shown(path: string): string {
  const near = relative(Deno.cwd(), path) || ".";
  return staysInside(near) ? near : path;
}

export function hasFolder({ root, settings }: Project, name: string): boolean {
  return statOf(join(root, withSuffix(settings.variants, name)))?.isDirectory ?? false;
}

/** The suffixes of all the variants' folders, whether or not they can be used. */
export function listVariants(project: Project): string[] {
  const { root, settings: { variants, kernels } } = project;
  const parent = join(root, dirname(variants));
  return (statOf(parent)?.isDirectory ? listFolder(parent) : [])
    .filter((name) => !name.startsWith(".") && !isSameFile(join(parent, name), join(root, kernels)))
    .flatMap((name) => suffixIn(name, basename(variants)) ?? [])
    .filter((name) => hasFolder(project, name));
}

/** The files of a folder that fit the patterns, and the rest. Like a shell's `*`, it passes over hidden ones. */
export function sortFiles({ root, settings }: Project, folder: string): Pick<Variant, "files" | "ignored"> {
  const fits = globMatcher(settings.patterns);
  const found = walk(Deno.realPathSync(join(root, folder)), ({ path }) => /(^|\/)\./.test(path) ? "skip" : "enter");
  const broken = found.find(({ path, info }) => !info && fits(path));
  if (broken) throw new UserError(`${join(folder, broken.path)} is a link to nothing. Mend or remove it.`);
  const paths = found.filter(({ info }) => info?.isFile).map(({ path }) => path);
  return { files: paths.filter(fits), ignored: paths.filter((path) => !fits(path)) };
}

export function readVariant(project: Project, name: string): Variant {
  const { variants, patterns } = project.settings;
  const folder = withSuffix(variants, name);
  if (!hasFolder(project, name)) {
    const known = listVariants(project);
    const advice = known.length > 0 ? `The variants are ${listSome(known, 10)}` : "Run this in the project's folder";
    throw new UserError(`source directory '${folder}' does not exist. ${advice}.`);
  }
  const { files, ignored } = sortFiles(project, folder);
  if (files.length > 0) return { name, folder, files, ignored };
  const kinds = patterns.map((pattern) => pattern.replace(/^\*(?=\.)/, "")).join(" or ");
  throw new UserError(`no ${kinds} files found in '${folder}'. Name other files with --pattern.`);
}
