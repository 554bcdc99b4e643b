// The user's project: its variants, and how one of them is copied and built.
import { basename, dirname, join } from "node:path";
import { isSource } from "../build/file_kinds.ts";
import type { Swap } from "../build/in_place/swap.ts";
import { globMatcher } from "../build/paths.ts";
import type { IdleFolderOf } from "../build/project/changes.ts";
import { type CopyRules, isBookkeeping, isEnvironment } from "../build/project/survey.ts";
import { walk } from "../build/tree.ts";
import type { Command } from "../core/command_text.ts";
import { UserError } from "../core/errors.ts";
import { listSome } from "../core/text.ts";
import { isSameFile, listFolder, statOf } from "../system/files.ts";
import { warn } from "../system/terminal.ts";
import type { Choices } from "./choices.ts";
import { fill, fillCommand, type Filling, nameFault, suffixIn, withSuffix } from "./names.ts";

/** Paths start from `root`. */
export interface Project extends Pick<Choices, "kernels" | "variants" | "patterns" | "exclude" | "copy" | "link"> {
  /** Absolute, with no link in it. */
  root: string;
  /** The build's commands. */
  steps: readonly Command[];
  inPlace: boolean;
  /** What the build makes. */
  artifact: string;
  /** Where the user gets it. */
  binary: string;
}

export interface Variant {
  name: string;
  /** Absent for a baseline that is the kernels as they are. */
  folder?: string;
  /** Those that replace or join the kernels, from its folder. */
  files: readonly string[];
  /** Those of its folder that fit no pattern. */
  ignored: readonly string[];
}

export function hasFolder({ root, variants }: Project, name: string): boolean {
  return statOf(join(root, withSuffix(variants, name)))?.isDirectory ?? false;
}

/** The suffixes of all the variants' folders, whether or not they can be used. */
function listVariants(project: Project): string[] {
  const { root, variants, kernels } = project;
  const parent = join(root, dirname(variants));
  return (statOf(parent)?.isDirectory ? listFolder(parent) : [])
    .filter((name) => !name.startsWith(".") && !isSameFile(join(parent, name), join(root, kernels)))
    .flatMap((name) => suffixIn(name, basename(variants)) ?? [])
    .filter((name) => hasFolder(project, name));
}

/** The files of a folder that fit the patterns, and the rest. Like a shell's `*`, it passes over hidden ones. */
function sortFiles({ root, patterns }: Project, folder: string): Pick<Variant, "files" | "ignored"> {
  const fits = globMatcher(patterns);
  const found = walk(Deno.realPathSync(join(root, folder)), ({ path }) => /(^|\/)\./.test(path) ? "skip" : "enter");
  const broken = found.find(({ path, info }) => !info && fits(path));
  if (broken) throw new UserError(`${join(folder, broken.path)} is a link to nothing. Mend or remove it.`);
  const paths = found.filter(({ info }) => info?.isFile).map(({ path }) => path);
  return { files: paths.filter(fits), ignored: paths.filter((path) => !fits(path)) };
}

export function readVariant(project: Project, name: string): Variant {
  const { variants, patterns } = project;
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

/** Every variant that can be used. */
export function listUsableVariants(project: Project): string[] {
  const { variants, patterns } = project;
  const names = listVariants(project).filter((name) => {
    const folder = withSuffix(variants, name);
    const isEmpty = sortFiles(project, folder).files.length === 0;
    const fault = nameFault(name) ?? (isEmpty ? `it has no ${patterns.join(" or ")} files` : undefined);
    if (fault) warn(`${folder} is left out: ${fault}.`);
    return !fault;
  });
  if (names.length > 0) return names;
  throw new UserError(`There is no variant in a folder named ${variants}. Run this in the project's folder.`);
}

export function checkKernels(project: Project): void {
  const { kernels, patterns } = project;
  if (!statOf(join(project.root, kernels))?.isDirectory) {
    throw new UserError(
      `kernel directory '${kernels}' does not exist. Name the one that the build reads with --kernels.`,
    );
  }
  if (sortFiles(project, kernels).files.length > 0) return;
  throw new UserError(`no ${patterns.join(" or ")} files found in '${kernels}'. Check --kernels and --pattern.`);
}

/** The sources in the kernels' folder and in those of all the variants. */
function listKernelFiles(project: Project): string[] {
  const { root, kernels, variants, patterns } = project;
  const fits = globMatcher(patterns);
  const folders = [kernels, ...listVariants(project).map((name) => withSuffix(variants, name))];
  return folders.flatMap((folder) => {
    const found = walk(Deno.realPathSync(join(root, folder)), ({ path, source, isLink }) => {
      if (isBookkeeping(path) || isEnvironment(source)) return "skip";
      return isLink ? "keep" : "enter";
    });
    return found.filter(({ path, info }) => info?.isFile && (fits(path) || isSource(path)))
      .map(({ path }) => join(folder, path));
  });
}

/** What a variant changes in the project. */
export function swapOf(project: Project, { name, folder = "", files }: Variant): Swap {
  const replacements = new Map(files.map((file) => [join(project.kernels, file), join(project.root, folder, file)]));
  return { name, replacements, listBystanders: () => listKernelFiles(project) };
}

/** What a copy takes from the project. `made` has the files that make could write again. */
export function copyRulesOf(project: Project, made?: ReadonlySet<string>): CopyRules {
  const { root, exclude, copy, link, kernels, artifact, binary } = project;
  const isLeftOver = (path: string): boolean =>
    path === artifact || [artifact, binary].some((template) => suffixIn(path, template) !== undefined);
  return { root, exclude, copy, link, swapped: kernels, artifact, isLeftOver, made };
}

/** Finds the folders of the variants other than `name`, which its build is not expected to read. */
export function rivalFolders({ variants, kernels }: Project, name: string): IdleFolderOf {
  return (path) => {
    const folder = path.split("/").slice(0, variants.split("/").length).join("/");
    const isVariant = folder !== path && folder !== kernels && suffixIn(folder, variants) !== undefined;
    return isVariant && folder !== withSuffix(variants, name) ? folder : undefined;
  };
}

/** A build's commands and its artifact, with the braces filled in. */
export function fillBuild(project: Project, filling: Filling): { commands: Command[]; artifact: string } {
  const artifact = fill(project.artifact, filling);
  return { commands: project.steps.map((step) => fillCommand(step, filling, artifact)), artifact };
}
