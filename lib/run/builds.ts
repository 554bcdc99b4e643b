import { UserError } from "../core/errors.ts";
import type { ProcessRecord } from "../core/process_record.ts";
import { CodeFinder } from "../system/code_files.ts";
import { statOf } from "../system/files.ts";
import { fingerprintFile } from "../system/fingerprint.ts";
import { casesOf, isUnlisted, type Job, type Plan } from "./plan.ts";
import type { Launch, Protocol } from "./protocol.ts";

/** A fingerprint for each path. */
export type Fingerprints = Readonly<Record<string, string>>;

/** Stops a run whose program or environment is no longer the one that it began with. */
export class RebuiltError extends UserError {}

interface Watched {
  path: string;
  fingerprint: string;
  /** Changes with any write, and costs far less to take than the fingerprint. */
  stamp: string;
}

function stampOf(path: string): string {
  const info = statOf(path);
  return `${info?.ino} ${info?.size} ${info?.mtime?.getTime()}`;
}

/** The programs, scripts and libraries that a plan's jobs use, so that the times of two builds are never pooled. */
export class Builds {
  readonly #files = new Map<string, Watched>();
  /** The files of the first job, and of each job that has others. */
  #usual: readonly Watched[] | undefined;
  readonly #ofJob = new Map<Job<unknown>, readonly Watched[]>();
  readonly #prepared = new Map<Job<unknown>, Fingerprints>();

  static of<Data>(plan: Plan<Data>, protocol: Protocol<Data>): Builds {
    const builds = new Builds();
    const finder = new CodeFinder();
    // Most jobs of a large plan use the same files, and share one list.
    const lists = new Map<string, readonly Watched[]>();
    const seat = { device: plan.devices[0], scratch: "/nonexistent", tools: "/nonexistent" };
    for (const work of plan.work) {
      const cases = isUnlisted(work) ? undefined : casesOf(work).map(({ id }) => id);
      for (const job of work.jobs) {
        const launch = protocol.launch({ work, job, round: 0, repeat: 0, cases }, seat);
        // Its code may not be built yet: see `watchPrepared`.
        if (launch.prepare) continue;
        const paths = finder.filesOf(launch);
        const key = paths.join("\0");
        const list = lists.get(key) ?? [...new Set(paths)].map((path) => builds.#watch(path));
        lists.set(key, list);
        builds.#usual ??= list;
        if (list !== builds.#usual) builds.#ofJob.set(job, list);
      }
    }
    return builds;
  }

  #watch(path: string): Watched {
    const file = this.#files.get(path) ?? { path, stamp: stampOf(path), fingerprint: fingerprintFile(path) };
    this.#files.set(path, file);
    return file;
  }

  get fingerprints(): Fingerprints {
    return Object.fromEntries([...this.#files].map(([path, { fingerprint }]) => [path, fingerprint]));
  }

  /**
   * Call it after a job's `prepare`, which may build the program, even in one place for all sides. The job is held to
   * what that left the first time, which `earlier` tells if the run was resumed.
   */
  watchPrepared(job: Job<unknown>, launch: Launch, earlier: readonly ProcessRecord[]): void {
    if (this.#prepared.has(job)) return;
    const stored = earlier.find(({ sides, builds }) => builds && sides[0] === job.sides[0])?.builds;
    const fingerprints = stored ??
      Object.fromEntries(new CodeFinder().filesOf(launch).map((path) => [path, fingerprintFile(path)]));
    this.#prepared.set(job, fingerprints);
    this.#ofJob.set(job, Object.entries(fingerprints).map(([path, fingerprint]) => ({ path, fingerprint, stamp: "" })));
  }

  /** To be stored with each process of a job that has a `prepare`. */
  preparedFor(job: Job<unknown>): Fingerprints | undefined {
    return this.#prepared.get(job);
  }

  /** Throws if one of a job's files is no longer the build that the run began with. */
  check(job: Job<unknown>): void {
    for (const file of this.#ofJob.get(job) ?? this.#usual ?? []) {
      const stamp = stampOf(file.path);
      if (stamp === file.stamp) continue;
      if (fingerprintFile(file.path) !== file.fingerprint) {
        const hint = this.#prepared.has(job)
          ? " If --prepare builds it anew each time, build it beforehand."
          : " If the benchmark writes it, have it write elsewhere.";
        throw new RebuiltError(
          `${file.path} was changed during the run, and the times of two builds must not be pooled. ` +
            `Put the earlier build back to go on with --resume, or start afresh.${hint}`,
        );
      }
      file.stamp = stamp;
    }
  }
}
