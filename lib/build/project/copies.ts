// A copy of a project that stays, so that its next build compiles only what a change reaches.
import { basename, extname, join } from "node:path";
import { distinct } from "../../core/collections.ts";
import { unlessRefused } from "../../core/errors.ts";
import { attempt } from "../../system/file_errors.ts";
import { listFolder, makeFolder, removeIfPresent, statOf } from "../../system/files.ts";
import { sha256 } from "../../system/fingerprint.ts";
import { sleep } from "../../system/signals.ts";
import { isWithin } from "../paths.ts";
import type { Recipe } from "../recipe.ts";
import type { Afresh, Kept, LastBuild, PreparedSource, RunRecipe, Update } from "../source.ts";
import type { CommandPlace } from "../steps.ts";
import { copyTree, type Found, linkStatOf, listTree, LONG_AGO_MS, placeFound } from "../tree.ts";
import { type Change, type IdleFolderOf, planRebuild, readTexts } from "./changes.ts";
import { guardedPlace } from "./guard.ts";
import { fillCopy, type ProjectSource, type Survey, type SurveyEntry } from "./survey.ts";

/** A filled copy, whose build notes the copied files that it writes to. `rewritten` are those of earlier builds. */
function inCopy(tree: string, survey: Survey, rewritten: readonly string[]): PreparedSource {
  const files = [...survey].filter(([, { kind }]) => kind === "file").map(([path]) => path);
  const timeOf = (path: string): number | undefined => linkStatOf(join(tree, path))?.mtime?.getTime();
  return async (run) => {
    const timesBefore = files.map(timeOf);
    await run(guardedPlace(tree, survey));
    const written = files.filter((path, i) => timeOf(path) !== timesBefore[i]);
    const keys = Object.fromEntries([...survey].map(([path, { key }]) => [path, key]));
    return { tree, copied: { keys, rewritten: distinct([...rewritten, ...written]) } };
  };
}

function prepareAfresh(survey: Survey, folder: string): PreparedSource {
  // What a killed build left running may still write to its copy. So that may not go yet, and ours gets a new name.
  for (const old of listFolder(folder).filter((name) => name.startsWith("tree-"))) {
    unlessRefused(() => removeIfPresent(join(folder, old), { recursive: true }));
  }
  const tree = join(folder, `tree-${crypto.randomUUID().slice(0, 8)}`);
  fillCopy(tree, survey);
  return inCopy(tree, survey, []);
}

/** Waits until new files are younger than `timeMs`: some clusters' file systems count whole seconds. */
async function outwait(timeMs: number, probe: string): Promise<boolean> {
  for (let tries = 0; tries < 25; tries++, await sleep(100)) {
    attempt("write", probe, () => Deno.writeTextFileSync(probe, "x"));
    if ((statOf(probe)?.mtime?.getTime() ?? 0) > timeMs) return true;
  }
  return false;
}

/** Some entries of a survey, dated now. Those that must look out of date stay so. */
function asNew(survey: Survey, paths: ReadonlySet<string>): Survey {
  const dated = (entry: SurveyEntry): SurveyEntry =>
    entry.modifiedMs === LONG_AGO_MS ? entry : { ...entry, modifiedMs: undefined };
  return new Map([...survey].filter(([path]) => paths.has(path)).map(([path, entry]) => [path, dated(entry)]));
}

async function planUpdate(
  survey: Survey,
  { tree, copied, builtMs }: LastBuild,
  recipe: Recipe,
  idleFolderOf: IdleFolderOf,
): Promise<Update | Afresh> {
  const keys = new Map(Object.entries(copied.keys));
  const gone = [...keys.keys()].filter((path) => !survey.has(path));
  const due = [...survey].filter(([path, { key }]) => key !== keys.get(path) || !linkStatOf(join(tree, path)))
    .map(([path]) => path);
  if (gone.length + due.length === 0) return { kind: "update", prepare: () => inCopy(tree, survey, copied.rewritten) };

  const texts = readTexts(survey, recipe, idleFolderOf);
  const allText = [...texts.values()];
  const isFolder = (path: string): boolean => (survey.get(path)?.key ?? keys.get(path)) === "folder";
  const changes = [...gone, ...due].filter((path) => {
    const idle = idleFolderOf(path);
    return !isFolder(path) && (!idle || allText.some((text) => text.includes(basename(idle))));
  }).map((path): Change => ({ path, cameOrWent: !survey.has(path) || !keys.has(path) }));
  const plan = planRebuild(changes, texts);
  if ("afreshFor" in plan) return { kind: "afresh", reason: `${plan.afreshFor} changed` };

  const placed = new Set([...due, ...plan.touch]);
  const rewritten = new Set(copied.rewritten);
  // The user's version of a file that the build generates was made from other sources. And where a folder has become a
  // link or the reverse, the files below it may be the user's own.
  const unsafe = [...gone, ...placed].find((path) => {
    const there = linkStatOf(join(tree, path));
    return rewritten.has(path) || (there !== undefined && there.isDirectory !== isFolder(path));
  });
  if (unsafe) return { kind: "afresh", reason: `${unsafe} changed` };
  if (!await outwait(builtMs, join(tree, "..", "clock"))) return { kind: "afresh", reason: "the clock went back" };

  const stale = plan.touch.length > 0 ? recipe.products.flatMap(({ paths }) => paths) : [];
  return {
    kind: "update",
    prepare() {
      for (const path of gone) if (linkStatOf(join(tree, path))) removeIfPresent(join(tree, path), { recursive: true });
      fillCopy(tree, asNew(survey, placed));
      for (const path of stale) removeIfPresent(join(tree, path));
      return inCopy(tree, survey, copied.rewritten);
    },
  };
}

