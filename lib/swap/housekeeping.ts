import { join } from "node:path";
import { listBuilds, removeBuild } from "../build/cache.ts";
import { settleSwap, withProject } from "../build/in_place/source.ts";
import { shown } from "../build/paths.ts";
import { statePath } from "../build/project/state_folder.ts";
import { asUserError } from "../core/errors.ts";
import { nameOf } from "../core/sweep/parameters.ts";
import { formatTable } from "../core/table.ts";
import { plural } from "../core/text.ts";
import { recoverJournal } from "../run/journal_file.ts";
import { requireSlurm } from "../run/slurm/client/commands.ts";
import { queryJobs } from "../run/slurm/client/query.ts";
import { describeStatus, isLive, jobLabel, UNKNOWN } from "../run/slurm/client/status.ts";
import { findJobs } from "../run/slurm/client/submit.ts";
import { removeIfPresent, statOf } from "../system/files.ts";
import { tryLock } from "../system/lock.ts";
import { note, print, warn } from "../system/terminal.ts";
import { cacheOf, suffixOfBuild } from "./builds.ts";
import type { SwapFlags } from "./flags.ts";
import { type JobRecord, listRunIds, readRun, runFolder, runLockPath, type VariantRun } from "./runs.ts";

const DAY_MS = 86_400_000;

/** A job's state, and whether it may still use its folder. */
type JobState = { text: string; mayRun: boolean };

/** Asks Slurm, in one query, about the jobs that were not seen to end. */
async function statesOf(records: readonly JobRecord[]): Promise<(record: JobRecord) => JobState> {
  const open = records.filter(({ ended }) => !ended);
  const found = new Map<JobRecord, JobState>();
  try {
    if (open.length > 0) requireSlurm(["squeue"]);
    for (const record of open) record.job ??= (await findJobs(record))[0];
    const known = open.filter(({ job }) => job);
    const statuses = await queryJobs(known.flatMap(({ job }) => job ?? []));
    for (const record of open) {
      const status = statuses[known.indexOf(record)] ?? UNKNOWN;
      found.set(record, { text: describeStatus(status), mayRun: isLive(status) });
    }
  } catch (error) {
    warn(asUserError(error).message);
  }
  return (record) => found.get(record) ?? { text: record.ended ?? "not known", mayRun: !record.ended };
}

function tryReadRun(root: string, id: string): VariantRun | undefined {
  try {
    return readRun(root, id);
  } catch (error) {
    warn(asUserError(error).message);
    return undefined;
  }
}

function isResumable(root: string, { id, record: { journal } }: VariantRun): boolean {
  const last = journal === undefined ? undefined : recoverJournal(join(root, journal)).runs.at(-1);
  return last !== undefined && !last.ended && JSON.stringify(last.extra ?? "").includes(id);
}

interface Listed {
  folder: string;
  /** Absent if the run was cut short, or its record cannot be read. */
  run?: VariantRun;
  jobs: readonly (JobState & { record: JobRecord })[];
}

async function listRuns(root: string, suffixes: readonly string[]): Promise<Listed[]> {
  const all = listRunIds(root).map((id) => ({ folder: runFolder(root, id), run: tryReadRun(root, id) }))
    .filter(({ run }) => suffixes.length === 0 || (run && suffixes.includes(run.record.suffix)));
  const stateOf = await statesOf(all.flatMap(({ run }) => run?.record.jobs ?? []));
  return all.map((item) => ({
    ...item,
    jobs: (item.run?.record.jobs ?? []).map((record) => ({ record, ...stateOf(record) })),
  }));
}

function show(runs: readonly Listed[]): void {
  if (runs.length === 0) return note("There are no run folders.");
  const rows = runs.map(({ folder, run, jobs }) => {
    const uses = jobs.map(({ record: { kind, job }, text }) => `${kind} ${job ? jobLabel(job) : "-"} ${text}`);
    if (run?.record.journal) uses.push("benchmark");
    const built = `${run?.record.suffix ?? "-"} ${nameOf(run?.record.values ?? {})}`.trim();
    return [shown(folder), built, run ? uses.join(", ") : "incomplete"];
  });
  formatTable(["folder", "suffix", "jobs"].map((title) => ({ title })), rows).forEach((line) => print(line));
}

/** Deletes a run folder, and says whether it did. One that another process holds is left. */
async function removeRun(folder: string): Promise<boolean> {
  const lock = await tryLock(runLockPath(folder));
  if (!lock) return false;
  try {
    // Without its record, what is left of it is never used.
    removeIfPresent(join(folder, "run.json"));
  } finally {
    // NFS cannot remove a folder in which a file is open.
    lock.release();
  }
  removeIfPresent(folder, { recursive: true });
  return true;
}

function tellOfRemoval(folder: string, isRemoved: boolean): void {
  if (isRemoved) print(`Removed ${shown(folder)}`);
  else note(`Kept ${shown(folder)}: it is in use.`);
}

async function clean(root: string, runs: readonly Listed[], { suffixes, olderThan }: SwapFlags): Promise<void> {
  const isOld = (timeMs = 0): boolean => olderThan === 0 || Date.now() - timeMs >= olderThan * DAY_MS;
  let young = 0;
  for (const { folder, run, jobs } of runs) {
    const keep = (reason: string): void => note(`Kept ${shown(folder)}: ${reason}.`);
    if (!isOld(run ? Date.parse(run.record.createdAt) : statOf(folder)?.mtime?.getTime())) young++;
    else if (!run && statOf(join(folder, "run.json"))) keep("its record cannot be read");
    else if (!run && !/\/\d{8}-\d{6}-[^/]+$/.test(folder)) keep("it is no run folder");
    else if (jobs.some(({ mayRun }) => mayRun)) keep("a job may still be queued or running");
    else if (run && isResumable(root, run)) keep("its benchmark is not finished");
    else tellOfRemoval(folder, await removeRun(folder));
  }
  const cache = cacheOf(root);
  for (const name of listBuilds(cache)) {
    if (suffixes.length > 0 && !suffixes.includes(suffixOfBuild(name))) continue;
    const folder = join(cache.folder, name);
    if (!isOld(statOf(folder)?.mtime?.getTime())) young++;
    else tellOfRemoval(folder, await removeBuild(cache, name));
  }
  if (young > 0) {
    note(`Kept ${plural(young, "folder")} newer than ${plural(olderThan, "day")}. --older-than 0 takes all.`);
  }
}

/** Does `--list`, `--clean` or `--recover`, none of which needs the project's settings. */
export async function runHousekeeping(flags: SwapFlags): Promise<number> {
  const root = Deno.realPathSync(".");
  const recovered = await settleSwap(root);
  if (flags.recover && !recovered) note("There is nothing to recover.");
  if (!flags.list && !flags.clean) return 0;
  const runs = await listRuns(root, flags.suffixes);
  if (flags.list) show(runs);
  if (flags.clean && statOf(statePath(root))) await withProject(root, () => clean(root, runs, flags));
  return 0;
}
