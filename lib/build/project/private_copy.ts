// A copy of a project that stays, so that its next build compiles only what a change reaches.
import { basename, join } from "node:path";
import { distinct } from "../../core/collections.ts";
import { unlessRefused } from "../../core/errors.ts";
import { attempt } from "../../system/file_errors.ts";
import { listFolder, removeIfPresent, statOf } from "../../system/files.ts";
import { sleep } from "../../system/signals.ts";
import type { Recipe } from "../recipe.ts";
import type { Afresh, LastBuild, PreparedSource, Update } from "../source.ts";
import { copyTree, linkStatOf, LONG_AGO_MS } from "../tree.ts";
import { type Change, type IdleFolderOf, planRebuild, readTexts } from "./changes.ts";
import { guardedPlace } from "./guard.ts";
import { fillCopy, type ProjectSource, type Survey } from "./survey.ts";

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
  const entries = [...survey].filter(([path]) => paths.has(path));
  return new Map(
    entries.map((
      [path, entry],
    ) => [path, entry.modifiedMs === LONG_AGO_MS ? entry : { ...entry, modifiedMs: undefined }]),
  );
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
