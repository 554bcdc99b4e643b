import { type Argument, type Arguments, defineCommand, type Values } from "../../cli/command.ts";
import { UserError } from "../../core/errors.ts";
import { joinLines } from "../../core/text.ts";
import { formatProblemJson, formatProblemRecord } from "../../fft/listing.ts";
import type { Problem } from "../../fft/problem.ts";
import { printText, stdoutClosed } from "../../system/terminal.ts";
import { RUN_ARGUMENTS } from "../running.ts";
import type { GlobalOptions } from "../../workloads/fft/options.ts";
import { selectProblems } from "../../workloads/fft/suites/select.ts";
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

const LINES_AT_ONCE = 64;

function listProblems(problems: Iterable<Problem>, format: (problem: Problem) => string): void {
  const lines: string[] = [];
  for (const problem of problems) {
    if (lines.push(format(problem)) < LINES_AT_ONCE) continue;
    printText(joinLines(lines.splice(0)));
    if (stdoutClosed()) return;
  }
  printText(joinLines(lines));
}

const ARGUMENTS = {
  benches: {
    flags: ["-w", "--bench"],
    type: "text",
    many: "repeat",
    metavar: "BENCH",
    help: "a program, a .ts script or a command with arguments; one for each side",
  },
  libraries: {
    flags: ["-i", "--lib"],
    type: "text",
    many: "repeat",
    metavar: "LIB",
    help: "a library for the bench to load; one for each side",
  },
  outs: {
    flags: ["-o", "--out"],
    type: "text",
    many: "repeat",
    metavar: "DIR",
    help: "the directory of each side [out0, out1, ...]",
  },
  list: { flags: ["-l", "--list"], type: "switch", help: "print the problems and run none" },
  json: { flags: ["--json"], type: "switch", help: "with --list, print a JSON object a line" },
  trials: {
    flags: ["-N", "--ntrial"],
    type: "integer",
    min: 1,
    default: 20,
    metavar: "N",
    help: "timed launches in each process",
  },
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
} as const satisfies Arguments;

export type RunCommandFlags = Values<typeof ARGUMENTS>;

export const run = defineCommand({
  description: "Times FFT problems, one process each, into a directory of .dat files for each side.\n" +
    "Exit status: 0 all done; 1 some processes failed; 2 bad usage, or the run could not go on.",
  examples: [
    "rocfft_perf run -w rocfft-bench -o out -X 4096 -C -f single",
    "rocfft_perf run -S qa -S mine.yaml:small --list",
    "rocfft_perf run -S strongScaling --ngpus 8 -w rocfft-bench -o out",
    "rocfft_perf run --rounds 10 -w old/rocfft-bench -o old -w new/rocfft-bench -o new",
    "rocfft_perf run --rounds 10 -w dyna-rocfft-bench -i old/librocfft.so -i new/librocfft.so",
  ],
  arguments: ARGUMENTS,
  async run(flags, globals: GlobalOptions) {
    if (flags.json && !flags.list) throw new UserError("--json says how --list prints. Add --list, or leave it out.");
    const problems = await selectProblems(flags);
    if (!flags.list) {
      return await (await import("./run_benches.ts")).runBenches([...problems], { ...flags, ...globals });
    }
    listProblems(problems, flags.json ? formatProblemJson : formatProblemRecord);
    return 0;
  },
});
