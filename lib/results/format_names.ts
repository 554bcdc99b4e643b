/** What `--format` accepts. This file imports nothing, so that `--help` stays fast. */
export const FORMAT_NAMES = [
  "table",
  "google-benchmark",
  "hyperfine",
] as const;

export type FormatName = typeof FORMAT_NAMES[number];
