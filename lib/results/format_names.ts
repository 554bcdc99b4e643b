/** What `--format` accepts. This file imports nothing, so that `--help` stays fast. */
export const FORMAT_NAMES = [
  "table",
  "google-benchmark",
  "hyperfine",
  "nvbench",
  "pytest-benchmark",
  "rocblas-bench",
  "hipblaslt-bench",
  "nccl-tests",
  "cutlass",
  "triton",
  "rocprof",
  "nsys",
  "llama-bench",
  "ncu",
  "torch-benchmark",
  "torch-profiler",
  "vllm",
  "go",
  "criterion",
  "catch2",
] as const;

export type FormatName = typeof FORMAT_NAMES[number];
