import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { messageOf, UserError } from "../core/errors.ts";
import { hashText } from "../core/random.ts";
import { type Journal, parseJournal } from "../results/journal.ts";
import { attempt, fileError } from "../system/file_errors.ts";
import { readText, removeIfPresent, statOf, surviveFileSizeLimit } from "../system/files.ts";
import { note, writeAllSync } from "../system/terminal.ts";

// Freed when the disk fills up, to make room for the result in hand.
const RESERVE_BYTES = 64 * 1024;
// A kill loses nothing that was written. Syncing guards against a crash of the machine, and is too slow for every line.
const SYNC_EVERY_MS = 1000;
const encoder = new TextEncoder();

/** Where a line goes when the journal cannot take it even with the reserve. */
function rescuePath(path: string, run: string): string {
  return join(tmpdir(), `wavekit-rescue-${hashText(`${run} ${resolve(path)}`).toString(16)}.jsonl`);
}

/** Reads a journal, with any lines that were rescued from a full disk. A missing one is empty. */
export function recoverJournal(path: string): Journal {
  if (!statOf(path)) return { runs: [], measurements: [] };
  const text = readText(path);
  const journal = parseJournal(text, path);
  const rescued = journal.runs.map(({ id }) => rescuePath(path, id)).filter((file) => statOf(file)?.uid === Deno.uid());
  if (rescued.length === 0) return journal;
  const whole = journal.torn ? text.slice(0, text.trimEnd().lastIndexOf("\n")) : text;
  return parseJournal([whole, ...rescued.map((file) => readText(file).replace(/[^\n]+$/, ""))].join("\n"), path);
}

/** Call once what {@link recoverJournal} read is safe in the journal itself. */
export function forgetRescued(path: string, { runs }: Journal): void {
  for (const { id } of runs) removeIfPresent(rescuePath(path, id));
}

/** Appends whole lines to a journal that ends in one. */
export class JournalWriter {
  readonly #path: string;
  readonly #run: string;
  readonly #file: Deno.FsFile;
  #size: number;
  #syncedAt = performance.now();

  constructor(path: string, run: string) {
    surviveFileSizeLimit();
    this.#path = path;
    this.#run = run;
    this.#file = attempt("write", path, () => Deno.openSync(path, { append: true, create: true }));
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
      Deno.writeFileSync(rescuePath(this.#path, this.#run), bytes, { append: true, mode: 0o600 });
    } catch {
      note(`No disk took this result. Add it to ${this.#path} to keep it:\n${new TextDecoder().decode(bytes)}`);
    }
  }

  /** If the disk is full, saves the line by other means and throws, since the run cannot go on. */
  append(line: string): void {
    const bytes = encoder.encode(line + "\n");
    try {
      this.#write(bytes);
      if (performance.now() - this.#syncedAt < SYNC_EVERY_MS) return;
      this.#file.syncDataSync();
      this.#syncedAt = performance.now();
    } catch (error) {
      this.#rescue(bytes);
      throw new UserError(messageOf(fileError(error, "write", this.#path)));
    }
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
