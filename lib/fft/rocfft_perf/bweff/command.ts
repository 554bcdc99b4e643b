import { type Arguments, defineCommand, type Values } from "../../../cli/command.ts";
import { RUN_ARGUMENTS, runSettingsOf } from "../../../cli/flags/running.ts";
import { UserError } from "../../../core/errors.ts";
import { type LogSettings, SPREAD_ARGUMENTS, SUITE_ARGUMENT } from "../flags.ts";
import type { BweffSettings } from "./main.ts";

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

function settingsOf(flags: Values<typeof ARGUMENTS>, log: LogSettings): BweffSettings {
  const { suites, bench, out, trials, targetGib, mpExec } = flags;
  const run = runSettingsOf(flags);
  if (flags.ngpus === 1 && flags.ranks === 1) return { suites, bench, out, trials, targetGib, mpExec, run, log };
  throw new UserError(
    "bweff runs on one GPU, since rocFFT's profile log does not say which device ran a kernel. " +
      "Leave out --ngpus and --mp_size.",
  );
}

export const bweff = defineCommand({
  description: "Reads rocFFT's profile log for each problem, and ranks the kernels by the share of the peak memory\n" +
    "bandwidth that they reach, least first. ROCFFT_DEVICE_BW sets the peak, in GB/s.\n" +
    "Exit status: 0 all done; 1 some processes failed; 2 bad usage, or the run could not go on.",
  examples: ["rocfft_perf bweff -S large1d -w rocfft-bench -o bandwidth --target_size 2"],
  arguments: ARGUMENTS,
  async run(flags, log: LogSettings) {
    return await (await import("./main.ts")).profileKernels(settingsOf(flags, log));
  },
});
