import { dirname } from "node:path";
import { makeFolder } from "../system/files.ts";
import { type Lock, tryLock } from "../system/lock.ts";
import { interruptSignal, sleep } from "../system/signals.ts";
import { note } from "../system/terminal.ts";

const QUIET_TRIES = 20;
const PAUSE_MS = 50;

/** Waits for a lock. `holder` says what is waited for, should it take long. */
export async function awaitLock(path: string, holder: string): Promise<Lock> {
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
