import { join } from "node:path";
import { listSome } from "../../core/text.ts";
import { statOf } from "../../system/files.ts";
import { note, warn } from "../../system/terminal.ts";
import { awaitLock, lockProject } from "../../variants/locks.ts";
import type { Project } from "../../variants/project.ts";
import { hasJournal, type Restored, swapBack, swapFolder } from "../../variants/swap_journal.ts";

type Root = Pick<Project, "root">;

/** Every process of a build in place shares this lock, so it is free only when the last has ended. */
export function swapLockPath(project: Root): string {
  return join(swapFolder(project), "build.lock");
}

export function tellOfEdits({ edited, asideFolder }: Restored, { root }: Root): void {
  if (edited.length === 0) return;
  const originals = statOf(join(root, asideFolder)) ? ` What was there before the swap is in ${asideFolder}.` : "";
  warn(`${listSome(edited, 10)} changed while swapped, and is left so: it may hold the variant's code.${originals}`);
}

async function recover(project: Root): Promise<void> {
  if (!hasJournal(project)) return;
  const path = swapLockPath(project);
  (await awaitLock(path, `the processes of a killed build, which hold ${path}`)).release();
  const restored = swapBack(project, { recovering: true })!;
  const kept = statOf(join(project.root, restored.asideFolder)) ? ` What it made is in ${restored.asideFolder}.` : "";
  note(`Restored the project after an unfinished --in-place build of ${restored.suffix}.${kept}`);
  tellOfEdits(restored, project);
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
