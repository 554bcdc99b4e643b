import { join } from "node:path";
import { makeFolder } from "../system/files.ts";
import { findCached, forgetBuild, writeStamp } from "./cache.ts";
import type { Recipe, Source } from "./recipe.ts";
import { type Listeners, StepError, Steps } from "./steps.ts";

export interface Built {
  kind: "built";
  /** The folder from which the products' paths start. */
  tree: string;
  /** An earlier build was reused, and nothing ran. */
  isCached: boolean;
  log: string;
}

export interface Failed {
  kind: "failed";
  /** A phrase, such as "`make` failed with exit status 2: a.c:1: error: no such type". */
  detail: string;
  /** The exit status of the command that failed, or 1. */
  code: number;
  log: string;
}

export interface BuildOptions extends Listeners {
  /** Holds this build's log and stamp. The caller makes sure that no other build uses it at the same time. */
  folder: string;
  /** Called unless an earlier build is reused. */
  onStart?(log: string): void;
}

/**
 * Builds a source by a recipe, unless `folder` holds that very build already. A build that fails is a result. Only what
 * would stop any build, such as a full disk or Ctrl-C, is thrown.
 */
export async function build(source: Source, recipe: Recipe, options: BuildOptions): Promise<Built | Failed> {
  const { folder } = options;
  const log = join(folder, "build.log");
  const cached = findCached(folder, source, recipe);
  if (cached !== undefined) return { kind: "built", tree: cached, isCached: true, log };

  makeFolder(folder);
  forgetBuild(folder);
  options.onStart?.(log);
  const steps = new Steps(log, "build", options);
  try {
    const place = await source.prepare(steps);
    const madeIn = await recipe.run(place, steps);
    const tree = place.keep?.() ?? madeIn;
    writeStamp(folder, source, recipe, tree);
    return { kind: "built", tree, isCached: false, log };
  } catch (error) {
    if (!(error instanceof StepError)) throw error;
    return { kind: "failed", detail: error.detail, code: error.code, log };
  }
}
