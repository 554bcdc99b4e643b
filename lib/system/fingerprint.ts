import { createHash } from "node:crypto";
import { basename } from "node:path";
import { UserError } from "../core/errors.ts";
import { linkedLibraries } from "./code_files.ts";
import { readChunks, statOf } from "./files.ts";

/** The SHA-256 of a file's content, in hexadecimal. */
export function hashFile(path: string): string {
  const hash = createHash("sha256");
  for (const chunk of readChunks(path)) hash.update(chunk);
  return hash.digest("hex");
}

export function sha256(text: string): string {
  return createHash("sha256").update(text).digest("hex");
}

/** Larger files, such as ROCm's libraries, are known by their size and time, since hashing them would take seconds. */
const MOST_HASHED_BYTES = 64 * 2 ** 20;

/** Tells one build of a file from another. */
export function fingerprintFile(path: string): string {
  const info = statOf(path);
  if (!info) return "absent";
  const stamp = `${info.size} ${info.mtime?.getTime()}`;
  try {
    return info.size <= MOST_HASHED_BYTES ? hashFile(path).slice(0, 16) : stamp;
  } catch (error) {
    // A program may be runnable without being readable.
    if (error instanceof UserError) return stamp;
    throw error;
  }
}

/** Names the build of a command's program, as `build.json` and version 1 of the journal store it. */
export function fingerprint(argv: readonly string[]): string {
  const isScript = argv[1] === "run" && basename(argv[0] ?? "") === "deno";
  const file = isScript ? argv.slice(2).find((word) => !word.startsWith("-")) : argv[0];
  if (file === undefined || !statOf(file)?.isFile) return "unknown";
  const libraries = isScript ? [] : linkedLibraries(file);
  const stamps = libraries.map((path) => `${basename(path)} ${statOf(path)?.size} ${statOf(path)?.mtime?.getTime()}`);
  return sha256([hashFile(file), ...stamps].join("\n")).slice(0, 16);
}
