import { attempt } from "./file_errors.ts";
import { warn } from "./terminal.ts";

/** The operating system also releases a lock when its process dies, so none is ever stale. */
export interface Lock {
  release(): void;
}

async function acquire(file: Deno.FsFile): Promise<boolean> {
  if (typeof file.tryLock === "function") return await file.tryLock(true);
  // The runtime of binaries built offline can only wait for a lock.
  let timer: ReturnType<typeof setTimeout> | undefined;
  const waited = new Promise<boolean>((resolve) => timer = setTimeout(() => resolve(false), 1000));
  return await Promise.race([file.lock(true).then(() => true), waited]).finally(() => clearTimeout(timer));
}

/** Locks a file against other processes, creating it if need be. Gives `undefined` if one holds it already. */
export async function tryLock(path: string): Promise<Lock | undefined> {
  const file = attempt("write", path, () => Deno.openSync(path, { write: true, create: true }));
  const acquired = await acquire(file).catch(() => {
    warn(`the file system cannot lock ${path}. Make sure that no other run uses the same output.`);
    return true;
  });
  if (acquired) return { release: () => file.close() };
  file.close();
  return undefined;
}
