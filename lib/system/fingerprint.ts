import { createHash, pbkdf2Sync } from "node:crypto";
import { Buffer } from "node:buffer";
import { unlessRefused } from "../core/errors.ts";
import { readBytes, readChunks, statOf } from "./files.ts";

/** The SHA-256 of a file's content, in hexadecimal. */
export function hashFile(path: string): string {
  const hash = createHash("sha256");
  for (const chunk of readChunks(path)) hash.update(chunk);
  return hash.digest("hex");
}

export function sha256(text: string): string {
  return createHash("sha256").update(text).digest("hex");
}

const seals = new Map<string, string>();

/** A hash of a secret. It is slow to take, so that a weak password cannot be found by trying many. */
export function sealSecret(value: string): string {
  // Not scrypt, which crashes the runtime of binaries built offline.
  const seal = seals.get(value) ?? pbkdf2Sync(value, "wavekit", 200_000, 8, "sha256").toString("hex");
  seals.set(value, seal);
  return seal;
}

/** Larger files, such as ROCm's libraries, are known by their size and time, since hashing them would take seconds. */
const MOST_HASHED_BYTES = 64 * 2 ** 20;

/** Tells one build of a file from another. */
export function fingerprintFile(path: string): string {
  const info = statOf(path);
  if (!info) return "absent";
  const stamp = `${info.size} ${info.mtime?.getTime()}`;
  if (info.size > MOST_HASHED_BYTES) return stamp;
  // A program may be runnable without being readable.
  return unlessRefused(() => hashFile(path).slice(0, 16)) ?? stamp;
}

/** nvcc leaves the name of a temporary file in each binary: this, and then its process id in eight digits. */
const NVCC_MARK = "tmpxft_";
const NVCC_DIGITS = 8;
const MOST_BYTES = 256 * 2 ** 20;

/** A hash that two builds of the same code share, even where the compiler marks each with its process id. */
export function hashCode(path: string): string {
  if ((statOf(path)?.size ?? 0) > MOST_BYTES) return hashFile(path);
  const { buffer, byteOffset, length } = readBytes(path, MOST_BYTES);
  const bytes = Buffer.from(buffer, byteOffset, length);
  for (let at = bytes.indexOf(NVCC_MARK); at >= 0; at = bytes.indexOf(NVCC_MARK, at + 1)) {
    const start = at + NVCC_MARK.length;
    const end = start + NVCC_DIGITS;
    if (/^[\da-f]{8}_$/.test(bytes.toString("latin1", start, end + 1))) bytes.fill("0", start, end);
  }
  return createHash("sha256").update(bytes).digest("hex");
}
