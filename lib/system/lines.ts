import { checkLineLength } from "../core/limits.ts";
import { detectEncoding } from "../core/text.ts";
import { concatBytes, inputName, readChunks } from "./files.ts";

// A pipe may give its first bytes one at a time, too few to tell the encoding by.
const HEAD_BYTES = 512;

function* readPieces(path: string): Generator<string> {
  let head: Uint8Array = new Uint8Array(), decoder: TextDecoder | undefined;
  for (const chunk of readChunks(path)) {
    if (decoder) yield decoder.decode(chunk, { stream: true });
    else if ((head = concatBytes([head, chunk])).length >= HEAD_BYTES) {
      decoder = new TextDecoder(detectEncoding(head));
      yield decoder.decode(head, { stream: true });
    }
  }
  yield decoder ? decoder.decode() : new TextDecoder(detectEncoding(head)).decode(head);
}

/**
 * Yields the lines of a text file of any size, or of stdin for `-`, in UTF-8 or UTF-16. Lines are numbered as `grep -n`
 * numbers them: a lone CR, as progress bars write it, stays within its line unless the file has no other line ends.
 * A line may share memory with much of the file, so copy what is to be kept.
 */
export function* readLines(path: string): Generator<string> {
  const place = { file: inputName(path), line: 1 };
  let rest = "", hasLineFeeds = false;
  for (const piece of readPieces(path)) {
    hasLineFeeds ||= piece.includes("\n");
    const lines = piece.split(hasLineFeeds ? "\n" : /\r(?!$)/);
    lines[0] = rest + lines[0];
    checkLineLength(lines[0].length, place);
    rest = lines.pop()!;
    place.line += lines.length;
    for (const line of lines) yield line.charCodeAt(line.length - 1) === 13 ? line.slice(0, -1) : line;
  }
  if (rest !== "") yield rest.replace(/\r$/, "");
}
