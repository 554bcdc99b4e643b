// Binary files are read in pieces, since a library of a gigabyte may hold little GPU code, or none.

/** A fault in a binary file. Reading past the end of a `DataView` throws a `RangeError` too, and means the same. */
export class Damage extends RangeError {}

export interface Source {
  size: number;
  /** The range lies within the source. */
  read(offset: number, length: number): Uint8Array;
}

const decoder = new TextDecoder();

export function sourceOf(bytes: Uint8Array): Source {
  return { size: bytes.length, read: (offset, length) => bytes.subarray(offset, offset + length) };
}

export function partOf(source: Source, start: number, size: number): Source {
  if (size < 0 || start + size > source.size) throw new Damage("it ends before the data that it lists");
  return { size, read: (offset, length) => source.read(start + offset, length) };
}

export function bytesOf(source: Source, start = 0, size: number = source.size - start): Uint8Array {
  return partOf(source, start, size).read(0, size);
}

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** A little-endian number of 64 bits. One that is too large to be exact is past the end of any file. */
export function uint64At(view: DataView, at: number): number {
  return view.getUint32(at, true) + view.getUint32(at + 4, true) * 2 ** 32;
}

export function textOf(bytes: Uint8Array): string {
  return decoder.decode(bytes);
}

/** Whether these letters, one for each byte, stand at `offset`. */
export function hasMagic(source: Source, magic: string, offset = 0): boolean {
  if (offset + magic.length > source.size) return false;
  return source.read(offset, magic.length).every((byte, i) => byte === magic.charCodeAt(i));
}
