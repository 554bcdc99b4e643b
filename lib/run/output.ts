import { basename, dirname, join, relative } from "node:path";
import { asUserError, UserError } from "../core/errors.ts";
import type { Notifier } from "../core/notifier.ts";
import { sum } from "../core/numbers.ts";
import type { ProcessRecord } from "../core/process_record.ts";
import { plural } from "../core/text.ts";
import { journalPieces, type ProcessJournal } from "../results/journal/journal.ts";
import type { RunHeader } from "../results/journal/lines.ts";
import { checkWritable, makeFolder, statOf, writeAtomic } from "../system/files.ts";
import { type Lock, tryLock } from "../system/lock.ts";
import { concealer } from "../system/secrets.ts";
import { readText } from "../system/text_files.ts";
import { forgetRescued, JournalWriter, recoverJournal } from "./journal_file.ts";

/** How many cases of earlier runs a new run replaces, and how many stay. */
export interface EarlierCases {
  replaced: number;
  kept: number;
}

export interface Start {
  /** The journal as it was found. */
  earlier: ProcessJournal;
  resumed: boolean;
  /** The ids of the earlier cases that this run measures again. Empty when resuming. */
  replaced: ReadonlySet<string>;
  /** Where replaced results go. It does not exist until something is put there. */
  asideFolder: string;
}

/** The files that are made from a journal, such as the CSV of an original script. */
export interface DerivedFiles {
  /** Called under the lock, before any job. Sets aside what will be replaced, and may correct the counts. */
  begin(start: Start): EarlierCases | void;
  /**
   * Rewrites the files from all this run's processes, of which `added` have come since the last call. It is called at
   * the start, soon after each process, and at the end.
   */
  update(processes: readonly ProcessRecord[], added: readonly ProcessRecord[]): void;
}

/** Where the results of some sides are stored. */
export interface Output {
  /** Begins the names `journal.jsonl`, `logs` and `replaced`: a folder with its slash, or a stem such as `results.`. */
  prefix: string;
  sides: readonly string[];
  derived?: DerivedFiles;
  /** A new run sets aside all earlier results, and not only those of its own cases. */
  holdsOneRun?: boolean;
}

export function journalPath({ prefix }: Pick<Output, "prefix">): string {
  return `${prefix}journal.jsonl`;
}

export function logFolder({ prefix }: Output, run: string): string {
  return join(`${prefix}logs`, run);
}

type LogPlace = Pick<Claimed, "output" | "notifier">;

/** Writes a log, and gives its path from the journal's folder. A log is not worth a run, so a failure only warns. */
export function saveLog(
  { output, notifier }: LogPlace,
  path: string,
  content: () => string,
): string | undefined {
  try {
    makeFolder(dirname(path));
    writeAtomic(path, concealer().log(content()), { durable: false });
    return relative(dirname(journalPath(output)), path);
  } catch (error) {
    notifier.warn(asUserError(error).message);
    return undefined;
  }
}

/** Copies a log from another machine to where a local run would keep it, and gives its path as {@link saveLog} does. */
export function bringLog(source: string, place: LogPlace, run: string): string | undefined {
  if (!statOf(source)) return undefined;
  return saveLog(place, join(logFolder(place.output, run), basename(source)), () => readText(source));
}

/** An output that this process alone may write. */
export interface Claimed {
  output: Output;
  earlier: ProcessJournal;
  lock: Lock;
  /** Told of what becomes of its files. */
  notifier: Notifier;
}

/** Locks an output and reads what it holds, changing nothing. */
export async function claim(output: Output, notifier: Notifier): Promise<Claimed> {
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
    return { output, earlier: recoverJournal(path), lock, notifier };
  } catch (error) {
    lock.release();
    throw error;
  }
}

/** The part of a journal with the results that `keep` chooses. */
function part(journal: ProcessJournal, keep: (id: string) => boolean): ProcessJournal {
  const processes = journal.processes.flatMap((record) => {
    if (record.unlisted) return keep(record.work) ? record : [];
    const results = record.results.filter((result) => keep(result.case));
    if (results.length === 0) return [];
    return results.length === record.results.length ? record : { ...record, results };
  });
  const used = new Set(processes.map(({ run }) => run));
  return { runs: journal.runs.filter(({ id }) => used.has(id)), processes };
}

function setAside(replaced: ProcessJournal, path: string, folder: string): void {
  const processes = replaced.processes.map((record) =>
    record.log ? { ...record, log: relative(folder, join(dirname(path), record.log)) } : record
  );
  makeFolder(folder);
  writeAtomic(join(folder, basename(path)), journalPieces({ ...replaced, processes }));
}

function describeEarlier({ replaced, kept }: EarlierCases, folder: string): string {
  const moved = `the earlier results of ${plural(replaced, "case")} are replaced, and set aside in ${folder}`;
  const others = plural(kept, "other case");
  if (replaced === 0) return `the earlier results of ${others} stay`;
  return kept === 0 ? moved : `${moved}; those of ${others} stay`;
}

/** The ids of a journal's cases, by the id under which a plan would list each. */
function casesByPlannedId({ processes }: ProcessJournal): Map<string, Set<string>> {
  const found = new Map<string, Set<string>>();
  for (const { unlisted, work, results } of processes) {
    for (const { case: id } of results) {
      const planned = unlisted ? work : id;
      found.set(planned, (found.get(planned) ?? new Set<string>()).add(id));
    }
  }
  return found;
}

/** An output that is ready for a run. */
export interface Begun {
  header: RunHeader;
  writer: JournalWriter;
  /** The run's processes so far. */
  resumed: ProcessRecord[];
}

/**
 * Readies a claimed output for a run. A new run first moves the earlier results of its `cases` aside, so that old and
 * new are never mixed, even if it is cut short.
 */
export function begin({ output, earlier, notifier }: Claimed, header: RunHeader, cases: ReadonlySet<string>): Begun {
  const path = journalPath(output);
  const asideFolder = join(`${output.prefix}replaced`, header.id);
  const resumed = earlier.runs.at(-1)?.id === header.id;
  const known = resumed ? new Map<string, Set<string>>() : casesByPlannedId(earlier);
  const replaced = new Set([...known.keys()].filter((id) => output.holdsOneRun || cases.has(id)));
  const count = (isReplaced: boolean): number =>
    sum([...known].map(([id, { size }]) => replaced.has(id) === isReplaced ? size : 0));
  const counts = output.derived?.begin({ earlier, resumed, replaced, asideFolder }) ??
    { replaced: count(true), kept: count(false) };
  if (replaced.size > 0) setAside(part(earlier, (id) => replaced.has(id)), path, asideFolder);

  const kept = resumed ? earlier : part(earlier, (id) => !replaced.has(id));
  const runs = [...kept.runs.filter(({ id }) => id !== header.id), { ...header, ended: false }];
  writeAtomic(path, journalPieces({ runs, processes: kept.processes }));
  forgetRescued(path, earlier);
  if (!resumed && counts.replaced + counts.kept > 0) {
    notifier.note(`${output.prefix.slice(0, -1)}: ${describeEarlier(counts, asideFolder)}.`);
  }
  const writer = new JournalWriter(path, header.id, notifier);
  return { header, writer, resumed: earlier.processes.filter(({ run }) => run === header.id) };
}

/** While a run has jobs out, each of its outputs has this file. It leads to the run's folder in the first output. */
export function linkPath({ prefix }: Output): string {
  return `${prefix}slurm/link.json`;
}

export function hasLink(output: Output): boolean {
  return statOf(linkPath(output)) !== undefined;
}
