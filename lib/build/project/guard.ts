import { dirname, join } from "node:path";
import { joinLines, splitLines } from "../../core/text.ts";
import { statOf, writeAtomic } from "../../system/files.ts";
import { runProcess } from "../../system/process.ts";
import type { CommandPlace } from "../steps.ts";
import { linkedData, type Survey } from "./survey.ts";

// A copy links to the user's large files, and a program could write through the links. So programs run in a mount
// namespace of their own, in which those files are read-only. It needs no privilege where user namespaces are on.

const GUARD = `#!/bin/sh
# Runs a command with the files of linked.fstab read-only, or as it is where the system does not allow that.
table=\${0%/*}/linked.fstab
for how in -m "-cm --keep-caps"; do
  unshare $how true 2>/dev/null &&
    exec unshare $how /bin/sh -c 'mount -n -a -T "$0" 2>/dev/null; exec "$@"' "$table" "$@"
done
exec "$@"
`;

/** Gives the words to put before a command so that it cannot write to `linked`. The guard's files go in `folder`. */
export function writeGuard(folder: string, linked: readonly string[]): string[] {
  if (linked.length === 0) return [];
  const escaped = linked.map((path) =>
    path.replace(/[ \t\n\\]/g, (char) => `\\${char.charCodeAt(0).toString(8).padStart(3, "0")}`)
  );
  const table = joinLines([...new Set(escaped)].map((path) => `${path} ${path} none bind,ro 0 0`));
  writeAtomic(join(folder, "linked.fstab"), table, { durable: false });
  writeAtomic(join(folder, "guard.sh"), GUARD, { durable: false });
  return findGuard(folder);
}

/** The guard that {@link writeGuard} left in a folder, if it did. */
export function findGuard(folder: string): string[] {
  const script = join(folder, "guard.sh");
  return statOf(script) ? ["/bin/sh", script] : [];
}

/** How commands run in a copy: the user's linked data is read-only, and git does not lead back to the user's files. */
export function guardedPlace(tree: string, survey: Survey): CommandPlace {
  const folder = dirname(tree);
  return { tree, prefix: writeGuard(folder, linkedData(survey)), env: { GIT_CEILING_DIRECTORIES: folder } };
}

/** Those of the paths that a command could write to, with `guard` before it. */
export async function findWritable(guard: readonly string[], paths: readonly string[]): Promise<string[]> {
  // A sample, since the number of a command's arguments is limited.
  const sample = paths.filter((path) => (statOf(path)?.mode ?? 0) & 0o222).slice(0, 100);
  if (sample.length === 0) return [];
  const script = 'for path; do if [ -w "$path" ]; then echo "$path"; fi; done';
  return splitLines((await runProcess([...guard, "/bin/sh", "-c", script, "sh", ...sample])).stdout);
}

/** A job file that asks Slurm for what `jobText` does, and runs the arguments that it is given. */
export function jobWrapper(jobText: string): string {
  const lines = splitLines(jobText).slice(1);
  const end = lines.findIndex((line) => !/^\s*(#|$)/.test(line));
  return joinLines(["#!/bin/sh", ...lines.slice(0, end < 0 ? undefined : end), 'exec "$@"']);
}
