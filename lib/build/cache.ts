// A cache is a folder that has a folder for each build. This is how builds are listed, locked and deleted.
import { dirname, join } from "node:path";
import { distinct } from "../core/collections.ts";
import { listFolder, makeFolder, removeIfPresent, statOf } from "../system/files.ts";
import { type Lock, tryLock } from "../system/lock.ts";
import { interruptSignal, sleep } from "../system/signals.ts";
import { note } from "../system/terminal.ts";
import { forgetBuild } from "./staleness.ts";

const QUIET_TRIES = 20;
const PAUSE_MS = 50;

export interface Cache {
  folder: string;
  /** Tells the name of a build from whatever else the folder may hold. */
  isBuild(name: string): boolean;
  /** The file that is locked to make or delete a build. Several builds may share one. */
  lockOf(name: string): string;
}

/** Waits for a lock. `holder` says what is waited for, should it take long. */
async function awaitLock(path: string, holder: string): Promise<Lock> {
  const signal = interruptSignal();
  makeFolder(dirname(path));
  for (let tries = 1;; tries++) {
    signal.throwIfAborted();
    const lock = await tryLock(path);
    if (lock) return lock;
    if (tries === QUIET_TRIES) note(`Waiting for ${holder}.`);
    await sleep(tries < QUIET_TRIES ? PAUSE_MS : 5 * PAUSE_MS, signal);
  }
}

/** Does `work` with all the locks held. They are taken in one order, so that two runs cannot wait for each other. */
export async function withLocks<T>(paths: readonly string[], holder: string, work: () => T | Promise<T>): Promise<T> {
  const locks: Lock[] = [];
  try {
    for (const path of distinct(paths).sort()) locks.push(await awaitLock(path, holder));
    return await work();
  } finally {
    for (const lock of locks) lock.release();
  }
}

/** The names of a cache's builds, finished or not. */
export function listBuilds({ folder, isBuild }: Cache): string[] {
  return statOf(folder) ? listFolder(folder).filter(isBuild) : [];
}

/** Deletes a build, and says whether it did. One that is in use is left. */
export async function removeBuild(cache: Cache, name: string): Promise<boolean> {
  const folder = join(cache.folder, name);
  const lock = await tryLock(cache.lockOf(name));
  if (!lock) return false;
  try {
    // The record goes first, so that half a folder is never used.
    forgetBuild(folder);
    removeIfPresent(folder, { recursive: true });
    return true;
  } finally {
    lock.release();
  }
}
