// The wrappings around code objects: NVIDIA's fat binaries, clang's offload bundles, and static libraries.
import { bytesOf, Damage, hasMagic, partOf, type Source, sourceOf, textOf, uint64At, viewOf } from "./source.ts";
import { unpack } from "./unpack.ts";

export const FATBIN_MAGIC = "\x50\xed\x55\xba";
export const BUNDLE_MAGIC = "__CLANG_OFFLOAD_BUNDLE__";
export const PACKED_BUNDLE_MAGIC = "CCOB";
export const ARCHIVE_MAGIC = "!<arch>\n";

const CUBIN_KIND = 2;
const LZ4_FLAG = 0x2000;
const ZSTD_FLAG = 0x8000;
const MEMBER_HEADER_BYTES = 60;

/** The code of one source file, for each processor that it was compiled for. */
export interface Module {
  /** Each is read, and unpacked, when it is called. */
  images: (() => Uint8Array)[];
  /** Whether it has PTX or the like, which a driver or a linker has yet to compile. */
  hasIntermediate: boolean;
  /** How many bytes it takes where it stands. */
  size: number;
}

function fatbinAt(source: Source): Module {
  const header = viewOf(bytesOf(source, 0, 16));
  const entries = partOf(source, header.getUint16(6, true), uint64At(header, 8));
  const module: Module = { images: [], hasIntermediate: false, size: 16 + entries.size };
  for (let at = 0; at < entries.size;) {
    const entry = viewOf(bytesOf(entries, at, 64));
    const headerBytes = entry.getUint32(4, true);
    if (headerBytes < 64) throw new Damage("an entry of its fat binary has no header");
    const payload = partOf(entries, at + headerBytes, uint64At(entry, 8));
    const flags = entry.getUint32(40, true);
    const compression = flags & ZSTD_FLAG ? "zstd" : flags & LZ4_FLAG ? "lz4" : undefined;
    const packed = (): Uint8Array => bytesOf(payload, 0, entry.getUint32(16, true));
    if (entry.getUint16(0, true) !== CUBIN_KIND) module.hasIntermediate = true;
    else module.images.push(() => compression ? unpack(packed(), compression, uint64At(entry, 56)) : bytesOf(payload));
    at += headerBytes + payload.size;
  }
  return module;
}

/** The entries of a bundle, but for the host's, which is empty. */
function bundledParts(source: Source): { parts: Source[]; size: number } {
  const parts: Source[] = [];
  let at = BUNDLE_MAGIC.length + 8;
  let size = at;
  for (let left = uint64At(viewOf(bytesOf(source, at - 8, 8)), 0); left > 0; left--) {
    const entry = viewOf(bytesOf(source, at, 24));
    const part = partOf(source, uint64At(entry, 0), uint64At(entry, 8));
    if (part.size > 0) parts.push(part);
    at += 24 + uint64At(entry, 16);
    size = Math.max(size, at, uint64At(entry, 0) + part.size);
  }
  return { parts, size };
}

function bundleAt(source: Source): Module {
  const { parts, size } = bundledParts(source);
  return { images: parts.map((part) => () => bytesOf(part)), hasIntermediate: false, size };
}

/** Version 1 does not say how long it is, version 2 says so in 32 bits, and version 3 in 64. */
function packedBundleAt(source: Source): Module {
  const header = viewOf(bytesOf(source, 0, 32));
  const version = header.getUint16(4, true);
  const layout = [
    { start: 20, size: source.size, unpacked: header.getUint32(8, true) },
    { start: 24, size: header.getUint32(8, true), unpacked: header.getUint32(12, true) },
    { start: 32, size: uint64At(header, 8), unpacked: uint64At(header, 16) },
  ][version - 1];
  if (!layout) throw new Damage(`its offload bundle has the unknown version ${version}`);
  const { start, size, unpacked } = layout;
  const compression = header.getUint16(6, true) === 0 ? "zlib" : "zstd";
  const open = (): Source[] =>
    bundledParts(sourceOf(unpack(bytesOf(source, start, size - start), compression, unpacked))).parts;
  // Each image is handed over once, so that a library's bundles are not all in memory. A later call unpacks again.
  const waiting: (Source | undefined)[] = open();
  const images = waiting.map((_, i) => (): Uint8Array => {
    const part = waiting[i] ?? open()[i]!;
    waiting[i] = undefined;
    return bytesOf(part);
  });
  return { images, hasIntermediate: false, size };
}

function afterZeros(source: Source, start: number): number {
  for (let at = start; at < source.size; at += 4096) {
    const found = source.read(at, Math.min(4096, source.size - at)).findIndex((byte) => byte !== 0);
    if (found >= 0) return at + found;
  }
  return source.size;
}

/** A linker joins the modules of all its objects, with zeros between them. */
export function* modulesOf(source: Source): Generator<Module> {
  for (let at = afterZeros(source, 0); at < source.size;) {
    const rest = partOf(source, at, source.size - at);
    let module: Module;
    if (hasMagic(rest, FATBIN_MAGIC)) module = fatbinAt(rest);
    else if (hasMagic(rest, BUNDLE_MAGIC)) module = bundleAt(rest);
    else if (hasMagic(rest, PACKED_BUNDLE_MAGIC)) module = packedBundleAt(rest);
    else throw new Damage("its GPU code is neither a fat binary nor an offload bundle");
    yield module;
    at = afterZeros(source, at + module.size);
  }
}

export function membersOf(archive: Source): Source[] {
  const members: Source[] = [];
  for (let at = ARCHIVE_MAGIC.length; at < archive.size;) {
    const header = bytesOf(archive, at, MEMBER_HEADER_BYTES);
    const digits = textOf(header.subarray(48, 58)).trim();
    if (!/^\d+$/.test(digits)) throw new Damage("a member of the archive has no size");
    const size = Number(digits);
    members.push(partOf(archive, at + MEMBER_HEADER_BYTES, size));
    at += MEMBER_HEADER_BYTES + size + size % 2;
  }
  return members;
}
