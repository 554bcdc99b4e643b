import { basename, dirname, join } from "node:path";
import { distinct } from "../core/collections.ts";
import { UserError } from "../core/errors.ts";
import { array, RECORD, storedFormat, TEXT, textLike } from "../core/stored.ts";
import { attempt } from "../system/file_errors.ts";
import { listFolder, makeFolder, readText, removeIfPresent, statOf } from "../system/files.ts";
import { hashFile, sha256 } from "../system/fingerprint.ts";
import { sleep } from "../system/signals.ts";
import { isRecipe, isSource } from "./file_kinds.ts";
import { writeGuard } from "./guard.ts";
import type { Recipe, Workplace } from "./recipe.ts";
import { readRecord, writeRecord } from "./records.ts";
import { type Change, planRebuild } from "./staleness.ts";
import { linkedData, LONG_AGO_MS, placeEntry, type Survey } from "./survey.ts";
import { linkStatOf } from "./tree.ts";

export interface CopyOptions {
  /** Holds the copy and its state. The caller makes sure that no other build uses it at the same time. */
  folder: string;
  /** How the copy will be built. */
  recipe: Recipe;
  /** If a path lies in a folder that the build is not expected to read, gives that folder. */
  idleFolderOf?(path: string): string | undefined;
}

/** What the last build was made from. It exists only while the copy holds that whole, successful build. */
interface BuildState {
  /** The copy's folder. */
  tree: string;
  /** A hash of the commands, compilers and variables. */
  toolchain: string;
  /** Each entry's key. */
  keys: Record<string, string>;
  /** The copied files that a build has written to. */
  rewritten: string[];
}

const STATE = storedFormat<BuildState>({
  name: "kernel_swap-build",
  version: 1,
  fields: {
    tree: textLike(/^tree-\w+$/),
    toolchain: TEXT,
    keys: RECORD,
    rewritten: array(TEXT),
  },
  advice: "Delete it",
});

/** The files that can name others: sources, Makefiles, and the scripts that those or the build command name. */
export function readTexts(survey: Survey, { recipe, idleFolderOf }: Omit<CopyOptions, "folder">): Map<string, string> {
  const files = [...survey].filter(([, { kind }]) => kind === "file").map(([path, { source }]) => ({ path, source }));
  const texts = new Map([["", JSON.stringify(recipe.identity)]]);
  const isNamed = (word: string, inSources: boolean): boolean =>
    [...texts].some(([path, text]) => (inSources || !isSource(path)) && text.includes(word));
  for (let size = 0; size < texts.size;) {
    size = texts.size;
    const used = new Map<string, boolean>();
    for (const { path, source } of files.filter(({ path }) => !texts.has(path))) {
      const idle = idleFolderOf?.(path);
      if (idle && !used.has(idle)) used.set(idle, isNamed(basename(idle), true));
      if (idle && !used.get(idle)) continue;
      const isScript = /\.(sh|bash|py|pl)$|(^|\/)[^./]+$/.test(path) && isNamed(basename(path), false);
      if (isSource(path) || isRecipe(path) || isScript) texts.set(path, readText(source));
    }
  }
  return texts;
}

/** Its `tree` is a whole path. */
interface LastBuild extends BuildState {
  builtMs: number;
}

