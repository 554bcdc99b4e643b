import { dirname, join } from "node:path";
import { placeCopy, replaceWith } from "../build/tree.ts";
import { makeFolder, statOf } from "../system/files.ts";
import { withSuffix } from "./names.ts";
import { type Project, statePath } from "./project.ts";

/**
 * Puts a finished artifact where the user expects the variant's binary, in one step. The caller holds the project's
 * lock.
 */
export function publish(project: Project, name: string, artifact: string): void {
  const path = join(project.root, withSuffix(project.settings.binary, name));
  const folder = dirname(path);
  makeFolder(folder);
  // A kill should leave nothing in the user's folder, but a rename cannot cross file systems.
  const near = statOf(folder)?.dev === statOf(statePath(project))?.dev ? statePath(project) : folder;
  replaceWith(path, join(near, ".wavekit-binary.tmp"), (temporary) => placeCopy(artifact, temporary));
}
