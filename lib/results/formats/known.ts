import type { FormatName } from "../format_names.ts";
import type { Reader } from "./reader.ts";

export interface Format {
  name: FormatName;
  /** For people. */
  title: string;
  /** A text must match all of these for the reader to be loaded and asked. */
  marks: readonly RegExp[];
  load(): Promise<Reader>;
}

/** The formats of other programs, in the order in which they are tried. */
export const FORMATS: readonly Format[] = [
  {
    name: "google-benchmark",
    title: "Google Benchmark's JSON",
    marks: [/"benchmarks"\s*:\s*\[/, /"(real_time|num_cpus|run_type)"\s*:/],
    load: async () => (await import("./google_benchmark_json.ts")).readGoogleBenchmarkJson,
  },
  {
    name: "hyperfine",
    title: "hyperfine's JSON",
    marks: [/"results"\s*:\s*\[/, /"command"\s*:/, /"(times|exit_codes|time_wall_clock|stddev)"\s*:/],
    load: async () => (await import("./hyperfine.ts")).readHyperfine,
  },
  {
    name: "table",
    title: "a case,value,unit table",
    marks: [/(^|[,;\t])[ "]{0,9}case[ "]{0,9}([,;\t]|$)|"(case|unit)"\s*:/im],
    load: async () => (await import("./table.ts")).readTable,
  },
];
