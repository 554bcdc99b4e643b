// A job may wait for hours, and the times of a later build must not pass for those of the submitted one.
import { dirname, join } from "node:path";
import { UserError } from "../../core/errors.ts";
import { CodeFinder } from "../../system/code_files.ts";
import { listFolder, statOf } from "../../system/files.ts";
import { fingerprintFile } from "../../system/fingerprint.ts";
import type { Fingerprints } from "../builds.ts";
import type { Plan } from "../plan.ts";
import type { Protocol } from "../protocol.ts";
import { type Assignment, type ShardFiles, shardFiles } from "./assignment.ts";

/** The files of the jobs that have a `prepare`, as they are before it has run. */
export function fingerprintUnprepared<Data>(plan: Plan<Data>, protocol: Protocol<Data>): Fingerprints {
  const finder = new CodeFinder();
  const seat = { device: undefined, scratch: "/nonexistent", tools: "/nonexistent" };
  const launches = plan.work.flatMap((work) =>
    work.jobs.map((job) => protocol.launch({ work, job, round: 0, repeat: 0 }, seat))
  );
  const paths = new Set(launches.flatMap((launch) => launch.prepare ? finder.filesOf(launch) : []));
  return Object.fromEntries([...paths].filter(statOf).map((path) => [path, fingerprintFile(path)]));
}

/** When a file, or the link that leads to it, was last written, moved or replaced. A time to come says nothing. */
function touchedAt(path: string): number {
  const infos = statOf(path) ? [statOf(path), Deno.lstatSync(path)] : [];
  const times = infos.flatMap((info) => [info?.mtime, info?.ctime]).map((time) => time?.getTime() ?? 0);
  return Math.max(0, ...times.filter((time) => time <= Date.now()));
}

function writtenAt(path: string): number {
  return statOf(path)?.mtime?.getTime() ?? Infinity;
}

/** Whether one of the run's workers was at work at that time. */
function wasWorkerBusy(time: number, folder: string): boolean {
  const stems = listFolder(folder).flatMap((name) => /^(.*)\.started$/.exec(name)?.[1] ?? []);
  const workers = stems.map((stem) => shardFiles(join(folder, stem)));
  return workers.some(({ started, exit }) => writtenAt(started) <= time && time <= writtenAt(exit));
}

/**
 * Throws if a file was rebuilt while the job waited. One that differs but is old is the node's own copy, as of the ROCm
 * that is installed on each node. One that changed while another worker ran is taken for the work of its `prepare`.
 */
export function checkBuilds(
  here: Fingerprints,
  { builds, unprepared = {} }: Assignment<unknown>,
  files: ShardFiles,
): void {
  const changed = [
    ...Object.keys(here).filter((path) => here[path] !== builds[path]),
    ...Object.keys(unprepared).filter((path) =>
      fingerprintFile(path) !== unprepared[path] && !wasWorkerBusy(touchedAt(path), dirname(files.assignment))
    ),
  ];
  const rebuilt = changed.find((path) => touchedAt(path) > writtenAt(files.assignment));
  if (rebuilt) throw new UserError(`${rebuilt} was changed after the job was submitted. Start the run afresh.`);
}
