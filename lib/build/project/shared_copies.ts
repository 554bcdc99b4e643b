// A sweep builds one source hundreds of times. Each build runs in one of a few copies, and only what it made is kept.
import { basename, extname, join } from "node:path";
import { makeFolder, removeIfPresent } from "../../system/files.ts";
import { sha256 } from "../../system/fingerprint.ts";
import { isWithin } from "../paths.ts";
import type { Recipe } from "../recipe.ts";
import type { Kept, RunRecipe } from "../source.ts";
import type { CommandPlace } from "../steps.ts";
import { copyTree, type Found, linkStatOf, listTree, placeFound } from "../tree.ts";
import { type IdleFolderOf, readTexts } from "./changes.ts";
import { guardedPlace } from "./guard.ts";
import { fillCopy, type ProjectSource, type Survey } from "./survey.ts";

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
function markOf(tree: string, { path }: Found): string {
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
