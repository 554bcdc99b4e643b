import { type Arguments, defineCommand } from "../../../cli/command.ts";
import { RUN_ARGUMENTS, runSettingsOf } from "../../../cli/flags/running.ts";
import type { GlobalOptions } from "../options.ts";
import { SUITE_ARGUMENT } from "./selection.ts";
import { SPREAD_ARGUMENTS } from "./spread_arguments.ts";

const ARGUMENTS = {
  suites: { ...SUITE_ARGUMENT, required: true },
  bench: { flags: ["-w", "--bench"], type: "text", required: true, metavar: "BENCH", help: "rocfft-bench" },
  out: { flags: ["-o", "--out"], type: "text", default: "out", metavar: "DIR", help: "where the .effdat files go" },
  trials: {
    flags: ["-N", "--ntrial"],
    type: "integer",
    min: 1,
    default: 10,
    metavar: "N",
    help: "timed launches in each process",
  },
  targetGib: {
    flags: ["--target_size"],
    type: "number",
    min: 0,
    max: 2 ** 20,
    default: 5,
    metavar: "GIB",
    help: "each problem gets the batch that fills this much memory",
  },
  ngpus: { ...SPREAD_ARGUMENTS.ngpus, help: "must be 1" },
  ranks: { ...SPREAD_ARGUMENTS.ranks, help: "must be 1" },
  mpExec: { ...SPREAD_ARGUMENTS.mpExec, help: "not needed, with one rank" },
  ...RUN_ARGUMENTS,
  rounds: { ...RUN_ARGUMENTS.rounds, help: "processes for each problem; their launches are pooled" },
  timeout: { ...RUN_ARGUMENTS.timeout, default: 300 },
} as const satisfies Arguments;

export const bweff = defineCommand({
  description: "Reads rocFFT's profile log for each problem, and ranks the kernels by the share of the peak memory\n" +
    "bandwidth that they reach, least first. ROCFFT_DEVICE_BW sets the peak, in GB/s.\n" +
    "Exit status: 0 all done; 1 some processes failed; 2 bad usage, or the run could not go on.",
  examples: ["rocfft_perf bweff -S large1d -w rocfft-bench -o bandwidth --target_size 2"],
  arguments: ARGUMENTS,
  async run(flags, globals: GlobalOptions) {
    return await (await import("../run/profiling.ts")).profileKernels({
      ...flags,
      ...globals,
      run: runSettingsOf(flags),
    });
  },
});
