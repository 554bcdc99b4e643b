import { defineCommand } from "../../cli/command.ts";
import { UserError } from "../../core/errors.ts";
import { formatProblemRecord } from "../../fft/listing.ts";
import { print, warn } from "../../system/terminal.ts";
import { RUN_ARGUMENTS } from "../running.ts";
import type { GlobalFlags } from "./group.ts";
import { SELECTION_ARGUMENTS, selectProblems } from "./selection.ts";

export const run = defineCommand({
  description: "Times FFT problems, one process each, into a directory of .dat files for each side.\n" +
    "Exit status: 0 all done; 1 some processes failed; 2 bad usage, or the run could not go on.",
  examples: [
    "rocfft_perf run -w rocfft-bench -o out -X 4096 -C -f single",
    "rocfft_perf run --rounds 10 -w old/rocfft-bench -o old -w new/rocfft-bench -o new",
    "rocfft_perf run --rounds 10 -w dyna-rocfft-bench -i old/librocfft.so -i new/librocfft.so",
  ],
  arguments: {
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
      default: 0,
      help: "several libraries' trials: 0 shuffled, 1 alternating, 2 in turn",
    },
    hipskip: { flags: ["--hipskip"], type: "toggle", help: "skip a problem on a HIP error, rather than fail it [on]" },
    specsType: {
      flags: ["--specs_type"],
      type: "text",
      choices: ["default", "host", "device"],
      default: "default",
      bare: "default",
      help: "what specs.txt describes",
    },
    ...RUN_ARGUMENTS,
    ...SELECTION_ARGUMENTS,
  },
  async run(flags, globals: GlobalFlags) {
    const problems = selectProblems(flags);
    if (flags.list) {
      for (const problem of problems) print(formatProblemRecord(problem));
      return 0;
    }
    if (flags.device !== undefined && flags.gpus !== undefined) {
      throw new UserError("--device and --gpus both choose GPUs. Give one of them.");
    }
    const [{ arrangeBenches }, { timeProblems }] = await Promise.all([import("./sides.ts"), import("./timing.ts")]);
    const { device = 0, hipskip = true } = flags;
    const { measurements } = await timeProblems(problems, {
      ...flags,
      ...globals,
      benches: arrangeBenches(flags),
      device,
      hipskip,
    });
    if (measurements.some(({ status }) => status === "failed")) return 1;
    if (measurements.every(({ status }) => status === "skipped")) {
      warn(`every problem was skipped: ${measurements[0]?.detail}`);
    }
    return 0;
  },
});
