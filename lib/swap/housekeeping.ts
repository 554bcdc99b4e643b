import { join } from "node:path";
import { forgetBuild } from "../build/cache.ts";
import { UserError } from "../core/errors.ts";
import { nameOf } from "../core/sweep/parameters.ts";
import { formatTable } from "../core/table.ts";
import { plural } from "../core/text.ts";
import { recoverJournal } from "../run/journal_file.ts";
import { requireSlurm } from "../run/slurm/client/commands.ts";
import { queryJobs } from "../run/slurm/client/query.ts";
import { describeStatus, isLive, jobLabel, UNKNOWN } from "../run/slurm/client/status.ts";
import { findJobs } from "../run/slurm/client/submit.ts";
import { listFolder, removeIfPresent, statOf } from "../system/files.ts";
import { tryLock } from "../system/lock.ts";
import { note, print, warn } from "../system/terminal.ts";
import { SWEEP_MARK } from "./building.ts";
import { buildLockPath } from "./locks.ts";
import { type Root, shown, statePath } from "./project.ts";
import { settleSwap, withProject } from "./recovery.ts";
import { type JobRecord, listRunIds, readRun, runFolder, runLockPath, type VariantRun } from "./runs.ts";

const DAY_MS = 86_400_000;

export interface Chores {
  list: boolean;
  clean: boolean;
  recover: boolean;
  /** Narrows the list and the cleaning. Empty means all. */
  suffixes: readonly string[];
  /** In days. */
  olderThan: number;
}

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
    if (!(error instanceof UserError)) throw error;
    warn(error.message);
  }
  return (record) => found.get(record) ?? { text: record.ended ?? "not known", mayRun: !record.ended };
}

function tryReadRun(project: Root, id: string): VariantRun | undefined {
  try {
    return readRun(project, id);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    warn(error.message);
    return undefined;
  }
}

function isResumable({ root }: Root, { id, record: { journal } }: VariantRun): boolean {
  const last = journal === undefined ? undefined : recoverJournal(join(root, journal)).runs.at(-1);
  return last !== undefined && !last.ended && JSON.stringify(last.extra ?? "").includes(id);
}

interface Listed {
  folder: string;
  /** Absent if the run was cut short, or its record cannot be read. */
  run?: VariantRun;
  jobs: readonly (JobState & { record: JobRecord })[];
}

async function listRuns(project: Root, suffixes: readonly string[]): Promise<Listed[]> {
  const all = listRunIds(project).map((id) => ({ folder: runFolder(project, id), run: tryReadRun(project, id) }))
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

/**
 * Deletes a folder unless another process holds `lockPath`. `first` goes first, so that half a folder is never used.
 */
async function removeIfIdle(folder: string, lockPath: string, first: string): Promise<boolean> {
  const lock = await tryLock(lockPath);
  if (!lock) return false;
  try {
    removeIfPresent(join(folder, first));
    forgetBuild(folder);
    for (const name of listFolder(folder).map((name) => join(folder, name))) {
      if (name !== lockPath) removeIfPresent(name, { recursive: true });
    }
  } finally {
    // NFS cannot remove a folder in which a file is open.
    lock.release();
  }
  removeIfPresent(folder, { recursive: true });
  print(`Removed ${shown(folder)}`);
  return true;
}

async function clean(project: Root, runs: readonly Listed[], { suffixes, olderThan }: Chores): Promise<void> {
  const isOld = (timeMs = 0): boolean => olderThan === 0 || Date.now() - timeMs >= olderThan * DAY_MS;
  let young = 0;
  for (const { folder, run, jobs } of runs) {
    const keep = (reason: string): void => note(`Kept ${shown(folder)}: ${reason}.`);
    if (!isOld(run ? Date.parse(run.record.createdAt) : statOf(folder)?.mtime?.getTime())) young++;
    else if (!run && statOf(join(folder, "run.json"))) keep("its record cannot be read");
    else if (jobs.some(({ mayRun }) => mayRun)) keep("a job may still be queued or running");
    else if (run && isResumable(project, run)) keep("its benchmark is not finished");
    else if (!await removeIfIdle(folder, runLockPath(folder), "run.json")) keep("it is in use");
  }
  const builds = statePath(project, "builds");
  for (const name of statOf(builds) ? listFolder(builds) : []) {
    const [suffix = name] = name.split(SWEEP_MARK);
    if (name.startsWith(".") || (suffixes.length > 0 && !suffixes.includes(suffix))) continue;
    const folder = join(builds, name);
    if (!isOld(statOf(folder)?.mtime?.getTime())) young++;
    else if (!await removeIfIdle(folder, buildLockPath(project, suffix), "state.json")) {
      note(`Kept ${shown(folder)}: it is in use.`);
    }
  }
  if (young > 0) {
    note(`Kept ${plural(young, "folder")} newer than ${plural(olderThan, "day")}. --older-than 0 takes all.`);
  }
}

/** Does `--list`, `--clean` or `--recover`, none of which needs the project's settings. */
export async function keepHouse(chores: Chores): Promise<number> {
  const project = { root: Deno.realPathSync(".") };
  const recovered = await settleSwap(project);
  if (chores.recover && !recovered) note("There is nothing to recover.");
  if (!chores.list && !chores.clean) return 0;
  const runs = await listRuns(project, chores.suffixes);
  if (chores.list) show(runs);
  if (chores.clean && statOf(statePath(project))) await withProject(project, () => clean(project, runs, chores));
  return 0;
}
