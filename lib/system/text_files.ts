// Reads files as text. It stands apart from files.ts so that `--help` does not load the decoder.
import { BOM_BYTES, decodeText, encodingOf } from "../core/encoding.ts";
import { LIMITS } from "../core/limits.ts";
import { splitLines } from "../core/text.ts";
import { readBytes, readChunks } from "./files.ts";

/** Reads a text file, or stdin for `-`, in UTF-8 or what its BOM names. */
export function readText(path: string): string {
  return decodeText(readBytes(path));
}

// V8 gives a much longer text fresh pages of its own, which cost time and memory.
const PIECE_BYTES = 2 ** 16;

function* readPieces(path: string): Generator<string> {
  let decoder: TextDecoder | undefined;
  for (const chunk of readChunks(path, PIECE_BYTES, BOM_BYTES)) {
    decoder ??= new TextDecoder(encodingOf(chunk));
    yield decoder.decode(chunk, { stream: true });
  }
  if (decoder) yield decoder.decode();
}

/**
 * Yields a text file of any size, or stdin for `-`, as blocks of whole lines that end in LF or CRLF.
 * A lone CR, as progress bars write it, stays within its line unless the file has no other line ends, so that lines
 * count as `grep -n` counts them. A line past the limit comes cut off just beyond it, for the caller to refuse.
 */
export function* readLineBlocks(path: string, limit: number = LIMITS.lineLength): Generator<string> {
  let rest = "";
  let hasLineFeeds = false;
  for (const raw of readPieces(path)) {
    hasLineFeeds ||= raw.includes("\n");
    const piece = hasLineFeeds ? raw : raw.replace(/\r(?!$)/g, "\n");
    const first = piece.indexOf("\n") + 1;
    const last = piece.lastIndexOf("\n") + 1;
    if (first > 0) {
      // Joining only the line that straddles two pieces saves copying the others.
      yield rest + piece.slice(0, first);
      if (last > first) yield piece.slice(first, last);
      rest = "";
    }
    rest += piece.slice(last);
    if (rest.length > limit) break;
  }
  if (rest !== "") yield rest + "\n";
}

/** Yields the lines of a journal, which may be larger than any file that is read whole. */
export function* readJournalLines(path: string): Generator<string> {
  for (const block of readLineBlocks(path, LIMITS.journalLineLength)) yield* splitLines(block);
}
