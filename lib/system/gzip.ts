import { decodeText } from "../core/encoding.ts";
import { inputError, messageOf } from "../core/errors.ts";
import { LIMITS } from "../core/limits.ts";
import { concatBytes, inputName, readBytes, readChunks } from "./files.ts";

/** A piece is unpacked whole, and can grow a thousandfold. */
const PIECE_BYTES = 2 ** 14;

function inPieces(bytes: Uint8Array): ReadableStream<BufferSource> {
  let at = 0;
  return new ReadableStream({
    pull: (stream) => at < bytes.length ? stream.enqueue(bytes.slice(at, at += PIECE_BYTES)) : stream.close(),
  });
}

/** Gives `undefined` past the limit. `node:zlib` is slow to load, and ignores its limit in the offline binaries. */
async function unpack(bytes: Uint8Array, maxBytes: number): Promise<Uint8Array | undefined> {
  const pieces: Uint8Array[] = [];
  let size = 0;
  for await (const piece of inPieces(bytes).pipeThrough(new DecompressionStream("gzip"))) {
    size += piece.length;
    if (size > maxBytes) return undefined;
    pieces.push(piece);
  }
  return concatBytes(pieces);
}

/** Yields the text of a file of any size, gzipped or not. Broken gzip data throws a plain error. */
export async function* readUnpackedPieces(path: string): AsyncGenerator<string> {
  const [start] = readChunks(path, 2, 2);
  const isPacked = start?.[0] === 0x1f && start[1] === 0x8b;
  const chunks = readChunks(path, isPacked ? PIECE_BYTES : undefined);
  const bytes = new ReadableStream<BufferSource>({
    pull(stream): void {
      const { done, value } = chunks.next();
      if (done) stream.close();
      else stream.enqueue(value.slice());
    },
  });
  const decoder = new TextDecoder();
  try {
    for await (const piece of isPacked ? bytes.pipeThrough(new DecompressionStream("gzip")) : bytes) {
      yield decoder.decode(piece, { stream: true });
    }
  } finally {
    chunks.return(undefined);
  }
}

/** Reads a file of results, or stdin for `-`. Its first bytes, and not its name, say whether it is gzipped. */
export async function readUnpackedText(path: string, maxBytes: number = LIMITS.fileBytes): Promise<string> {
  const bytes = readBytes(path, maxBytes);
  if (bytes[0] !== 0x1f || bytes[1] !== 0x8b) return decodeText(bytes);
  const place = { file: inputName(path) };
  const unpacked = await unpack(bytes, maxBytes).catch((error: unknown) => {
    throw inputError(place, `its gzip data is cut short or broken (${messageOf(error)})`, "Unpack it with gunzip");
  });
  if (unpacked) return decodeText(unpacked);
  const cause = `unpacked, it is larger than the limit of ${maxBytes / 2 ** 20} MiB`;
  throw inputError(place, cause, "Check the name, or unpack it first if it is a journal");
}
