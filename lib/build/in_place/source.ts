// The project itself as the source of a build that cannot move.
import { join } from "node:path";
import { listSome } from "../../core/text.ts";
import { removeIfPresent, statOf } from "../../system/files.ts";
import { note, warn } from "../../system/terminal.ts";
import { withLocks } from "../cache.ts";
import { shown } from "../paths.ts";
import { makeStateFolder, statePath } from "../project/state_folder.ts";
import {
  type CopyRules,
  type Exported,
  isBelowLink,
  overlay,
  placeEntry,
  type ProjectSource,
  type Survey,
  surveyProject,
} from "../project/survey.ts";
import type { Kept, RunRecipe } from "../source.ts";
import { asStepError, StepError, type Steps } from "../steps.ts";
import { copyTree, placeCopy, placeShared } from "../tree.ts";
import {
  findBackupFolders,
  findProducts,
  hasJournal,
  makeBackupFolders,
  type Scope,
  swapFolder,
  type SwapJournal,
} from "./backups.ts";
import { type Restored, type Swap, swapBack, swapIn } from "./swap.ts";

// A build in place changes the user's files for as long as it runs, so all who read or write them take turns. Each
// turn starts by undoing what a killed build left.

const OTHER_USER = "another kernel_swap that is using this project";
/** In a backup folder. Every process of a build shares this lock, so it is free only when the last has ended. */
const BUILDERS_LOCK = "build.lock";
/** In a backup folder. It is held from the swap until the restore, since the build may delete the project's own lock. */
const OWNER_LOCK = "owner.lock";

function tellOfEdits({ edited, originals }: Restored): void {
  if (edited.length === 0) return;
  const [near, far] = originals.map(shown);
  const places = (near ? ` What was there before the swap is in ${near}.` : "") + (far ? ` A copy is in ${far}.` : "");
  warn(`${listSome(edited, 10)} changed while swapped, and is left so: it may hold the variant's code.${places}`);
}

async function recover(root: string): Promise<void> {
  if (!hasJournal(root)) return;
  for (const folder of findBackupFolders(root)) {
    const builders = join(folder, BUILDERS_LOCK);
    await withLocks([join(folder, OWNER_LOCK)], OTHER_USER, () => {});
    await withLocks([builders], `the processes of a killed build, which hold ${builders}`, () => {});
  }
  const restored = await swapBack(root);
  if (!restored) return;
  const kept = statOf(restored.aside) ? ` What it made is in ${shown(restored.aside)}.` : "";
  note(`Restored the project after an unfinished --in-place build of ${restored.suffix}.${kept}`);
  tellOfEdits(restored);
}

/** Does `work` while the project's files are the user's own, and no other run changes them. */
export function withProject<T>(root: string, work: () => T | Promise<T>): Promise<T> {
  makeStateFolder(root);
  return withLocks([statePath(root, "lock")], OTHER_USER, async () => {
    await recover(root);
    return await work();
  });
}

/** Recovers from a killed build in place, or waits for a live one. Says whether there was either. */
export async function settleSwap(root: string): Promise<boolean> {
  return hasJournal(root) && await withProject(root, () => true);
}

/**
 * Swaps files in, does `work` with the words that must go before each of its commands, and restores the project. The
 * caller holds the project's lock.
 */
function whileSwapped<T>(
  root: string,
  { swap, scope, say }: { swap: Swap; scope: Scope; say(line: string): void },
  work: (prefix: readonly string[]) => Promise<T>,
): Promise<{ outcome: T; restored: Restored | undefined }> {
  const spare = makeBackupFolders(root);
  const prefix = [swapFolder(root), spare].flatMap((folder) => ["flock", "--shared", join(folder, BUILDERS_LOCK)]);
  return withLocks([join(spare, OWNER_LOCK)], OTHER_USER, async () => {
    let journal: SwapJournal | undefined;
    let restored: Restored | undefined;
    let outcome: T;
    try {
      say(`Backing up current kernel files to ${shown(swapFolder(root))} and ${spare}`);
      journal = swapIn(root, swap, scope, spare);
      outcome = await work(prefix);
    } finally {
      say("Restoring original kernel files from backup...");
      restored = await swapBack(root, journal);
      if (restored) tellOfEdits(restored);
    }
    if (!restored?.edited.length) say("Restoration complete.");
    return { outcome, restored };
  });
}

