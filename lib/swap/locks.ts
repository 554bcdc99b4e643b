import { awaitLock } from "../build/locks.ts";
import { attempt } from "../system/file_errors.ts";
import { makeFolder, statOf } from "../system/files.ts";
import type { Lock } from "../system/lock.ts";
import { type Root, statePath } from "./project.ts";

export function makeStateFolder(project: Root): void {
  const ignore = statePath(project, ".gitignore");
  makeFolder(statePath(project, "locks"));
  if (!statOf(ignore)?.size) attempt("write", ignore, () => Deno.writeTextFileSync(ignore, "*\n"));
}

/** Held to read or write the user's files, which a build in place changes for as long as it runs. */
export function lockProject(project: Root): Promise<Lock> {
  makeStateFolder(project);
  return awaitLock(statePath(project, "lock"), "another kernel_swap that is using this project");
}

export function buildLockPath(project: Root, name: string): string {
  return statePath(project, "locks", name);
}
