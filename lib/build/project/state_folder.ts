// The one folder in a project that is ours.
import { join } from "node:path";
import { attempt } from "../../system/file_errors.ts";
import { makeFolder, statOf } from "../../system/files.ts";

export const STATE_FOLDER = ".kernel_swap";

/** `root` is the project's folder: absolute, with no link in it. */
export function statePath(root: string, ...parts: string[]): string {
  return join(root, STATE_FOLDER, ...parts);
}

export function makeStateFolder(root: string): void {
  const ignore = statePath(root, ".gitignore");
  makeFolder(statePath(root, "locks"));
  if (!statOf(ignore)?.size) attempt("write", ignore, () => Deno.writeTextFileSync(ignore, "*\n"));
}
