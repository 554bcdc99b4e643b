// A build in place changes the user's files for as long as it runs, so all who read or write them take turns. Each
// turn starts by undoing what a killed build left.
import { join } from "node:path";
import { listSome } from "../../core/text.ts";
import { statOf } from "../../system/files.ts";
import { note, warn } from "../../system/terminal.ts";
import { withLocks } from "../cache.ts";
import { shown } from "../paths.ts";
import { makeStateFolder, statePath } from "../project/state_folder.ts";
import { findBackupFolders, hasJournal, makeBackupFolders, swapFolder, type SwapJournal } from "./backups.ts";
import type { Scope } from "./products.ts";
import { type Restored, swapBack } from "./swap_back.ts";
import { type Swap, swapIn } from "./swap_in.ts";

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
export function whileSwapped<T>(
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
