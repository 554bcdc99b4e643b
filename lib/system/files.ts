import { UserError } from "../core/errors.ts";
import { LIMITS } from "../core/limits.ts";
import { attempt, fileError } from "./file_errors.ts";
import { listenFor } from "./signals.ts";

/** The name of an input in messages. */
export function inputName(path: string): string {
  return path === "-" ? "stdin" : path;
}

/** Follows links. Gives `undefined` when nothing is there. */
export function statOf(path: string): Deno.FileInfo | undefined {
  if (path === "") return undefined;
  try {
    return Deno.statSync(path);
  } catch (error) {
    if (error instanceof Error && /\(os error (2|20|36)\)|NUL byte|nul byte/.test(error.message)) return undefined;
    throw fileError(error, "look at", path);
  }
}

export function isSameFile(first: string, second: string): boolean {
  const a = statOf(first);
  const b = statOf(second);
  return a !== undefined && b !== undefined && a.dev === b.dev && a.ino === b.ino;
}

/**
 * Yields a file, or stdin for `-`, piece by piece. Each piece is valid until the next is asked for. Only the last may
 * have fewer than `leastBytes`, even from a pipe that gives its bytes one at a time.
 */
export function* readChunks(path: string, mostBytes: number = 2 ** 18, leastBytes = 1): Generator<Uint8Array> {
  const source = path === "-" ? Deno.stdin : attempt("read", path, () => Deno.openSync(path));
  try {
    const buffer = new Uint8Array(mostBytes);
    let filled = 0;
    for (
      let size;
      (size = attempt("read", inputName(path), () => source.readSync(buffer.subarray(filled)))) !== null;
    ) {
      filled += size;
      if (filled < leastBytes) continue;
      yield buffer.subarray(0, filled);
      filled = 0;
    }
    if (filled > 0) yield buffer.subarray(0, filled);
  } finally {
    if (path !== "-") source.close();
  }
}

export function concatBytes(pieces: readonly Uint8Array[]): Uint8Array {
  const whole = new Uint8Array(pieces.reduce((size, piece) => size + piece.length, 0));
  let at = 0;
  for (const piece of pieces) {
    whole.set(piece, at);
    at += piece.length;
  }
  return whole;
}

/** Twice as fast as `Deno.readFileSync` on a large file. Gives `undefined` if the file has grown. */
function readSized(path: string, size: number): Uint8Array | undefined {
  const bytes = new Uint8Array(size + 1);
  let filled = 0;
  withFile(Deno.openSync(path), (file) => {
    for (let count; filled <= size && (count = file.readSync(bytes.subarray(filled)));) filled += count;
  });
  return filled > size ? undefined : bytes.subarray(0, filled);
}

/** Reads a whole file, or stdin for `-`. */
export function readBytes(path: string, maxBytes: number = LIMITS.fileBytes): Uint8Array {
  const checkSize = (size: number): void => {
    if (size <= maxBytes) return;
    const limit = `the limit of ${maxBytes / 2 ** 20} MiB`;
    throw new UserError(`Cannot read ${inputName(path)}: it is larger than ${limit}. Check the name, or split it.`);
  };
  const info = path === "-" ? undefined : statOf(path);
  if (info?.isFile) {
    checkSize(info.size);
    const bytes = attempt("read", path, () => readSized(path, info.size));
    if (bytes) return bytes;
  }
  const pieces: Uint8Array[] = [];
  let size = 0;
  for (const chunk of readChunks(path)) {
    checkSize(size += chunk.length);
    pieces.push(chunk.slice());
  }
  return concatBytes(pieces);
}

/** The names in a folder, sorted. */
export function listFolder(path: string): string[] {
  return attempt("list", path, () => [...Deno.readDirSync(path)].map((entry) => entry.name).sort());
}

export function makeFolder(path: string): void {
  attempt("create the folder", path, () => Deno.mkdirSync(path, { recursive: true }));
}

