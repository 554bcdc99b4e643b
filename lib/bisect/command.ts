import { defineCommand } from "../cli/command.ts";
import { ARGUMENTS } from "./flags.ts";

export const bisect = defineCommand({
  description: "Finds the commit that made a benchmark slower or faster, and confirms it against its parent.\n" +
    "Exit status: 0 found; 1 the ends do not differ, or the range stays open; 2 bad input, or an end does not build; " +
    "3 no answer to whether the ends differ.",
  examples: [
    "bisect v1.2 main --build 'make bench' --bench ./bench",
    "bisect v1.2 main --build 'cmake -B b && cmake --build b' --bench b/bench --filter gemm --slurm",
    "bisect HEAD~50 HEAD --bench 'python bench.py' --metric time: --unit ms --first-parent --json found.json",
  ],
  arguments: ARGUMENTS,
  inherits: [
    "bench",
    "build",
    "repository",
    "buildDir",
    "filter",
    "case",
    "env",
    "cwd",
    "prepares",
    "warmup",
    "profile",
    "profileRange",
    "metric",
    "format",
    "value",
    "unit",
    "higherIsBetter",
    "timeout",
    "gpus",
    "waitIdle",
    "slurm",
    "shards",
    "sbatch",
    "measure",
    "significance",
    "threshold",
    "allowBias",
  ],
  usual: ["build", "filter", "metric", "threshold", "find", "firstParent", "skip", "resume", "out"],
  run: async (flags) => (await import("./main.ts")).runBisect(flags),
});
