import { join } from "node:path";
import { makeFolder } from "../system/files.ts";
import { note } from "../system/terminal.ts";
import type { Recipe } from "./recipe.ts";
import type { PreparedSource, Source } from "./source.ts";
import { checkStaleness, forgetBuild, type Leniency, recordBuild } from "./staleness.ts";
import { asStepError, type Listeners, Steps } from "./steps.ts";
import { observe, type Surroundings } from "./surroundings.ts";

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
  /** Holds this build's log and record. The caller holds its lock. */
  folder: string;
  lenient?: Leniency;
  /** Called before the source is laid out, unless an earlier build is reused. See {@link PreparedBuild.afreshFor}. */
  onStart?(log: string, afreshFor?: string): void;
  /** Called just before the recipe runs. */
  onRun?(): void;
}

export interface PreparedBuild {
  /** Why an earlier build in the folder is not used. It completes "since ...". */
  afreshFor?: string;
  run(): Promise<Built | Failed>;
}

/** Does the first half of {@link build}, for a caller that takes the files of several builds before it runs any. */
export async function prepareBuild(source: Source, recipe: Recipe, options: BuildOptions): Promise<PreparedBuild> {
  const { folder } = options;
  const log = join(folder, "build.log");
  const staleness = await checkStaleness(folder, source, recipe, options.lenient);
  if (staleness.kind === "reuse") {
    return { run: () => Promise.resolve({ kind: "built", tree: staleness.tree, isCached: true, log }) };
  }

  function failureOf(error: unknown): Failed {
    const { detail, code } = asStepError(error);
    return { kind: "failed", detail, code, log };
  }

  async function run(prepared: PreparedSource): Promise<Built> {
    let surroundings: Surroundings | undefined;
    const kept = await prepared((place) => {
      // An earlier build in place may have cleaned the folder away.
      makeFolder(folder);
      surroundings = observe(recipe.words, place.tree);
      options.onRun?.();
      return recipe.run(place, steps);
    });
    recordBuild(folder, source, recipe, { ...kept, surroundings });
    return { kind: "built", tree: kept.tree, isCached: false, log };
  }

  makeFolder(folder);
  forgetBuild(folder);
  const afreshFor = staleness.kind === "afresh" ? staleness.reason : undefined;
  options.onStart?.(log, afreshFor);
  const steps = new Steps(log, "build", options);
  try {
    const prepared = await (staleness.kind === "update" ? staleness : source).prepare(steps);
    return { afreshFor, run: () => run(prepared).catch(failureOf) };
  } catch (error) {
    const failed = failureOf(error);
    return { afreshFor, run: () => Promise.resolve(failed) };
  }
}

/** For {@link BuildOptions.onStart}. */
export function announce(name: string): (log: string, afreshFor?: string) => void {
  return (log, afreshFor) =>
    note(`Building ${name}${afreshFor ? ` again, since ${afreshFor}` : ""}; its log is ${log}.`);
}

/**
 * Builds a source by a recipe, using as much of the build in `folder` as is still right. A build that fails is a result.
 * Only what would stop any build, such as a full disk or Ctrl-C, is thrown.
 */
export async function build(source: Source, recipe: Recipe, options: BuildOptions): Promise<Built | Failed> {
  const prepared = await prepareBuild(source, recipe, options);
  return await prepared.run();
}

/** Does `work` for each item, `width` at once. After an error no more start, and it is thrown once the rest have ended. */
export async function sideBySide<T>(
  items: readonly T[],
  width: number,
  work: (item: T) => Promise<void>,
): Promise<void> {
  const errors: unknown[] = [];
  const queue = items.values();

  async function serve(): Promise<void> {
    for (const item of queue) {
      if (errors.length > 0) return;
      await work(item).catch((error) => errors.push(error));
    }
  }

  await Promise.all(Array.from({ length: Math.min(width, items.length) }, serve));
  if (errors.length > 0) throw errors[0];
}