export function removeIfPresent(path: string, options: { recursive?: boolean } = {}): void {
  try {
    Deno.removeSync(path, options);
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound)) throw fileError(error, "remove", path);
  }
}

// Splitting the path by hand keeps node:path, which is slow to load, out of scripts that only write a file.
function temporaryBeside(path: string): string {
  const folder = path.slice(0, path.lastIndexOf("/") + 1);
  return `${folder}.wavekit-${Deno.pid}-${Math.random().toString(36).slice(2)}.tmp`;
}

let survivesSizeLimit = false;

/** Past `ulimit -f`, makes a write fail with an error. By default the signal would kill the process in mid-write. */
export function surviveFileSizeLimit(): void {
  if (!survivesSizeLimit) listenFor("SIGXFSZ", () => {});
  survivesSizeLimit = true;
}

export interface WriteOptions {
  /** Wait for the disk before renaming. Turn it off only for files that can be made again. Default: true. */
  durable?: boolean;
  /** Only its owner may read it, from its first byte on. */
  isPrivate?: boolean;
}

/** Replaces a file in one step, keeping its mode and any link to it. After a failure the earlier file is whole. */
export function writeAtomic(
  path: string,
  content: string | Uint8Array | Iterable<string | Uint8Array>,
  { durable = true, isPrivate = false }: WriteOptions = {},
): void {
  surviveFileSizeLimit();
  const pieces = typeof content === "string" || content instanceof Uint8Array ? [content] : content;
  const fill = (file: Deno.FsFile): void => {
    for (const piece of pieces) writeAllSync(file, typeof piece === "string" ? new TextEncoder().encode(piece) : piece);
  };
  const earlier = statOf(path);
  attempt("write", path, () => {
    // A device or a named pipe must be written to, not replaced.
    if (earlier && !earlier.isFile) return withFile(Deno.openSync(path, { write: true }), fill);
    const target = earlier ? Deno.realPathSync(path) : path;
    const temporary = temporaryBeside(target);
    const file = Deno.openSync(temporary, { write: true, createNew: true, mode: isPrivate ? 0o600 : 0o666 });
    try {
      withFile(file, () => {
        fill(file);
        if (durable) file.syncDataSync();
      });
      if (earlier?.mode && !isPrivate) Deno.chmodSync(temporary, earlier.mode & 0o777);
      Deno.renameSync(temporary, target);
    } catch (error) {
      removeIfPresent(temporary);
      throw error;
    }
  });
}

/** Uses an open file, and closes it. */
export function withFile<T>(file: Deno.FsFile, use: (file: Deno.FsFile) => T): T {
  try {
    return use(file);
  } finally {
    file.close();
  }
}

/** Fails now if `writeAtomic(path)` would fail later, before any GPU time is spent. */
export function checkWritable(path: string): void {
  const earlier = statOf(path);
  if (earlier?.isDirectory) throw new UserError(`Cannot write ${path}: it is a folder. Name a file.`);
  if (earlier && !earlier.isFile) return;
  attempt("write", path, () => {
    const temporary = temporaryBeside(earlier ? Deno.realPathSync(path) : path);
    Deno.openSync(temporary, { write: true, createNew: true }).close();
    Deno.removeSync(temporary);
  });
}

export function writeAllSync(writer: { writeSync(bytes: Uint8Array): number }, bytes: Uint8Array): void {
  for (let at = 0; at < bytes.length;) at += writer.writeSync(bytes.subarray(at));
}

/** Whether writing `output` would replace `input`, which may be `-` with the shell's `<` behind it. */
export async function wouldOverwrite(output: string, input: string): Promise<boolean> {
  const info = statOf(output);
  if (!info?.isFile || input !== "-") return info?.isFile === true && isSameFile(output, input);
  const { dev, ino } = (await import("node:fs")).fstatSync(0);
  return dev === info.dev && ino === info.ino;
}
