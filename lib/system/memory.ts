/** The host's memory in bytes. */
export function hostMemory(): { total: number; available: number } {
  const { total, available, free } = Deno.systemMemoryInfo();
  // The runtime of binaries built offline counts in KiB.
  const unit = Deno.version.deno.startsWith("1.") ? 1024 : 1;
  return { total: total * unit, available: (available || free) * unit };
}
