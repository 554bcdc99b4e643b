import { cleanAssembly } from "../../asm/bytes.ts";
import { LIMITS } from "../../core/limits.ts";
import { attempt } from "../../system/file_errors.ts";
import { readBytes, statOf } from "../../system/files.ts";

/** Reads into a buffer of the known size, in half the time of `Deno.readFileSync`. Undefined if the file has grown. */
function readSized(path: string, size: number): Uint8Array | undefined {
  const file = Deno.openSync(path), bytes = new Uint8Array(size + 1);
  try {
    let filled = 0;
    for (let count; filled <= size && (count = file.readSync(bytes.subarray(filled)));) filled += count;
    return filled > size ? undefined : bytes.subarray(0, filled);
  } finally {
    file.close();
  }
}

/** Reads assembly from a file, or stdin for `-`, however it was saved. */
export function readAssembly(path: string): Uint8Array {
  const info = path === "-" ? undefined : statOf(path);
  const sized = info?.isFile && info.size <= LIMITS.fileBytes
    ? attempt("read", path, () => readSized(path, info.size))
    : undefined;
  return cleanAssembly(sized ?? readBytes(path), { reuse: true });
}
