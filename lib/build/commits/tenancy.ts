// Which run has a commit's tree. A benchmark may write to its tree, and another run may need it built anew, so a tree
// has one run at a time. A run that finds it taken gets the next folder of the same name.
import { join, resolve } from "node:path";
import { unlessRefused, UserError } from "../../core/errors.ts";
import { storedFormat, TEXT } from "../../core/stored.ts";
import { makeFolder, statOf } from "../../system/files.ts";
import { type Lock, tryLock } from "../../system/lock.ts";
import { infoOf, namesIn } from "../../system/peek.ts";
import type { Cache } from "../cache.ts";
import { readRecord, writeRecord } from "../records.ts";

/** A run that uses builds. */
export interface Tenant {
  /** Its output folder. */
  out: string;
  /** The paths that it fingerprinted, if it is half done. They name the builds that it must go on with. */
  began: readonly string[];
  /** The paths that its earlier timings fingerprinted. Those builds are not replaced, even once they are stale. */
  keeps?: readonly string[];
  /** It only cancels jobs, perhaps while another process waits for them. */
  isVisiting: boolean;
}

/** Also marks a folder as ours, before anything else is put there. */
export const MARK = ".wavekit-build";

const LEASE = storedFormat<{ out: string }>({
  name: "wavekit-build-lease",
  version: 1,
  fields: { out: TEXT },
  advice: "Delete it",
});

// A lock whose file is collected as garbage would be released.
const held = new Map<string, Lock>();

/** The output of the run that had the folder last. */
function lastTenant(folder: string): string | undefined {
  return unlessRefused(() => readRecord(join(folder, MARK), LEASE))?.out;
}

export function writeLease(folder: string, { out }: Tenant): void {
  makeFolder(folder);
  writeRecord(join(folder, MARK), LEASE, { out: resolve(out) });
}

/** Whether no other run has had the folder since this one did. */
export function isLastTenant(folder: string, { out }: Tenant): boolean {
  return (lastTenant(folder) ?? resolve(out)) === resolve(out);
}

/** Whether Slurm jobs may use the tree, though no process holds its lock. A search has an output for each timing. */
export function hasJobs(folder: string): boolean {
  const out = lastTenant(folder);
  return out !== undefined && ["", ...namesIn(out)].some((name) => infoOf(join(out, name, "slurm", "link.json")));
}

/** Takes a build's folder until this process ends, unless another run has it. */
async function tryToTake(cache: Cache, name: string, tenant: Tenant): Promise<boolean> {
  const folder = join(cache.folder, name);
  if (held.has(folder) || tenant.isVisiting) return true;
  if (hasJobs(folder) && !isLastTenant(folder, tenant)) return false;
  const lock = await tryLock(cache.lockOf(name));
  if (lock) held.set(folder, lock);
  return lock !== undefined;
}

/** Takes the folder that a half-done run began with. */
export async function takeBack(cache: Cache, name: string, tenant: Tenant): Promise<string> {
  const folder = join(cache.folder, name);
  if (await tryToTake(cache, name, tenant)) return folder;
  throw new UserError(`Another run is using ${folder}, which this one began with. Wait for it to end.`);
}

/** Takes the first free one of the folders that `nameOf` numbers. */
export async function takeFree(
  cache: Cache,
  tenant: Tenant,
  { nameOf, isBarred }: { nameOf(slot: number): string; isBarred(name: string): boolean },
): Promise<string> {
  for (let slot = 0;; slot++) {
    const name = nameOf(slot);
    const folder = join(cache.folder, name);
    const isStranger = statOf(folder) && !cache.isBuild(name);
    if (!isStranger && !isBarred(name) && await tryToTake(cache, name, tenant)) return folder;
  }
}
