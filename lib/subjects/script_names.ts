/** Every script. Each may have a section in wavekit.yaml. */
export const SCRIPT_NAMES = [
  "versus",
  "duel",
  "compare",
  "bisect",
  "trend",
  "why",
  "kernel_swap",
  "rocfft_perf",
  "fft_bench",
  "batch_exec",
  "miopen_to_ck",
  "patch_dispatcher",
] as const;
