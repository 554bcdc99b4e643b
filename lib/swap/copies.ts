import { join } from "node:path";
import { type CopyRules, fileEntry, isBelowLink, type Survey } from "../build/survey.ts";
import { UserError } from "../core/errors.ts";
import { statOf } from "../system/files.ts";
import { suffixIn, withSuffix } from "./names.ts";
import type { Project, Variant } from "./project.ts";

export function isVariantBinary(path: string, { settings: { artifact, binary } }: Project): boolean {
  return path === artifact || [artifact, binary].some((template) => suffixIn(path, template) !== undefined);
}

/** What a variant's private copy takes from the project. */
export function copyRulesOf(project: Project): CopyRules {
  const { exclude, copy, link, kernels, artifact } = project.settings;
  const isLeftOver = (path: string): boolean => isVariantBinary(path, project);
  return { root: project.root, exclude, copy, link, swapped: kernels, artifact, isLeftOver };
}

/** The project as it would be with a variant's files among the kernels. */
export function overlay(survey: Survey, { root, settings }: Project, { folder = "", files }: Variant): Survey {
  const swapped = new Map(survey);
  for (const file of files) {
    const source = join(root, folder, file);
    const path = join(settings.kernels, file);
    if (isBelowLink(survey, path)) {
      throw new UserError(`Cannot swap in ${path}: a folder above it is linked, not copied. Check --link.`);
    }
    swapped.set(path, fileEntry(source, statOf(source)?.mode ?? null));
  }
  return swapped;
}

/** If a path lies in the folder of a variant other than `name`, gives that folder. */
export function rivalFolderOf(path: string, { settings }: Project, name: string): string | undefined {
  const { variants, kernels } = settings;
  const folder = path.split("/").slice(0, variants.split("/").length).join("/");
  const isVariant = folder !== path && folder !== kernels && suffixIn(folder, variants) !== undefined;
  return isVariant && folder !== withSuffix(variants, name) ? folder : undefined;
}
