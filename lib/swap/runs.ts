// A run folder: one build, frozen for its jobs, its check and its benchmark.
import { dirname, join } from "node:path";
import { isIntermediate, isRecipe, isSource } from "../build/file_kinds.ts";
import { shown } from "../build/paths.ts";
import { copyView } from "../build/project/copy_view.ts";
import { findGuard, writeGuard } from "../build/project/guard.ts";
import { statePath } from "../build/project/state_folder.ts";
import { type Exported, linkedData, type Survey } from "../build/project/survey.ts";
import { newId, readRecord, writeRecord } from "../build/records.ts";
import { listTree, walk } from "../build/tree.ts";
import { openView } from "../build/view/confine.ts";
import { madeIn } from "../build/view/made.ts";
import { distinct } from "../core/collections.ts";
import type { Command } from "../core/command_text.ts";
import type { Confine, Confined } from "../core/confinement.ts";
import { UserError } from "../core/errors.ts";
import { array, object, optional, RECORD, storedFormat, TEXT } from "../core/stored.ts";
import type { Combination } from "../core/sweep/parameters.ts";
import type { SlurmJob } from "../run/slurm/client/status.ts";
import { attempt } from "../system/file_errors.ts";
import { listFolder, makeFolder, statOf } from "../system/files.ts";
import { hashCode, hashFile, sha256 } from "../system/fingerprint.ts";
import { type Lock, tryLock } from "../system/lock.ts";
import { infoOf } from "../system/peek.ts";
import { fill, type Filling } from "./names.ts";
import { type Project, rivalFolders } from "./project.ts";

export type JobKind = "test" | "nsys" | "ncu";

export interface JobRecord {
  kind: JobKind;
  /** Stored before the job is submitted, so that it can be found even if we never learn its id. */
  name: string;
  job?: SlurmJob;
  /** How it ended, once we have seen that. */
  ended?: string;
}

export interface RunRecord {
  suffix: string;
  createdAt: string;
  /** From the run's tree. */
  artifact: string;
  /** The SHA-256 of the artifact. */
  hash: string;
  /** A hash of the sources and Makefiles. */
  sources: string;
  /** In a sweep: a hash of all that the build made and a benchmark could read. */
  outputs?: string;
  /** In a sweep: the values that it was built with. */
  values?: Combination;
  /** The folders of the tree that hold shared libraries of this build. */
  libraries: string[];
  jobs: JobRecord[];
  /** The journal of the benchmark that uses it, from the project's folder. */
  journal?: string;
}

const RUN = storedFormat<RunRecord>({
  name: "kernel_swap-run",
  version: 1,
  fields: {
    suffix: TEXT,
    createdAt: TEXT,
    artifact: TEXT,
    hash: TEXT,
    sources: TEXT,
    libraries: array(TEXT),
    jobs: array(object({ kind: TEXT, name: TEXT })),
    journal: optional(TEXT),
    outputs: optional(TEXT),
    values: optional(RECORD),
  },
  advice: "Delete its folder",
});

/** One build of one variant, frozen: no later edit or build reaches it. */
export interface VariantRun {
  id: string;
  /** Holds the tree, the record and the logs. */
  folder: string;
  tree: string;
  record: RunRecord;
  /** Present once this process holds the run. */
  confine?: Confine;
}

export function runFolder(root: string, id: string): string {
  return statePath(root, "runs", id);
}

export function runLockPath(folder: string): string {
  return join(folder, "lock");
}

/** Oldest first. */
export function listRunIds(root: string): string[] {
  const folder = statePath(root, "runs");
  if (!statOf(folder)) return [];
  return listFolder(folder).filter((id) => !id.startsWith(".") && statOf(join(folder, id))?.isDirectory);
}

/** Gives `undefined` for a run that is gone, or that was never finished. */
export function readRun(root: string, id: string): VariantRun | undefined {
  const folder = runFolder(root, id);
  const record = readRecord(join(folder, "run.json"), RUN);
  return record && { id, folder, tree: join(folder, "tree"), record };
}

export function saveRun({ folder, record }: VariantRun): void {
  writeRecord(join(folder, "run.json"), RUN, record);
}

