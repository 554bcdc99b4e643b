import { cleanAssembly } from "../../asm/bytes.ts";
import { readBytes } from "../../system/files.ts";

/** Reads assembly from a file, or stdin for `-`, however it was saved. */
export function readAssembly(path: string): Uint8Array {
  return cleanAssembly(readBytes(path), { reuse: true });
}
