import { UserError } from "../core/errors.ts";
import { CodeFinder } from "../system/code_files.ts";
import { statOf } from "../system/files.ts";
import { fingerprintFile } from "../system/fingerprint.ts";
import { casesOf, isUnlisted, type Job, type Plan } from "./plan.ts";
import type { Protocol } from "./protocol.ts";

/** A fingerprint for each path. */
export type Fingerprints = Readonly<Record<string, string>>;

/** Stops a run whose program is no longer the one that it began with. */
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
  readonly #ofJob = new Map<Job<unknown>, readonly Watched[]>();

  static of<Data>(plan: Plan<Data>, protocol: Protocol<Data>): Builds {
    const builds = new Builds();
    const finder = new CodeFinder();
    // Most jobs of a large plan use the same files, and share one list.
    const lists = new Map<string, readonly Watched[]>();
    const seat = { device: plan.devices[0], scratch: "/nonexistent" };
    for (const work of plan.work) {
      const cases = isUnlisted(work) ? undefined : casesOf(work).map(({ id }) => id);
      for (const job of work.jobs) {
        const paths = finder.filesOf(protocol.launch({ work, job, round: 0, repeat: 0, cases }, seat));
        const key = paths.join("\0");
        const list = lists.get(key) ?? [...new Set(paths)].map((path) => builds.#watch(path));
        lists.set(key, list);
        builds.#ofJob.set(job, list);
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

  /** Throws if one of a job's files is no longer the build that the run began with. */
  check(job: Job<unknown>): void {
    for (const file of this.#ofJob.get(job) ?? []) {
      const stamp = stampOf(file.path);
      if (stamp === file.stamp) continue;
      if (fingerprintFile(file.path) !== file.fingerprint) {
        throw new RebuiltError(
          `${file.path} was changed during the run, and the times of two builds must not be pooled. ` +
            "Put the earlier build back to go on with --resume, or start afresh.",
        );
      }
      file.stamp = stamp;
    }
  }
}
