import { createHash } from "node:crypto";
import { basename } from "node:path";
import { readChunks, statOf } from "./files.ts";
import { findProgram } from "./programs.ts";

/** The SHA-256 of a file's content, in hexadecimal. */
export function hashFile(path: string): string {
  const hash = createHash("sha256");
  for (const chunk of readChunks(path)) hash.update(chunk);
  return hash.digest("hex");
}

export function sha256(text: string): string {
  return createHash("sha256").update(text).digest("hex");
}

/**
 * The size and time of each library that a program links to; ROCm's are too large to hash. The system's own are left out,
 * since they differ between the nodes of a cluster.
 */
function linkedLibraries(program: string): string[] {
  const ldd = findProgram("ldd");
  if (!ldd) return [];
  const listing = new TextDecoder().decode(new Deno.Command(ldd, { args: [program] }).outputSync().stdout);
  return [...listing.matchAll(/=> (\/.+) \(0x/g)].map((match) => match[1]!)
    .filter((path) => !/^(\/usr)?\/lib(32|64)?\//.test(path))
    .map((path) => `${basename(path)} ${statOf(path)?.size} ${statOf(path)?.mtime?.getTime()}`);
}

/** Names the build of a command's program, so that `--resume` never pools the times of two builds. */
export function fingerprint(argv: readonly string[]): string {
  const isScript = argv[1] === "run" && basename(argv[0]!) === "deno";
  const file = isScript ? argv.slice(2).find((word) => !word.startsWith("-")) : argv[0];
  if (file === undefined || !statOf(file)?.isFile) return "unknown";
  return sha256([hashFile(file), ...isScript ? [] : linkedLibraries(file)].join("\n")).slice(0, 16);
}
