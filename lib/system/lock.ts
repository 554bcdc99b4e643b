import { attempt } from "./file_errors.ts";
import { surviveFileSizeLimit } from "./files.ts";
import { warn } from "./terminal.ts";
import { awaitWatchdog, watchdogAddress } from "./watchdog.ts";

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

/** Changes a lock file's text. That only spares the next run an overlap, so a full disk is no error here. */
function rewrite(file: Deno.FsFile, text: string): void {
  surviveFileSizeLimit();
  try {
    file.truncateSync();
    file.seekSync(0, Deno.SeekMode.Start);
    file.writeSync(new TextEncoder().encode(text));
  } catch {
    // The text is only a note for the next holder. The lock holds without it.
  }
}

/** A holder that was killed has left its watchdog's address in the file, and its jobs may still be running. */
async function takeOver(file: Deno.FsFile): Promise<Lock> {
  const bytes = new Uint8Array(100);
  const length = file.readSync(bytes) ?? 0;
  await awaitWatchdog(new TextDecoder().decode(bytes.subarray(0, length)));
  rewrite(file, watchdogAddress());
  return {
    release(): void {
      rewrite(file, "");
      file.close();
    },
  };
}

/**
 * Locks a file against other processes, creating it if need be. Gives `undefined` if one holds it already. If the last
 * holder was killed, it first waits until the programs that it started are gone.
 */
export async function tryLock(path: string): Promise<Lock | undefined> {
  const file = attempt("write", path, () => Deno.openSync(path, { read: true, write: true, create: true }));
  const acquired = await acquire(file).catch(() => {
    warn(`the file system cannot lock ${path}. Make sure that no other run uses the same output.`);
    return true;
  });
  if (acquired) return await takeOver(file);
  file.close();
  return undefined;
}
