// The compressions of fat binaries and offload bundles. Not every runtime of ours has zstd built in.
import { inflateSync } from "node:zlib";
import { decompress } from "npm:fzstd@0.1.1";
// @ts-types="npm:@types/lz4js@0.2.2"
import lz4 from "npm:lz4js@0.2.0";
import { Damage } from "./source.ts";

export type Compression = "lz4" | "zlib" | "zstd";

/** No compiler writes a module this large, and a damaged size must not exhaust the machine. */
const MOST_BYTES = 2 ** 31;

const UNPACKERS: Readonly<Record<Compression, (packed: Uint8Array, size: number) => Uint8Array>> = {
  zlib: (packed) => inflateSync(packed),
  zstd: (packed) => decompress(packed),
  lz4(packed, size) {
    const bytes = new Uint8Array(size);
    return bytes.subarray(0, lz4.decompressBlock(packed, bytes, 0, packed.length, 0));
  },
};

export function unpack(packed: Uint8Array, compression: Compression, size: number): Uint8Array {
  try {
    const bytes = size < MOST_BYTES ? UNPACKERS[compression](packed, size) : undefined;
    if (bytes?.length === size) return bytes;
  } catch {
    // Each library has its own errors, and all of them mean what follows.
  }
  throw new Damage(`its compressed code is not valid ${compression}`);
}
