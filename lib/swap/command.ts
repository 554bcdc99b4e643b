import { defineCommand } from "../cli/command.ts";
import { UserError } from "../core/errors.ts";
import { ARGUMENTS } from "./flags.ts";

export const kernelSwap = defineCommand({
  description: "Builds kernel variants in private copies of the project, submits their jobs, and ranks them.\n" +
    "Exit status: 0 all done; 1 bad usage, or a job, check or benchmark failed; a failed build's own status;\n" +
    "3 the benchmark has no answer.",
  examples: [
    "kernel_swap tiled --test --nsys --wait",
    "kernel_swap --all --check '{artifact} --verify' --bench '{artifact} 4096' --html ranking.html",
    "kernel_swap a b --bench '{artifact}' --metric 'GFLOP/s:' --higher-is-better",
    "kernel_swap --param T=16,32,64 --case N=256,4096 --build 'make T={T}' --artifact mm --bench './mm {N}' -j 8",
    "kernel_swap a --build 'make test_gpt2' --artifact test_gpt2",
    "kernel_swap --clean --older-than 0",
  ],
  arguments: ARGUMENTS,
  usual: ["all", "test", "nsys", "ncu", "wait", "check", "bench", "param"],
  ownFiles: ["kernel_swap.yaml", "kernel_swap.yml"],
  async run(flags) {
    if (!flags.list && !flags.clean && !flags.recover) {
      return await (await import("./main.ts")).swap(flags);
    }
    if (["test", "nsys", "ncu", "dryRun", "bench", "check"].some((name) => flags.typed.has(name))) {
      throw new UserError("--list, --clean and --recover build and run nothing. Give them in a command of their own.");
    }
    return await (await import("./housekeeping.ts")).runHousekeeping(flags);
  },
});
