import { type Argument, defineCommand, inGroup, type Values } from "../../../cli/command.ts";
import { compareOptionsOf, JUDGE_ARGUMENTS } from "../../../cli/flags/judging.ts";
import { RUN_ARGUMENTS, runSettingsOf } from "../../../cli/flags/running.ts";
import { UserError } from "../../../core/errors.ts";
import { PRECISIONS } from "../../problem.ts";
import {
  type LogSettings,
  PER_PROCESS_ARGUMENT,
  SPECS_ARGUMENT,
  SPREAD_ARGUMENTS,
  spreadOf,
  SUITE_ARGUMENT,
} from "../flags.ts";
import { GREATEST_LENGTH, LEAST_LENGTH, selectProblems } from "../suites/select.ts";
import { listProblems } from "./listing.ts";
import type { RunCommandSettings } from "./main.ts";

function lengthFlag(short: string, name: string) {
  const [bound, fallback] = name.endsWith("min") ? ["least", LEAST_LENGTH] : ["greatest", GREATEST_LENGTH];
  const help = `the ${bound} length of ${name[0]} [${fallback}; any in a suite]`;
  return { flags: [`-${short}`, `--${name}`], type: "integer", min: 1, metavar: "N", help } as const satisfies Argument;
}

/** The flags that choose problems. */
const SELECTION_ARGUMENTS = inGroup("choosing problems", {
  suites: SUITE_ARGUMENT,
  radix: { flags: ["-r", "--radix"], type: "integer", min: 2, metavar: "N", help: "the factor between lengths [2]" },
  xmin: lengthFlag("x", "xmin"),
  xmax: lengthFlag("X", "xmax"),
  ymin: lengthFlag("y", "ymin"),
  ymax: lengthFlag("Y", "ymax"),
  zmin: lengthFlag("z", "zmin"),
  zmax: lengthFlag("Z", "zmax"),
  nbatch: {
    flags: ["-b", "--nbatch"],
    type: "integer",
    min: 1,
    metavar: "N",
    help: "the batch size [1; or a suite's own]",
  },
  direction: {
    flags: ["-D", "--direction"],
    type: "integer",
    choices: [-1, 1],
    help: "only forward (-1) or backward (1)",
  },
  inplace: { flags: ["-I", "--inplace"], type: "switch", help: "only in-place transforms" },
  outplace: { flags: ["-O", "--outplace"], type: "switch", help: "only out-of-place transforms" },
  real: { flags: ["-R", "--real"], type: "switch", help: "only real transforms" },
  complex: { flags: ["-C", "--complex"], type: "switch", help: "only complex transforms" },
  precisions: {
    flags: ["-f", "--precision"],
    type: "text",
    choices: PRECISIONS,
    many: "repeat",
    help: "only these [single, double]",
  },
  dimensions: {
    flags: ["-d", "--dimension"],
    type: "integer",
    choices: [1, 2, 3],
    many: "repeat",
    help: "only these [1; any in a suite]",
  },
});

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

function settingsOf(flags: Values<typeof ARGUMENTS>, log: LogSettings): RunCommandSettings {
  const { benches, libraries, outs, sequence, hipskip = true, device, mpExec, perProcess, accutest } = flags;
  return {
    benches: { commands: benches, libraries, outs, sequence },
    devices: { spread: spreadOf(flags), device, mpExec },
    accutest,
    timing: {
      run: runSettingsOf(flags),
      trials: { ntrial: flags.trials, sequence: sequence ?? 0, hipskip },
      perProcess,
      specs: flags.specsType,
      compare: compareOptionsOf(flags),
      log,
    },
  };
}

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
  async run(flags, log: LogSettings) {
    if (flags.json && !flags.list) throw new UserError("--json says how --list prints. Add --list, or leave it out.");
    if (flags.rounds !== "auto" && (flags.significance ?? flags.threshold) !== undefined) {
      throw new UserError("--significance and --threshold need --rounds auto. Otherwise give them to `test`.");
    }
    const problems = await selectProblems(flags);
    if (flags.list) {
      listProblems(problems, flags);
      return 0;
    }
    return await (await import("./main.ts")).runBenches([...problems], settingsOf(flags, log));
  },
});
