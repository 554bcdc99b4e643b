import { dirname } from "node:path";
import { makeFolder, statOf } from "../system/files.ts";
import { attempt } from "../system/file_errors.ts";
import { type Lock, tryLock } from "../system/lock.ts";
import { interruptSignal, sleep } from "../system/signals.ts";
import { note } from "../system/terminal.ts";
import { type Project, statePath } from "./project.ts";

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

/** Held to read or write the user's files, which a build in place changes for as long as it runs. */
export function lockProject(project: Pick<Project, "root">): Promise<Lock> {
  const ignore = statePath(project, ".gitignore");
  makeFolder(statePath(project, "locks"));
  if (!statOf(ignore)?.size) attempt("write", ignore, () => Deno.writeTextFileSync(ignore, "*\n"));
  return awaitLock(statePath(project, "lock"), "another kernel_swap that is using this project");
}

export function buildLockPath(project: Pick<Project, "root">, name: string): string {
  return statePath(project, "locks", name);
}
