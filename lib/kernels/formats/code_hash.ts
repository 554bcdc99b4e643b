import { createHash } from "node:crypto";

/** A function's code, without what depends on its place in the file, and the functions that it refers to. */
export interface Body<Key> {
  parts: readonly (Uint8Array | string)[];
  callees: readonly Key[];
}

function hashOf(parts: readonly (Uint8Array | string)[]): string {
  const hash = createHash("sha256");
  for (const part of parts) hash.update(part);
  return hash.digest("hex").slice(0, 16);
}

/** Gives a function that hashes a kernel with all that it calls, so that a change in a callee is one of the kernel. */
export function codeHasher<Key>(form: "bin" | "asm", bodyOf: (key: Key) => Body<Key>): (kernel: Key) => string {
  const known = new Map<Key, { hash: string; callees: readonly Key[] }>();
  return (kernel) => {
    const reached = new Set([kernel]);
    const hashes: string[] = [];
    for (const key of reached) {
      if (!known.has(key)) {
        const { parts, callees } = bodyOf(key);
        known.set(key, { hash: hashOf(parts), callees });
      }
      const { hash, callees } = known.get(key)!;
      hashes.push(hash);
      for (const callee of callees) reached.add(callee);
    }
    return `${form}:${hashes.length === 1 ? hashes[0] : hashOf(hashes)}`;
  };
}
