import { unlessRefused } from "../../core/errors.ts";
import type { ProcessRecord } from "../../core/process_record.ts";
import { splitLines } from "../../core/text.ts";
import { parseProcessLines, type ProcessJournal } from "../../results/journal/journal.ts";
import { attempt } from "../../system/file_errors.ts";
import { statOf, withFile } from "../../system/files.ts";

const LINE_END = 0x0a;

/** Opens the file anew each time, which is what makes NFS show another machine's writes. */
function readFrom(path: string, offset: number): Uint8Array {
  return withFile(Deno.openSync(path), (file) => {
    const bytes = new Uint8Array(Math.max(0, file.statSync().size - offset));
    file.seekSync(offset, Deno.SeekMode.Start);
    let size = 0;
    for (let more; size < bytes.length && (more = file.readSync(bytes.subarray(size)));) size += more;
    return bytes.subarray(0, size);
  });
}

/** Reads a journal that another machine is still writing. */
export class JournalTail {
  #offset = 0;
  #header = "";
  /** Its closing line has been read. */
  ended = false;
  /** How many lines could not be read. */
  damaged = 0;

  constructor(private readonly path: string) {}

  #parse(lines: readonly string[]): ProcessJournal | undefined {
    const journal = unlessRefused(() => parseProcessLines([this.#header, ...lines], this.path));
    return journal?.torn ? undefined : journal;
  }

  /** The processes in the whole lines that are new. A damaged line, as a crashed node leaves it, costs no other. */
  read(): ProcessRecord[] {
    if (!statOf(this.path)) return [];
    const bytes = attempt("read", this.path, () => readFrom(this.path, this.#offset));
    const size = bytes.lastIndexOf(LINE_END) + 1;
    if (size === 0) return [];
    const lines = splitLines(new TextDecoder().decode(bytes.subarray(0, size)));
    // A piece cut from the text would keep all of the text in memory, so the header is decoded by itself.
    if (this.#offset === 0) this.#header = new TextDecoder().decode(bytes.subarray(0, bytes.indexOf(LINE_END)));
    this.#offset += size;
    const whole = this.#parse(lines);
    const parts = whole ? [whole] : lines.map((line) => this.#parse([line]));
    this.damaged += parts.filter((part) => !part).length;
    this.ended ||= parts.some((part) => part?.runs[0]?.ended);
    return parts.flatMap((part) => part?.processes ?? []);
  }

  /** Starts over. Over NFS a line can read as zeros for a moment, and a requeued worker rewrites its journal. */
  rewind(): void {
    this.#offset = this.damaged = 0;
  }
}
