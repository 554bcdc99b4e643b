import { basename } from "node:path";
import { groupBy } from "../../core/collections.ts";
import { readText } from "../../system/text_files.ts";
import { isRecipe, isSource, isUnit } from "../file_kinds.ts";
import type { Recipe } from "../recipe.ts";
import type { Survey } from "./survey.ts";

// What a change to a project's files reaches. make goes by times, and by the prerequisites that someone remembered to
// list. This goes by content, and by what the sources include, and starts afresh wherever the effect cannot be told.

/** If a path lies in a folder that the build is not expected to read, gives that folder. */
export type IdleFolderOf = (path: string) => string | undefined;

export interface Change {
  path: string;
  /** It was added or removed, which can change what a wildcard or an include finds. */
  cameOrWent: boolean;
}

/** Either the files that must look new to the build, or the file that forces a build from nothing. */
export type Rebuild = { touch: readonly string[] } | { afreshFor: string };

const ANY_FILE = "*";

/** The files that can name others: sources, Makefiles, and the scripts that those or the build command name. */
export function readTexts(survey: Survey, recipe: Recipe, idleFolderOf: IdleFolderOf): Map<string, string> {
  const files = [...survey].filter(([, { kind }]) => kind === "file").map(([path, { source }]) => ({ path, source }));
  const texts = new Map([["", JSON.stringify(recipe.identity)]]);
  const isNamed = (word: string, inSources: boolean): boolean =>
    [...texts].some(([path, text]) => (inSources || !isSource(path)) && text.includes(word));
  for (let size = 0; size < texts.size;) {
    size = texts.size;
    const used = new Map<string, boolean>();
    for (const { path, source } of files.filter(({ path }) => !texts.has(path))) {
      const idle = idleFolderOf(path);
      if (idle && !used.has(idle)) used.set(idle, isNamed(basename(idle), true));
      if (idle && !used.get(idle)) continue;
      const isScript = /\.(sh|bash|py|pl)$|(^|\/)[^./]+$/.test(path) && isNamed(basename(path), false);
      if (isSource(path) || isRecipe(path) || isScript) texts.set(path, readText(source));
    }
  }
  return texts;
}

/** The base names of what a source includes. An include through a macro could be any file. */
function includesOf(text: string): string[] {
  return [...text.matchAll(/^[ \t]*#[ \t]*(?:include|embed)\b[ \t]*(?:["<]([^">\n]+))?/gm)]
    .map(([, name]) => name === undefined ? ANY_FILE : basename(name));
}

/**
 * Says what makes an earlier build's folder safe to build in again. `texts` has the sources, scripts and Makefiles by
 * path, and the build command under any other name.
 */
export function planRebuild(changes: readonly Change[], texts: ReadonlyMap<string, string>): Rebuild {
  const sources = [...texts].filter(([path]) => isSource(path));
  const recipes = [...texts].filter(([path]) => !isSource(path)).map(([, text]) => text);
  const edges = sources.flatMap(([path, text]) => includesOf(text).map((name) => ({ path, name })));
  const includers = groupBy(edges, ({ name }) => name);
  const touch = new Set<string>();
  // Included by a flag or by the assembler, where the search for includes cannot see it.
  const isForced = (name: string): boolean =>
    [...texts.values()].some((text) =>
      text.match(/(-include|\.incbin|\.include)\b.*/g)?.some((line) => line.includes(name))
    );

  for (const { path, cameOrWent } of changes) {
    const name = basename(path);
    const isIncluded = includers.has(name);
    const isCode = isSource(path) || isIncluded;
    const isOpaque = isCode ? cameOrWent || !(isUnit(path) || isIncluded) : recipes.some((text) => text.includes(name));
    if (isRecipe(path) || isOpaque || (!isCode && isForced(name))) return { afreshFor: path };
    if (isCode) touch.add(path);
  }
  for (const path of touch) {
    const name = basename(path);
    if (isForced(name)) return { afreshFor: path };
    for (const edge of [...includers.get(name) ?? [], ...includers.get(ANY_FILE) ?? []]) touch.add(edge.path);
  }
  return { touch: [...touch] };
}
