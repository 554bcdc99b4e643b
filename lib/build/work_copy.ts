import { join } from "node:path";
import { makeFolder, removeIfPresent } from "../system/files.ts";
import type { Source, Workplace } from "./recipe.ts";
import { copyTree, type Found, linkStatOf, listTree, placeFound } from "./tree.ts";

// A sweep builds one source hundreds of times. Each build runs in one of a few copies, and only what it made is kept.

const OUTPUTS = "outputs";

/** Differs once a build has written to a file, or replaced it. */
function markOf(tree: string, { path }: Found): string {
  const info = linkStatOf(join(tree, path));
  return info?.isDirectory ? "folder" : `${info?.ino} ${info?.size} ${info?.mtime?.getTime()} ${info?.mode}`;
}

/** A copy of a project in which builds take turns. Each finds it as it was before the first. */
export class WorkCopy {
  readonly #original: string;
  readonly #place: Workplace;
  #marks: Map<string, string> | undefined;

  /** `original` is a folder that nothing writes to. The copy is made in `place.tree` when the first build needs it. */
  constructor(original: string, place: Workplace) {
    this.#original = original;
    this.#place = place;
  }

  /** What the last build added or changed, each folder before its content. */
  #listChanged(marks: ReadonlyMap<string, string>): Found[] {
    const { tree } = this.#place;
    return listTree(tree).filter((found) => marks.get(found.path) !== markOf(tree, found));
  }

  #reset(): ReadonlyMap<string, string> {
    const { tree } = this.#place;
    const marks = this.#marks ??= new Map();
    makeFolder(tree);
    for (const { path } of this.#listChanged(marks).reverse()) removeIfPresent(join(tree, path), { recursive: true });
    for (const found of listTree(this.#original)) {
      if (linkStatOf(join(tree, found.path))) continue;
      placeFound(found, tree);
      marks.set(found.path, markOf(tree, found));
    }
    return marks;
  }

  /**
   * The source of one build, whose own folder is `folder`. A build that succeeds leaves there the files that it made or
   * changed. `stale` are files that it must make itself, even if the original has them.
   */
  source(identity: Source["identity"], folder: string, stale: readonly string[]): Source {
    const prepare = (): Workplace => {
      const marks = this.#reset();
      const outputs = join(folder, OUTPUTS);
      for (const path of stale) removeIfPresent(join(this.#place.tree, path));
      const keep = (): string => {
        removeIfPresent(outputs, { recursive: true });
        makeFolder(outputs);
        for (const found of this.#listChanged(marks)) placeFound(found, outputs);
        return outputs;
      };
      return { ...this.#place, keep };
    };
    return { identity, prepare };
  }
}

/** Lays out a built project at `tree`. Its files are hard links, so that hundreds of them take no more room than one. */
export function assemble(original: string, outputs: string, tree: string): void {
  copyTree(original, tree, { share: true });
  copyTree(outputs, tree, { share: true });
}
