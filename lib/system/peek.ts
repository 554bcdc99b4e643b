// Looks at files that are other programs' business. What is absent, or may not be read, is theirs to complain of.
import { UserError } from "../core/errors.ts";
import { attempt } from "./file_errors.ts";
import { listFolder, readBytes, statOf } from "./files.ts";

const MOST_TEXT_BYTES = 4 * 2 ** 20;

export function ifAllowed<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch (error) {
    if (error instanceof UserError || /Requires .* access/.test(String(error))) return undefined;
    throw error;
  }
}

export function infoOf(path: string): Deno.FileInfo | undefined {
  return ifAllowed(() => statOf(path));
}

export function namesIn(folder: string): string[] {
  return ifAllowed(() => listFolder(folder)) ?? [];
}

/** The text of a script or the like. Empty for what is large or binary. */
export function textOf(path: string): string {
  const bytes = infoOf(path)?.isFile ? ifAllowed(() => readBytes(path, MOST_TEXT_BYTES)) : undefined;
  return !bytes || bytes.includes(0) ? "" : new TextDecoder().decode(bytes);
}

export function realPathOf(path: string): string | undefined {
  try {
    return Deno.realPathSync(path);
  } catch {
    // It is absent, out of reach, or a link that leads in a circle.
    return undefined;
  }
}

export function entriesIn(folder: string): Deno.DirEntry[] {
  return ifAllowed(() => attempt("list", folder, () => [...Deno.readDirSync(folder)])) ?? [];
}
