// A failure that the machine causes says nothing of the commit, which must not be stepped around for it.

const FULL_DISK = /No space left on device|Disk quota exceeded|not enough space on the disk|\bENOSPC\b/i;
const NO_MEMORY = /Killed signal terminated program|Cannot allocate memory|memory exhausted|LLVM ERROR: out of memory/i;

/** Whether the words of a failure blame a full disk. */
export function blamesDisk(output: string): boolean {
  return FULL_DISK.test(output);
}

/** What a build lacked, if its output blames the machine. */
export function lackOf(output: string): "disk space" | "memory" | undefined {
  if (blamesDisk(output)) return "disk space";
  return NO_MEMORY.test(output) ? "memory" : undefined;
}