function readLastBuild(path: string): LastBuild | undefined {
  try {
    const state = readRecord(path, STATE);
    const tree = join(dirname(path), state?.tree ?? "");
    return state && statOf(tree) && { ...state, tree, builtMs: statOf(path)?.mtime?.getTime() ?? 0 };
  } catch (error) {
    // It is only a cache.
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

/** Waits until new files are younger than `timeMs`: some clusters' file systems count whole seconds. */
async function outwait(timeMs: number, probe: string): Promise<boolean> {
  for (let tries = 0; tries < 25; tries++, await sleep(100)) {
    attempt("write", probe, () => Deno.writeTextFileSync(probe, "x"));
    if ((statOf(probe)?.mtime?.getTime() ?? 0) > timeMs) return true;
  }
  return false;
}

function place(survey: Survey, paths: Iterable<string>, tree: string, { asNew }: { asNew: boolean }): void {
  for (const path of paths) {
    const entry = survey.get(path);
    if (!entry) continue;
    const copy = join(tree, path);
    placeEntry(asNew && entry.modifiedMs !== LONG_AGO_MS ? { ...entry, modifiedMs: undefined } : entry, copy);
    if (entry.kind === "file" && (isSource(path) || isRecipe(path)) && !entry.key.startsWith(hashFile(copy))) {
      throw new UserError(`${path} changed while it was being copied. Run the command again.`);
    }
  }
}

/** Brings the last build's copy up to date. If it cannot serve, gives the reason and leaves it to be discarded. */
async function update(survey: Survey, last: LastBuild, options: CopyOptions): Promise<string | undefined> {
  const { tree, builtMs } = last;
  const keys = new Map(Object.entries(last.keys));
  const rewritten = new Set(last.rewritten);
  const gone = [...keys.keys()].filter((path) => !survey.has(path));
  const due = [...survey].filter(([path, { key }]) => key !== keys.get(path) || !linkStatOf(join(tree, path)))
    .map(([path]) => path);
  if (gone.length + due.length === 0) return undefined;

  const texts = readTexts(survey, options);
  const allText = [...texts.values()];
  const changes = [...gone, ...due].filter((path) => {
    const idle = options.idleFolderOf?.(path);
    const isFolder = (survey.get(path)?.key ?? keys.get(path)) === "folder";
    return !isFolder && (!idle || allText.some((text) => text.includes(basename(idle))));
  }).map((path): Change => ({ path, cameOrWent: !survey.has(path) || !keys.has(path) }));
  const plan = planRebuild(changes, texts);
  if ("afreshFor" in plan) return `${plan.afreshFor} changed`;
  const placed = new Set([...due, ...plan.touch]);
  const awkward = [...gone, ...placed].find((path) => {
    const there = linkStatOf(join(tree, path));
    const isFolder = (survey.get(path)?.key ?? keys.get(path)) === "folder";
    // The user's version of a generated file comes from the user's kernels, and below a link lie the user's files.
    return rewritten.has(path) || (there !== undefined && there.isDirectory !== isFolder);
  });
  if (awkward) return `${awkward} changed`;
  if (!await outwait(builtMs, join(tree, "..", "clock"))) return "the clock went back";
  for (const path of gone) if (linkStatOf(join(tree, path))) removeIfPresent(join(tree, path), { recursive: true });
  place(survey, placed, tree, { asNew: true });
  const products = options.recipe.products.flatMap(({ paths }) => paths);
  if (plan.touch.length > 0) products.forEach((path) => removeIfPresent(join(tree, path)));
  return undefined;
}

function discard(folder: string): void {
  try {
    removeIfPresent(folder, { recursive: true });
  } catch (error) {
    // Something still writes there; the next build tries again.
    if (!(error instanceof UserError)) throw error;
  }
}

/** A copy of a project, ready to be built. */
export interface PrivateCopy extends Workplace {
  prefix: readonly string[];
  /** Why nothing of the last build is used, where there was one. */
  afreshFor?: string;
}

/** How commands run in a copy: the user's linked data is read-only, and git does not lead back to the user's files. */
export function workplaceIn(tree: string, survey: Survey): PrivateCopy {
  const folder = dirname(tree);
  return { tree, prefix: writeGuard(folder, linkedData(survey)), env: { GIT_CEILING_DIRECTORIES: folder } };
}

/** Makes a new copy that holds what `survey` lists. */
export function fillCopy(survey: Survey, tree: string): void {
  makeFolder(tree);
  place(survey, survey.keys(), tree, { asNew: false });
}

/** Gives a copy that holds what `survey` lists, and as much of the last build in that folder as is still right. */
export async function prepareCopy(survey: Survey, options: CopyOptions): Promise<PrivateCopy> {
  const { folder, recipe } = options;
  const stateFile = join(folder, "state.json");
  const last = readLastBuild(stateFile);
  const toolchain = sha256(JSON.stringify(recipe.identity));
  makeFolder(folder);
  removeIfPresent(stateFile);
  const afreshFor = last &&
    (last.toolchain === toolchain
      ? await update(survey, last, options)
      : "the build command, a compiler or one of its variables changed");
  const reused = afreshFor ? undefined : last;
  // A new name, since what a killed build left running may still write to the old folder.
  const tree = reused?.tree ?? join(folder, `tree-${crypto.randomUUID().slice(0, 8)}`);
  if (!reused) {
    for (const old of listFolder(folder).filter((item) => item.startsWith("tree-"))) discard(join(folder, old));
    fillCopy(survey, tree);
  }

  const files = [...survey].filter(([, { kind }]) => kind === "file").map(([path]) => path);
  const timeOf = (path: string): number | undefined => linkStatOf(join(tree, path))?.mtime?.getTime();
  const timesBefore = files.map(timeOf);
  function keep(): string {
    const rewritten = distinct([
      ...reused?.rewritten ?? [],
      ...files.filter((path, i) => timeOf(path) !== timesBefore[i]),
    ]);
    const keys = Object.fromEntries([...survey].map(([path, { key }]) => [path, key]));
    writeRecord(stateFile, STATE, { tree: basename(tree), toolchain, keys, rewritten });
    return tree;
  }
  return { ...workplaceIn(tree, survey), afreshFor, keep };
}
