import type { Recipe } from "./recipe.ts";
import type { CommandPlace, Steps } from "./steps.ts";

/** What is built: a commit, the working tree, a copy of a project, or the project itself. */
export interface Source {
  /** Differs whenever the files do. A source that has none is never reused as it is: its recipe runs every time. */
  identity?: SourceIdentity;
  /** The folder that holds all of it, from the build's own, where the recipe runs in a part of that. */
  whole?: string;
  /** The files outside it that a build is known beforehand to get a copy of. */
  borrows?: readonly string[];
  /** Says how to build upon the last build, which is intact and has the same recipe, or why that cannot be done. */
  planUpdate?(last: LastBuild, recipe: Recipe): Promise<Update | Afresh>;
  /** Lays the files out for a build from nothing. */
  prepare(steps: Steps): PreparedSource | Promise<PreparedSource>;
}

/** Hashes of the parts of a source. */
export interface SourceIdentity {
  commit?: string;
  /** Of the working tree's code, where it differs from the commit. */
  edits?: string;
  /** Of the working tree's other untracked files. */
  extras?: string;
  /** Of the files of a project that a build may read. */
  files?: string;
}

/** Runs the recipe, and gives the folder from which the products' paths start. */
export type RunRecipe = (place: CommandPlace) => Promise<string>;

/** A source that is ready. It has the recipe run in the right place, and does what must come before and after. */
export type PreparedSource = (run: RunRecipe) => Promise<Kept>;

/** What remains of a build that has succeeded. */
export interface Kept {
  /** The folder that holds the products from now on. */
  tree: string;
  /** Given by a source whose next build may start from this one. */
  copied?: CopiedFiles;
  /** The files outside the source of which the build was given a copy. */
  borrowed?: readonly string[];
}

/** What was put into a tree before its build. */
export interface CopiedFiles {
  /** For each path, a text that differs whenever its content does. */
  keys: Record<string, string>;
  /** Those that a build has written to. */
  rewritten: string[];
}

export interface LastBuild extends Required<Omit<Kept, "borrowed">> {
  builtMs: number;
}

/** The last build can be built upon, once `prepare` has brought its files up to date. */
export interface Update extends Pick<Source, "prepare"> {
  kind: "update";
}

/** Nothing of an earlier build can be used. */
export interface Afresh {
  kind: "afresh";
  /** Completes "since ...". Absent if there was no build to use. */
  reason?: string;
}
