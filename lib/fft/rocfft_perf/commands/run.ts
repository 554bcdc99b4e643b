import { type Argument, defineCommand, inGroup } from "../../../cli/command.ts";
import { compareOptionsOf, JUDGE_ARGUMENTS } from "../../../cli/flags/judging.ts";
import { RUN_ARGUMENTS, runSettingsOf } from "../../../cli/flags/running.ts";
import { UserError } from "../../../core/errors.ts";
import type { GlobalOptions } from "../options.ts";
import { listProblems } from "../run/listing.ts";
import { selectProblems } from "../suites/select.ts";
import { SELECTION_ARGUMENTS } from "./selection.ts";
import { SPREAD_ARGUMENTS } from "./spread_arguments.ts";

export const SPECS_ARGUMENT = {
  flags: ["--specs_type"],
  type: "text",
  choices: ["default", "host", "device"],
  default: "default",
  bare: "default",
  help: "what specs.txt describes",
} as const satisfies Argument;

export const PER_PROCESS_ARGUMENT = {
  flags: ["--per-process"],
  type: "integer",
  min: 1,
  max: 1000,
  metavar: "N",
  help: "the most problems in one process; only fft_bench takes more than 1 [up to 64 for fft_bench, else 1]",
} as const satisfies Argument;

const EACH = { type: "text", many: "repeat" } as const;

const ARGUMENTS = inGroup("the bench", {
  benches: {
    ...EACH,
    flags: ["-w", "--bench"],
    metavar: "BENCH",
    help: "a program, a .ts script or a command with arguments; one for each side",
  },
  libraries: { ...EACH, flags: ["-i", "--lib"], metavar: "LIB", help: "a library for the bench to load, as a side" },
  outs: { ...EACH, flags: ["-o", "--out"], metavar: "DIR", help: "the directory of each side [out0, out1, ...]" },
  list: { flags: ["-l", "--list"], type: "switch", help: "print the problems and run none" },
  json: { flags: ["--json"], type: "switch", help: "with --list, print a JSON object a line" },
  trials: {
    flags: ["-N", "--ntrial"],
    type: "integer",
    min: 1,
    default: 20,
    metavar: "N",
    help: "timed launches of a problem in each process",
  },
  perProcess: PER_PROCESS_ARGUMENT,
  device: { flags: ["-g", "--device"], type: "integer", min: 0, metavar: "N", help: "the GPU to use [0]" },
  sequence: {
    flags: ["--sequence"],
    type: "integer",
    choices: [0, 1, 2],
    help: "several libraries' trials: 0 shuffled, 1 alternating, 2 in turn [0]",
  },
  hipskip: { flags: ["--hipskip"], type: "toggle", help: "skip a problem on a HIP error, rather than fail it [on]" },
  accutest: {
    flags: ["-t", "--accutest"],
    type: "text",
    metavar: "PROGRAM",
    help: "rocfft-test: warn of problems that none of its accuracy tests covers",
  },
  specsType: SPECS_ARGUMENT,
  ...SELECTION_ARGUMENTS,
  ...SPREAD_ARGUMENTS,
  ...RUN_ARGUMENTS,
  significance: { ...JUDGE_ARGUMENTS.significance, help: "with --rounds auto, the chance of a false verdict [0.05]" },
  threshold: { ...JUDGE_ARGUMENTS.threshold, help: "with --rounds auto, the margin of `same`, such as 5% [2%]" },
});

export const run = defineCommand({
  description: "Times FFT problems into a directory of .dat files for each side.\n" +
    "Exit status: 0 all done; 1 some processes failed; 2 bad usage, or the run could not go on.",
  examples: [
    "rocfft_perf run -w rocfft-bench -o out -X 4096 -C -f single",
    "rocfft_perf run -S qa -S mine.yaml:small --list",
    "rocfft_perf run -S strongScaling --ngpus 8 -w rocfft-bench -o out",
    "rocfft_perf run --rounds 10 -w old/rocfft-bench -o old -w new/rocfft-bench -o new",
    'rocfft_perf run --rounds auto -S qa -w "fft_bench --lib old/libcufft.so" -w "fft_bench --lib new/libcufft.so"',
    "rocfft_perf run --rounds 10 -w dyna-rocfft-bench -i old/librocfft.so -i new/librocfft.so",
  ],
  arguments: ARGUMENTS,
  usual: ["benches", "libraries", "outs", "suites", "list", "rounds", "trials", "resume"],
  async run(flags, globals: GlobalOptions) {
    if (flags.json && !flags.list) throw new UserError("--json says how --list prints. Add --list, or leave it out.");
    if (flags.rounds !== "auto" && (flags.significance ?? flags.threshold) !== undefined) {
      throw new UserError("--significance and --threshold need --rounds auto. Otherwise give them to `test`.");
    }
    const problems = await selectProblems(flags);
    if (flags.list) {
      listProblems(problems, flags);
      return 0;
    }
    const { runBenches } = await import("../run/run.ts");
    return await runBenches([...problems], {
      ...flags,
      ...globals,
      run: runSettingsOf(flags),
      compare: compareOptionsOf(flags),
    });
  },
});