export interface InPlaceOptions {
  rules: CopyRules;
  /** The build's own folder. */
  folder: string;
  /** The file that the build makes. */
  artifact: string;
  /** The whole built project will be exported. Otherwise only the artifact is kept. */
  keepsProject: boolean;
  /** Give the same map to builds that are to share their equal files on disk. It has a file for each path and content. */
  shared?: Map<string, string>;
  /** Gets a line for each step of the swap. */
  say(line: string): void;
}

function scopeOf({ rules: { made = new Set(), exclude = [], link = [] }, artifact }: InPlaceOptions): Scope {
  return { made: [artifact, ...made], skipped: [...exclude, ...link] };
}

/** Copies the project as the build has left it. Gives the paths that differ from `before`. */
function copyBuilt(options: InPlaceOptions, before: Survey, tree: string): string[] {
  const { rules, artifact, shared } = options;
  const { root } = rules;
  const built = surveyProject(rules);
  for (const [path, entry] of built) {
    const twin = shared?.get(`${path} ${entry.key}`);
    if (twin !== undefined && statOf(twin)) placeShared(twin, join(tree, path));
    else placeEntry(entry, join(tree, path));
    if (entry.kind === "file") shared?.set(`${path} ${entry.key}`, join(tree, path));
  }
  const products = findProducts(root, scopeOf(options)).files
    .filter((path) => !rules.isLeftOver?.(path) && statOf(join(root, path))?.isFile);
  // Below a link, the copy would land among the user's files.
  const copied = [...products, artifact].filter((path) => !isBelowLink(built, path));
  for (const path of copied) placeCopy(join(root, path), join(tree, path));
  const changed = [...built].filter(([path, { kind, key }]) => kind === "file" && before.get(path)?.key !== key);
  return [...copied, ...changed.map(([path]) => path)];
}

/** Why a build cannot be trusted to have read the variant, if it cannot. */
function doubtOf(restored: Restored | undefined): string | undefined {
  if (restored?.edited.length) return "a kernel was edited during the build, so its binary is not used";
  if (!restored?.reverted.length) return undefined;
  return `the build put git's version of ${listSome(restored.reverted)} over the variant's. Leave out --in-place`;
}

/** The project with some files swapped. It is restored after the build, whose products are kept in its own folder. */
export function projectInPlace(swap: Swap, options: InPlaceOptions): ProjectSource {
  const { rules, folder, artifact, keepsProject, say } = options;
  const { root } = rules;
  const kept = join(folder, "kept");
  const products = join(kept, "products");
  const project = join(kept, "project");
  const exported: Exported = { survey: new Map() };
  const discard = (): void => removeIfPresent(kept, { recursive: true });

  async function buildSwapped(run: RunRecipe, steps: Steps): Promise<Kept> {
    discard();
    if (keepsProject) exported.survey = overlay(surveyProject(rules), swap.replacements);
    const { outcome, restored } = await whileSwapped(root, { swap, scope: scopeOf(options), say }, async (prefix) => {
      const outcome = await run({ tree: root, prefix }).catch(asStepError);
      if (outcome instanceof StepError) return outcome;
      placeCopy(join(root, artifact), join(products, artifact));
      if (keepsProject) exported.written = copyBuilt(options, exported.survey, project);
      return { tree: products };
    });
    // A doubt may well be the cause of a failure, and so comes first.
    const doubt = doubtOf(restored);
    if (doubt !== undefined) throw steps.error(doubt);
    if (outcome instanceof StepError) throw outcome;
    return outcome;
  }

  return {
    // The project's lock is taken anew for each build, since one may delete it.
    prepare: (steps) => (run) => withProject(root, () => buildSwapped(run, steps)),
    exportTo(_products, tree) {
      copyTree(project, tree, { share: true });
      return exported;
    },
    discard,
  };
}
