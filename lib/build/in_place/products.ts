import { isCompiled, isLitter, isRecipe, isSource } from "../file_kinds.ts";
import { globMatcher, isWithin } from "../paths.ts";
import { BUILD_FOLDER, isBookkeeping, isConfigured, isEnvironment, isLarge } from "../project/survey.ts";
import { walk } from "../tree.ts";

/** How to tell a build's products from the user's own files. */
export interface Scope {
  /** The artifact first, then the files that make could write again. */
  made: readonly string[];
  /** Patterns of what to pass over. */
  skipped: readonly string[];
}

export interface Products {
  /** What builds have made. */
  files: string[];
  /** Those of them that a compiler made. */
  compiled: string[];
  /** All the project's folders. */
  folders: string[];
  /** Those that builds own. */
  outputs: string[];
}

export function findProducts(root: string, { made, skipped }: Scope): Products {
  const isSkipped = globMatcher(skipped, { anywhere: true });
  const isMade = new Set(made);
  const outputs = [BUILD_FOLDER];
  const files: string[] = [];
  const compiled: string[] = [];
  const folders: string[] = [];
  walk(root, ({ path, source, info, isLink, alias }) => {
    const leadsToMade = made.some((file) => isWithin(file, path)) || isWithin(BUILD_FOLDER, path);
    if (isBookkeeping(path) || (isSkipped(path) && !leadsToMade)) return "skip";
    if (info?.isDirectory) {
      if ((isLink && (alias !== undefined || !leadsToMade)) || isEnvironment(source)) return "skip";
      if (isConfigured(source)) outputs.push(path);
      folders.push(path);
      return "enter";
    }
    const isBinary = !isLink && isCompiled(path, source);
    const isOutput = outputs.some((folder) => isWithin(path, folder)) && !(info && isLarge(info));
    const isTarget = isMade.has(path) && !isSource(path) && !isRecipe(path);
    if (isBinary) compiled.push(path);
    if (isBinary || isOutput || isTarget || (path.endsWith(".d") && isLitter(path))) files.push(path);
    return "skip";
  });
  return { files, compiled, folders, outputs };
}