/**
 * A copy of what `survey` lists, in the build's own `folder`. It has no identity, since the build may read files outside
 * the project, which only the build's own dependencies know.
 */
export function privateCopy(survey: Survey, folder: string, idleFolderOf: IdleFolderOf): ProjectSource {
  return {
    planUpdate: (last, recipe) => planUpdate(survey, last, recipe, idleFolderOf),
    prepare: () => prepareAfresh(survey, folder),
    exportTo(built, tree) {
      copyTree(built, tree);
      return { survey };
    },
  };
}

// A sweep builds one source hundreds of times. Each build runs in one of a few copies, and only what it made is kept.

/** Notes, reports and settings, which a build reads only if it names them. */
const DOCUMENT = /\.(md|txt|log|out|csv|tsv|jsonl?|xml|html|pdf|docx|svg|png)$|^kernel_swap\.ya?ml$/;

export interface SharedCopiesOptions {
  /** Holds the copies until they are discarded. */
  folder: string;
  /** Any one of the recipes, for the files that its commands name. */
  recipe: Recipe;
  idleFolderOf: IdleFolderOf;
  /** Where the run's results go, from the project's folder. */
  out: string;
}

/** A hash of the files that a build may read. With the results of the last sweep in it, no build would be reused. */
function hashInputs(survey: Survey, { recipe, idleFolderOf, out }: SharedCopiesOptions): string {
  const texts = readTexts(survey, recipe, idleFolderOf);
  const allText = [...texts.values()].join("\n");
  const inputs = [...survey].filter(([path, { kind }]) => {
    if (texts.has(path)) return true;
    if (kind === "folder" || (out !== "" && isWithin(path, out))) return false;
    const idle = idleFolderOf(path);
    if (idle !== undefined) return allText.includes(basename(idle));
    const namings = [basename(path), `*${extname(path)}`, `%${extname(path)}`];
    return !DOCUMENT.test(basename(path)) || namings.some((text) => allText.includes(text));
  });
  return sha256(JSON.stringify(inputs.map(([path, { key }]) => [path, key]).sort()));
}

/** A copy in which builds take turns. */
interface WorkCopy extends CommandPlace {
  /** The mark of each path as it was put there. */
  marks: Map<string, string>;
}

/** Differs once a build has written to a file, or replaced it. */
function markOf(tree: string, { path, isLink, source }: Found): string {
  if (isLink) return `link to ${source}`;
  const info = linkStatOf(join(tree, path));
  return info?.isDirectory ? "folder" : `${info?.ino} ${info?.size} ${info?.mtime?.getTime()} ${info?.mode}`;
}

/** What the last build added or changed, each folder before its content. */
function listChanged({ tree, marks }: WorkCopy): Found[] {
  return listTree(tree).filter((found) => marks.get(found.path) !== markOf(tree, found));
}

/** Makes a copy the same as `original`, by undoing what the last build did. */
function reset(copy: WorkCopy, original: string): void {
  const { tree, marks } = copy;
  for (const { path } of listChanged(copy).reverse()) removeIfPresent(join(tree, path), { recursive: true });
  for (const found of listTree(original)) {
    if (linkStatOf(join(tree, found.path))) continue;
    placeFound(found, tree);
    marks.set(found.path, markOf(tree, found));
  }
}

/**
 * Takes the project as `survey` lists it, and gives the source of each build of it. A build that succeeds leaves in its
 * own folder the files that it made or changed. It must make its `artifact` itself, even if the project has one.
 */
export function sharedCopies(
  survey: Survey,
  options: SharedCopiesOptions,
): (buildFolder: string, artifact: string) => ProjectSource {
  const original = join(options.folder, "original");
  const discard = (): void => removeIfPresent(options.folder, { recursive: true });
  discard();
  fillCopy(original, survey);
  const identity = { files: hashInputs(survey, options) };
  const idle: WorkCopy[] = [];
  let count = 0;

  function addCopy(): WorkCopy {
    // Each has a folder of its own above it, which holds its guard.
    const tree = join(options.folder, String(count++), "tree");
    makeFolder(tree);
    return { ...guardedPlace(tree, survey), marks: new Map() };
  }

  async function buildInTurn(run: RunRecipe, outputs: string, artifact: string): Promise<Kept> {
    const copy = idle.pop() ?? addCopy();
    try {
      reset(copy, original);
      removeIfPresent(join(copy.tree, artifact));
      await run(copy);
      removeIfPresent(outputs, { recursive: true });
      makeFolder(outputs);
      for (const found of listChanged(copy)) placeFound(found, outputs);
      return { tree: outputs };
    } finally {
      idle.push(copy);
    }
  }

  return (buildFolder, artifact) => ({
    identity,
    prepare: () => (run) => buildInTurn(run, join(buildFolder, "outputs"), artifact),
    exportTo(outputs, tree) {
      // With hard links, hundreds of built projects take no more room than one.
      copyTree(original, tree, { share: true });
      copyTree(outputs, tree, { share: true });
      return { survey, written: listTree(outputs).map(({ path }) => path) };
    },
    discard,
  });
}
