import { join } from "node:path";
import type { Json } from "../core/json.ts";
import { statOf } from "../system/files.ts";
import type { CommandPlace, Steps } from "./steps.ts";

/** Files that are laid out and ready to be built. */
export interface Workplace extends CommandPlace {
  /** Called once the build has succeeded. Gives the folder that holds the products from then on. */
  keep?(): string;
}

/** What is built: a commit, a copy of a project, or the project itself. */
export interface Source {
  /**
   * Differs whenever the files do, such as `{ commit: HASH }`. A source that has none is built every time, and its
   * recipe's own dependencies decide how much that takes.
   */
  identity?: Readonly<Record<string, string>>;
  prepare(steps: Steps): Workplace | Promise<Workplace>;
}

/** A file that a build may yield, under any of some relative paths. */
export interface Product {
  paths: readonly string[];
  /** What to do if there is none. Left out, the build is complete without it. */
  advice?: string;
}

/** How a source is built. */
export interface Recipe {
  /** All that decides the result besides the source: the commands, the compilers and their variables. */
  identity: Json;
  products: readonly Product[];
  /** Builds, or throws `steps.error`. Gives the folder from which the products' paths start. */
  run(place: Workplace, steps: Steps): Promise<string>;
}

export function findProduct(folder: string, { paths }: Product): string | undefined {
  return paths.map((path) => join(folder, path)).find((path) => statOf(path)?.isFile);
}
