import { basename, dirname, join, relative } from "node:path";
import { UserError } from "../core/errors.ts";
import type { Measurement } from "../core/measurement.ts";
import { plural } from "../core/text.ts";
import { type Journal, journalPieces, type RunHeader } from "../results/journal.ts";
import { checkWritable, makeFolder, writeAtomic } from "../system/files.ts";
import { type Lock, tryLock } from "../system/lock.ts";
import { note } from "../system/terminal.ts";
import { forgetRescued, JournalWriter, recoverJournal } from "./journal_file.ts";

/** How many cases of earlier runs a new run replaces, and how many stay. */
export interface Fate {
  replaced: number;
  kept: number;
}

export interface Start {
  /** The journal as it was found. */
  earlier: Journal;
  resumed: boolean;
  /** The ids of the earlier cases that this run measures again. Empty when resuming. */
  replaced: ReadonlySet<string>;
  /** Where replaced results go. It does not exist until something is put there. */
  asideFolder: string;
}

/** The files that are made from a journal, such as the originals' CSV and `.dat`. */
export interface Companion {
  /** Called under the lock, before any job. Sets aside what will be replaced, and may correct the counts. */
  begin(start: Start): Fate | void;
  /**
   * Rewrites the files with this run's measurements since the last call. It is called at the start with those that a
   * resumed run has, soon after each result, and at the end. A later one for the same case, side and round wins.
   */
  update(added: readonly Measurement[]): void;
}

/** Where the results of some sides are stored. */
export interface Output {
  /** Begins the names `journal.jsonl`, `logs` and `replaced`: a folder with its slash, or a stem such as `results.`. */
  prefix: string;
  sides: readonly string[];
  companion?: Companion;
}

export function journalPath({ prefix }: Pick<Output, "prefix">): string {
  return `${prefix}journal.jsonl`;
}

/** An output that this process alone may write. */
export interface Claimed {
  output: Output;
  earlier: Journal;
  lock: Lock;
}

/** Locks an output and reads what it holds, changing nothing. */
export async function claim(output: Output): Promise<Claimed> {
  const path = journalPath(output);
  makeFolder(dirname(path));
  const lock = await tryLock(`${path}.lock`);
  if (!lock) {
    throw new UserError(
      `Another run is writing to ${output.prefix.slice(0, -1)}. Wait for it to end, or choose another output.`,
    );
  }
  try {
    checkWritable(path);
    return { output, earlier: recoverJournal(path), lock };
  } catch (error) {
    lock.release();
    throw error;
  }
}

function part(journal: Journal, keep: (measurement: Measurement) => boolean): Journal {
  const measurements = journal.measurements.filter(keep);
  const used = new Set(measurements.map(({ run }) => run));
  return { runs: journal.runs.filter(({ id }) => used.has(id)), measurements };
}

function setAside(replaced: Journal, path: string, folder: string): void {
  const measurements = replaced.measurements.map((measurement) =>
    measurement.log ? { ...measurement, log: relative(folder, join(dirname(path), measurement.log)) } : measurement
  );
  makeFolder(folder);
  writeAtomic(join(folder, basename(path)), journalPieces({ ...replaced, measurements }));
}

function describeFate({ replaced, kept }: Fate, folder: string): string {
  return [
    replaced > 0 && `the earlier results of ${plural(replaced, "case")} are replaced, and set aside in ${folder}`,
    kept > 0 &&
    `those of ${plural(kept, "other case")} stay`.replace("those", replaced > 0 ? "those" : "the earlier results"),
  ].filter(Boolean).join("; ");
}

/**
 * Readies a claimed output for a run. A new run first moves the earlier results of its `cases` aside, so that old and
 * new are never mixed, even if it is cut short.
 */
export function begin({ output, earlier }: Claimed, header: RunHeader, cases: ReadonlySet<string>): JournalWriter {
  const path = journalPath(output);
  const asideFolder = join(`${output.prefix}replaced`, header.id);
  const resumed = earlier.runs.at(-1)?.id === header.id;
  const known = new Set(earlier.measurements.map((measurement) => measurement.case));
  const replaced = new Set(resumed ? [] : [...known].filter((id) => cases.has(id)));
  const fate = output.companion?.begin({ earlier, resumed, replaced, asideFolder }) ??
    { replaced: replaced.size, kept: known.size - replaced.size };
  if (replaced.size > 0) setAside(part(earlier, (measurement) => replaced.has(measurement.case)), path, asideFolder);

  const kept = part(earlier, (measurement) => !replaced.has(measurement.case));
  const runs = [...kept.runs.filter(({ id }) => id !== header.id), { ...header, ended: false }];
  writeAtomic(path, journalPieces({ runs, measurements: kept.measurements }));
  forgetRescued(path, earlier);
  if (!resumed && fate.replaced + fate.kept > 0) {
    note(`${output.prefix.slice(0, -1)}: ${describeFate(fate, asideFolder)}.`);
  }
  return new JournalWriter(path, header.id);
}
