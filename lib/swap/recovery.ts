import { join } from "node:path";
import { awaitLock } from "../build/locks.ts";
import { listSome } from "../core/text.ts";
import { statOf } from "../system/files.ts";
import { note, warn } from "../system/terminal.ts";
import { findBackupFolders } from "./backup_folders.ts";
import { lockProject } from "./locks.ts";
import { type Root, shown } from "./project.ts";
import { type Restored, swapBack } from "./swap_back.ts";
import { hasJournal } from "./swap_journal.ts";

/** Every process of a build in place shares this lock, so it is free only when the last has ended. */
export function buildersLockIn(backupFolder: string): string {
  return join(backupFolder, "build.lock");
}

/** Held from the swap until the restore, since the build may delete the project's own lock. */
export function ownerLockIn(backupFolder: string): string {
  return join(backupFolder, "owner.lock");
}

export function tellOfEdits({ edited, originals }: Restored): void {
  if (edited.length === 0) return;
  const [near, far] = originals.map(shown);
  const places = (near ? ` What was there before the swap is in ${near}.` : "") + (far ? ` A copy is in ${far}.` : "");
  warn(`${listSome(edited, 10)} changed while swapped, and is left so: it may hold the variant's code.${places}`);
}

async function recover(project: Root): Promise<void> {
  if (!hasJournal(project)) return;
  for (const folder of findBackupFolders(project)) {
    (await awaitLock(ownerLockIn(folder), "another kernel_swap that is using this project")).release();
    const path = buildersLockIn(folder);
    (await awaitLock(path, `the processes of a killed build, which hold ${path}`)).release();
  }
  const restored = await swapBack(project);
  if (!restored) return;
  const kept = statOf(restored.aside) ? ` What it made is in ${shown(restored.aside)}.` : "";
  note(`Restored the project after an unfinished --in-place build of ${restored.suffix}.${kept}`);
  tellOfEdits(restored);
}

/** Does `work` while the project's files are the user's own, and no other kernel_swap changes them. */
export async function withProject<T>(project: Root, work: () => T | Promise<T>): Promise<T> {
  const lock = await lockProject(project);
  try {
    await recover(project);
    return await work();
  } finally {
    lock.release();
  }
}

/** Recovers from a killed build in place, or waits for a live one. Says whether there was either. */
export async function settleSwap(project: Root): Promise<boolean> {
  return hasJournal(project) && await withProject(project, () => true);
}