// A lock whose file is collected as garbage would be released.
const held: Lock[] = [];

/** Keeps `--clean` away from a run until this process ends. */
export async function holdRun(folder: string): Promise<void> {
  const lock = await tryLock(runLockPath(folder));
  if (!lock) throw new UserError(`Another kernel_swap is using ${shown(folder)}. Wait for it to end.`);
  held.push(lock);
}

/** Makes a run ready for commands, which must see its tree wherever they look for the project. */
export async function withView(root: string, run: VariantRun): Promise<VariantRun> {
  const { tree, record } = run;
  // For a resumed run this span is empty. The process that built it has made that check.
  const built = [performance.timeOrigin, Date.parse(record.createdAt)] as const;
  const made = madeIn(tree, () => listTree(tree).map(({ path }) => path), built);
  return { ...run, confine: await openView({ ...copyView(root, tree), made }, "benchmark") };
}

export function sourcesKey(project: Project, name: string, survey: Survey): string {
  const rivalFolderOf = rivalFolders(project, name);
  const sources = [...survey].filter(([path]) => (isSource(path) || isRecipe(path)) && !rivalFolderOf(path));
  return sha256(JSON.stringify([project.steps, sources.map(([path, { key }]) => [path, key]).sort()]));
}

/** A hash of what a build made. It leaves the names out, since they may hold the parameters' values. */
function hashOutputs(tree: string, paths: readonly string[]): string {
  const files = paths.map((path) => join(tree, path)).filter((path) => statOf(path)?.isFile);
  return sha256(distinct(files.map(hashCode)).sort().join());
}

/** Makes a new run of a build. `exportTo` lays the built project out in a folder. */
export async function freeze(
  project: Project,
  filling: Filling,
  exportTo: (tree: string) => Exported,
): Promise<VariantRun> {
  const { suffix: name, values = {} } = filling;
  const id = newId(name);
  const folder = runFolder(project.root, id);
  const tree = join(folder, "tree");
  makeFolder(dirname(folder));
  attempt("create the folder", folder, () => Deno.mkdirSync(folder));
  await holdRun(folder);
  const { survey, written } = exportTo(tree);
  const artifact = fill(project.artifact, filling);
  const libraries = walk(tree, ({ isLink }) => isLink ? "skip" : "enter").map(({ path }) => path)
    .filter((path) => /\.so(\.\d+)*$/.test(path) && !survey.get(path)?.key.startsWith(hashFile(join(tree, path))));
  writeGuard(folder, linkedData(survey));
  const record: RunRecord = {
    suffix: name,
    createdAt: new Date().toISOString(),
    artifact,
    hash: hashFile(join(tree, artifact)),
    sources: sourcesKey(project, name, survey),
    libraries: distinct(libraries.map(dirname)),
    jobs: [],
  };
  if (written && Object.keys(values).length > 0) {
    record.values = values;
    record.outputs = hashOutputs(tree, [artifact, ...written.filter((path) => !isIntermediate(path))]);
  }
  const run = await withView(project.root, { id, folder, tree, record });
  saveRun(run);
  return run;
}

/** The words that go before a command of the run: they guard the user's data, and find the run's own libraries. */
function guardOf({ folder, tree, record }: VariantRun): string[] {
  const guard = findGuard(folder);
  if (record.libraries.length === 0) return guard;
  // A binary's own search path names the folder where it was built, which later builds change.
  const script = 'export LD_LIBRARY_PATH="$0${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"; exec "$@"';
  return [...guard, "/bin/sh", "-c", script, record.libraries.map((path) => join(tree, path)).join(":")];
}

/** A command as it must run in a run's tree. */
export function confineTo(run: VariantRun, command: Command, env: Confined["env"] = {}): Confined {
  const given = { commands: [command], env, cwd: run.tree };
  const confined: Confined = run.confine?.(given) ?? given;
  const guard = guardOf(run);
  const records = guard.filter((word) => word.startsWith("/") && infoOf(word)?.isFile);
  return { ...confined, launcher: [...guard, ...confined.launcher ?? []], records };
}
