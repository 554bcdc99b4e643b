import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";
import { readBytes, statOf } from "../system/files.ts";
import { hashFile } from "../system/fingerprint.ts";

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
