import { defineCommand } from "../cli/command.ts";
import { ARGUMENTS } from "./flags.ts";

export const versus = defineCommand({
  description: "Runs benchmarks in interleaved rounds, and says whether each later one is faster than the first, " +
    "slower or the same.\nOne command alone is timed and stored as a baseline. With --param, it names the best values instead.\n" +
    "Exit status: 0 nothing slower; 1 a case is slower or now fails; 3 no answer;\n" +
    "2 bad input, a failed build, or nothing to compare.",
  examples: [
    "versus old/bench new/bench --markdown comment.md",
    "versus --commit main --commit HEAD --build 'make bench' ./bench",
    "versus --env TILE=64 --env TILE=128 'python bench.py'",
    "versus --case N=1024,4096 'old/mm {N}' 'new/mm {N}' --metric 'GFLOP/s:' --higher-is-better",
    "versus --param T=16,32,64 --case N=256,4096 './mm {T} {N}' --winners best.json",
    "versus 'old/nv --json {out}' 'new/nv --json {out}' --html report.html",
  ],
  arguments: ARGUMENTS,
  usual: ["refs", "build", "envs", "metric", "threshold", "maxTime", "markdown", "html", "out"],
  run: async (flags) => (await import("./main.ts")).runVersus(flags),
});
