// The one record of what a folder's build was made from, and the one decision on whether it still serves. The record
// exists only while the folder holds a whole build, so one that failed or was cut short is never used.
import { join, relative } from "node:path";
import { unlessRefused } from "../core/errors.ts";
import { array, object, optional, RECORD, storedFormat, TEXT, textThat } from "../core/stored.ts";
import { removeIfPresent, statOf, writeAtomic } from "../system/files.ts";
import { hashFile } from "../system/fingerprint.ts";
import { findAltered, type Manifest, takeManifest } from "./manifest.ts";
import { staysInside } from "./paths.ts";
import { findMissing, type Recipe } from "./recipe.ts";
import { readRecord, writeRecord } from "./records.ts";
import type { Afresh, CopiedFiles, Kept, Source, SourceIdentity, Update } from "./source.ts";
import { describeChange, hashBorrowed, type Surroundings } from "./surroundings.ts";

export const BUILD_RECORD = "build.json";
// Both lie beside the record, whose own text names a build in stored runs.
const SURROUNDINGS_FILE = "surroundings.json";
const MANIFEST_FILE = "manifest.json";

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

const SURROUNDINGS = storedFormat<Surroundings>({
  name: "wavekit-build-surroundings",
  version: 1,
  fields: { variables: RECORD, tools: RECORD, borrowed: optional(RECORD) },
  advice: "Delete it",
});
const MANIFEST = storedFormat<{ files: Manifest }>({
  name: "wavekit-build-manifest",
  version: 1,
  fields: { files: RECORD },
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

// A record that cannot be read costs only a build.
function readBuildRecord(folder: string): BuildRecord | undefined {
  return unlessRefused(() => readRecord(join(folder, BUILD_RECORD), FORMAT));
}

export function readManifest(folder: string): Manifest | undefined {
  return unlessRefused(() => readRecord(join(folder, MANIFEST_FILE), MANIFEST))?.files;
}

/** What the folder's build was made from, if it holds one. */
export function builtFrom(folder: string): SourceIdentity | undefined {
  return readBuildRecord(folder);
}

/** Says what differs between the source that was built and today's. */
export function describeNewSource(built: SourceIdentity, now: SourceIdentity = {}): string | undefined {
  const part = SOURCE_PARTS.find(([key]) => now[key] !== undefined && now[key] !== built[key]);
  return part && `${part[1]} changed`;
}

/** Commit 091b9df kept the compilers and variables among the recipe. */
function recipeText(identity: Recipe["identity"]): string {
  return JSON.stringify({ ...Object(identity), toolchain: undefined, environment: undefined });
}

/** The first thing that differs from what the record says. */
function findChange(record: BuildRecord, tree: string, { identity }: Source, recipe: Recipe): string | undefined {
  const newSource = describeNewSource(record, identity);
  if (newSource) return newSource;
  if (recipeText(record.recipe) !== recipeText(recipe.identity)) return "the build command or its options changed";
  if (!statOf(tree)) return `${tree} is gone`;
  for (const [path, hash] of Object.entries(record.products)) {
    const product = join(tree, path);
    if (!statOf(product)?.isFile || hashFile(product) !== hash) return `${path} changed after its build`;
  }
  const missing = findMissing(tree, recipe.products);
  return missing && `the last build has no ${missing.paths[0]}`;
}

/** What differs today from the surroundings in which a folder's build was made. */
export function findChangeAround(
  folder: string,
  borrows: readonly string[] = [],
  ifUnknown?: string,
): string | undefined {
  const surroundings = unlessRefused(() => readRecord(join(folder, SURROUNDINGS_FILE), SURROUNDINGS));
  return surroundings ? describeChange(surroundings, borrows) : ifUnknown;
}

function findTampering(folder: string, tree: string): string | undefined {
  const manifest = readManifest(folder);
  const altered = manifest && findAltered(tree, manifest);
  return altered && `${altered} changed after its build`;
}

/** What need not be as it was, since a half-done run goes on with the build that it began with. */
export interface Leniency {
  surroundings?: boolean;
  /** Only that run has used the tree, so any change to it is the run's own doing. */
  tree?: boolean;
}

/** Says what the build in `folder` is worth for this source and recipe. It leaves that build as it is. */
export async function checkStaleness(
  folder: string,
  source: Source,
  recipe: Recipe,
  lenient: Leniency = {},
): Promise<Staleness> {
  const path = join(folder, BUILD_RECORD);
  const record = readBuildRecord(folder);
  if (!record || !(source.identity || source.planUpdate)) return { kind: "afresh" };

  const tree = join(folder, record.tree ?? "");
  const reason = findChange(record, tree, source, recipe) ??
    (lenient.surroundings
      ? undefined
      : findChangeAround(folder, source.borrows, "it does not record its variables and compilers")) ??
    (lenient.tree ? undefined : findTampering(folder, join(folder, source.whole ?? record.tree ?? "")));
  if (reason !== undefined) return { kind: "afresh", reason };
  if (source.identity) return { kind: "reuse", tree };
  if (!source.planUpdate || !record.copied) return { kind: "afresh" };
  const builtMs = statOf(path)?.mtime?.getTime() ?? 0;
  return await source.planUpdate({ tree, copied: record.copied, builtMs }, recipe);
}

/** Records a build that has succeeded, if a later one could use it. */
export function recordBuild(
  folder: string,
  { identity, whole, borrows = [] }: Source,
  recipe: Recipe,
  { tree, copied, borrowed = [], surroundings }: Kept & { surroundings?: Surroundings },
): void {
  if (!surroundings || (!identity && !copied)) return;
  writeRecord(join(folder, SURROUNDINGS_FILE), SURROUNDINGS, {
    ...surroundings,
    borrowed: hashBorrowed([...borrowed, ...borrows]),
  });
  const files = takeManifest(whole === undefined ? tree : join(folder, whole), recipe.parts);
  writeRecord(join(folder, MANIFEST_FILE), MANIFEST, { files });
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
  for (const name of [BUILD_RECORD, SURROUNDINGS_FILE, MANIFEST_FILE]) removeIfPresent(join(folder, name));
}

/** The files that change whenever a folder's build is replaced by one that may differ. */
export function recordFiles(folder: string): string[] {
  return [BUILD_RECORD, SURROUNDINGS_FILE].map((name) => join(folder, name));
}

/** Names a finished build by its source, recipe and products, so that `--resume` never pools the times of two. */
export function buildId(folder: string): string {
  return hashFile(join(folder, BUILD_RECORD)).slice(0, 16);
}
