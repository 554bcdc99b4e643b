// The one record of what a folder's build was made from, and the one decision on whether it still serves. The record
// exists only while the folder holds a whole build, so one that failed or was cut short is never used.
import { join, relative } from "node:path";
import { unlessRefused } from "../core/errors.ts";
import { array, object, optional, RECORD, storedFormat, TEXT, textThat } from "../core/stored.ts";
import { removeIfPresent, statOf, writeAtomic } from "../system/files.ts";
import { hashFile } from "../system/fingerprint.ts";
import { staysInside } from "./paths.ts";
import { findMissing, type Recipe } from "./recipe.ts";
import { readRecord } from "./records.ts";
import type { Afresh, CopiedFiles, Kept, Source, SourceIdentity, Update } from "./source.ts";

export const BUILD_RECORD = "build.json";

interface BuildRecord extends SourceIdentity {
  recipe: Recipe["identity"];
  /** The folder of the products, from that of the record. Absent if they are the same. */
  tree?: string;
  /** Their hashes, by their paths. */
  products: Record<string, string>;
  copied?: CopiedFiles;
}

const HEADER = { format: "wavekit-build", version: 1 };
const FORMAT = storedFormat<BuildRecord>({
  name: HEADER.format,
  version: HEADER.version,
  fields: {
    tree: optional(textThat((path) => staysInside(join(path)))),
    products: RECORD,
    copied: optional(object({ keys: RECORD, rewritten: array(TEXT) })),
  },
  advice: "Delete it",
});

const SOURCE_PARTS: readonly (readonly [keyof SourceIdentity, string])[] = [
  ["commit", "the commit"],
  ["edits", "the code in the working tree"],
  ["extras", "an untracked file"],
  ["files", "a file of the project"],
];

/** Whether a folder's build can be used as it is, can be built upon, or must start from nothing. */
export type Staleness = { kind: "reuse"; tree: string } | Update | Afresh;

/** The first thing that differs from what the record says. */
function findChange(record: BuildRecord, tree: string, { identity = {} }: Source, recipe: Recipe): string | undefined {
  const part = SOURCE_PARTS.find(([key]) => identity[key] !== undefined && identity[key] !== record[key]);
  if (part) return `${part[1]} changed`;
  if (JSON.stringify(record.recipe) !== JSON.stringify(recipe.identity)) {
    return "the build command, a compiler or one of its variables changed";
  }
  if (!statOf(tree)) return `${tree} is gone`;
  for (const [path, hash] of Object.entries(record.products)) {
    const product = join(tree, path);
    if (!statOf(product)?.isFile || hashFile(product) !== hash) return `${path} changed after its build`;
  }
  const missing = findMissing(tree, recipe.products);
  return missing && `the last build has no ${missing.paths[0]}`;
}

/** Says what the build in `folder` is worth for this source and recipe. It leaves that build as it is. */
export async function checkStaleness(folder: string, source: Source, recipe: Recipe): Promise<Staleness> {
  const path = join(folder, BUILD_RECORD);
  // A record that cannot be read costs only a build.
  const record = unlessRefused(() => readRecord(path, FORMAT));
  if (!record || !(source.identity || source.planUpdate)) return { kind: "afresh" };

  const tree = join(folder, record.tree ?? "");
  const reason = findChange(record, tree, source, recipe);
  if (reason !== undefined) return { kind: "afresh", reason };
  if (source.identity) return { kind: "reuse", tree };
  if (!source.planUpdate || !record.copied) return { kind: "afresh" };
  const builtMs = statOf(path)?.mtime?.getTime() ?? 0;
  return await source.planUpdate({ tree, copied: record.copied, builtMs }, recipe);
}

/** Records a build that has succeeded, if a later one could use it. */
export function recordBuild(folder: string, { identity }: Source, recipe: Recipe, { tree, copied }: Kept): void {
  if (!identity && !copied) return;
  const paths = recipe.products.flatMap(({ paths }) => paths).filter((path) => statOf(join(tree, path))?.isFile);
  const record: BuildRecord = {
    ...identity,
    recipe: recipe.identity,
    tree: relative(folder, tree) || undefined,
    products: Object.fromEntries(paths.map((path) => [path, hashFile(join(tree, path))])),
    copied,
  };
  // Indented, since messages send users to read it.
  writeAtomic(join(folder, BUILD_RECORD), JSON.stringify({ ...HEADER, ...record }, null, 2) + "\n");
}

export function forgetBuild(folder: string): void {
  removeIfPresent(join(folder, BUILD_RECORD));
}

/** Names a finished build by its source, recipe and products, so that `--resume` never pools the times of two. */
export function buildId(folder: string): string {
  return hashFile(join(folder, BUILD_RECORD)).slice(0, 16);
}
