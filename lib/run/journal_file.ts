import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { messageOf, UserError } from "../core/errors.ts";
import type { Notifier } from "../core/notifier.ts";
import { hashText } from "../core/random.ts";
import { splitLines } from "../core/text.ts";
import { parseProcessLines, type ProcessJournal } from "../results/journal/journal.ts";
import { attempt, fileError } from "../system/file_errors.ts";
import {
  makeFolder,
  removeIfPresent,
  statOf,
  surviveFileSizeLimit,
  writeAllSync,
  writeAtomic,
} from "../system/files.ts";
import { sealSecret } from "../system/fingerprint.ts";
import { readJournalLines, readText } from "../system/text_files.ts";

// Freed when the disk fills up, to make room for the result in hand.
const RESERVE_BYTES = 64 * 1024;
// A kill loses nothing that was written. Syncing guards against a crash of the machine, and is too slow for every line.
const SYNC_EVERY_MS = 1000;
// Looking at the path costs more than writing a line, and lines from Slurm jobs come by the thousand.
const CHECK_EVERY_MS = 2;
const encoder = new TextEncoder();

/** Where a line goes when the journal cannot take it even with the reserve. */
function rescuePath(path: string, run: string): string {
  return join(tmpdir(), `wavekit-rescue-${hashText(`${run} ${resolve(path)}`).toString(16)}.jsonl`);
}

/** A journal's whole lines, and then those of its rescue files. */
function* withRescued(path: string, { torn }: ProcessJournal, rescued: readonly string[]): Generator<string> {
  // Each line waits for the next, since the last may be the torn one.
  let last = "";
  for (const line of readJournalLines(path)) {
    if (line.trim() === "") continue;
    yield last;
    last = line;
  }
  if (!torn) yield last;
  for (const file of rescued) yield* splitLines(readText(file).replace(/[^\n]+$/, ""));
}

/** Reads a journal, with any lines that were rescued from a full disk. A missing one is empty. */
export function recoverJournal(path: string): ProcessJournal {
  if (!statOf(path)) return { runs: [], processes: [] };
  const journal = parseProcessLines(readJournalLines(path), path, sealSecret);
  const rescued = journal.runs.map(({ id }) => rescuePath(path, id)).filter((file) => statOf(file)?.uid === Deno.uid());
  return rescued.length === 0 ? journal : parseProcessLines(withRescued(path, journal, rescued), path, sealSecret);
}

/** Call once what {@link recoverJournal} read is safe in the journal itself. */
export function forgetRescued(path: string, { runs }: ProcessJournal): void {
  for (const { id } of runs) removeIfPresent(rescuePath(path, id));
}

function openJournal(path: string): Deno.FsFile {
  return attempt("write", path, () => Deno.openSync(path, { read: true, append: true, create: true }));
}

function* contentOf(file: Deno.FsFile): Generator<Uint8Array> {
  const buffer = new Uint8Array(2 ** 18);
  file.seekSync(0, Deno.SeekMode.Start);
  for (let size = file.readSync(buffer); size !== null; size = file.readSync(buffer)) yield buffer.subarray(0, size);
}

/** Appends whole lines to a journal that ends in one. */
export class JournalWriter {
  #path: string;
  #file: Deno.FsFile;
  #inode: number | null;
  #size: number;
  #checkedAt = 0;
  #syncedAt = performance.now();

  constructor(path: string, private readonly run: string, private readonly notifier: Notifier) {
    surviveFileSizeLimit();
    this.#path = path;
    this.#file = openJournal(path);
    this.#inode = this.#file.statSync().ino;
    this.#size = this.#file.statSync().size;
    try {
      Deno.writeFileSync(`${path}.reserve`, crypto.getRandomValues(new Uint8Array(RESERVE_BYTES)));
    } catch {
      // Whatever part of the reserve fitted will serve.
    }
  }

  #write(bytes: Uint8Array): void {
    try {
      writeAllSync(this.#file, bytes);
      this.#size += bytes.length;
    } catch (error) {
      this.#file.truncateSync(this.#size);
      throw error;
    }
  }

  #rescue(bytes: Uint8Array): void {
    try {
      removeIfPresent(`${this.#path}.reserve`);
      return this.#write(bytes);
    } catch {
      // Try another disk.
    }
    try {
      Deno.writeFileSync(rescuePath(this.#path, this.run), bytes, { append: true, mode: 0o600 });
    } catch {
      this.notifier.note(
        `No disk took this result. Add it to ${this.#path} to keep it:\n${new TextDecoder().decode(bytes)}`,
      );
    }
  }

  /** If the disk is full, saves the line by other means and throws, since the run cannot go on. */
  append(line: string): void {
    const bytes = encoder.encode(line + "\n");
    try {
      this.#write(bytes);
      if (performance.now() - this.#syncedAt >= SYNC_EVERY_MS) {
        this.#file.syncDataSync();
        this.#syncedAt = performance.now();
      }
    } catch (error) {
      this.#rescue(bytes);
      throw new UserError(messageOf(fileError(error, "write", this.#path)));
    }
    if (performance.now() - this.#checkedAt >= CHECK_EVERY_MS) this.checkInPlace();
  }

  /** If the journal was removed or replaced, writes it out again from the file that is still open, and throws. */
  checkInPlace(): void {
    this.#checkedAt = performance.now();
    const lost = this.#path;
    const found = statOf(lost);
    if (found?.ino === this.#inode) return;
    // What stands there now may be another run's.
    this.#path = found ? `${lost}.${this.run}` : lost;
    makeFolder(dirname(this.#path));
    writeAtomic(this.#path, contentOf(this.#file));
    this.#file.close();
    this.#file = openJournal(this.#path);
    this.#inode = this.#file.statSync().ino;
    throw new UserError(
      found
        ? `${lost} was replaced during the run. This run's journal is now ${this.#path}: rename it before --resume.`
        : `${lost} was removed during the run. It has been written again, with every result.`,
    );
  }

  close(): void {
    try {
      attempt("write", this.#path, () => this.#file.syncDataSync());
    } finally {
      this.#file.close();
      removeIfPresent(`${this.#path}.reserve`);
    }
  }
}
