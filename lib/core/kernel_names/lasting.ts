/**
 * A name that outlasts a rebuild. Inductor numbers its kernels as it meets them, so a new one renumbers the rest, and
 * some profilers print the hashes of an anonymous namespace.
 */
export function lastingName(demangled: string): string {
  return demangled
    .replace(/^(triton_\w*?)_(\d+|\d+_\d[\dde]*|\d+d\d[\dde]*)$/, "$1")
    .replace(/\b_GLOBAL__N_\w+|<unnamed>/g, "(anonymous namespace)")
    .replace(/\b_INTERNAL_[\da-f]{8}_\w+::/g, "");
}
