import { defineCommand, inGroup } from "../cli/command.ts";
import { BENCHMARK_ARGUMENTS, BUILD_ARGUMENTS } from "../cli/flags/benchmarking.ts";
import { gateOf, LABELS_ARGUMENT, VERDICT_ARGUMENTS } from "../cli/flags/judging.ts";
import { reportsOf } from "../cli/flags/reporting.ts";
import { RUN_ARGUMENTS } from "../cli/flags/running.ts";
import { SWEEP_ARGUMENTS, TUNING_ARGUMENTS } from "../cli/flags/sweeping.ts";

const EACH = { type: "text", many: "repeat" } as const;

const ARGUMENTS = inGroup("running", {
  commands: {
    flags: ["COMMAND"],
    type: "text",
    many: "list",
    help: "the reference, then what to judge. No shell runs them. {out} stands for a file to write the results to",
  },
  envs: { ...EACH, flags: ["--env"], metavar: "'A=1 B=2'", help: "variables; with one command, each --env is a side" },
  cwds: { ...EACH, flags: ["--cwd"], metavar: "DIR", help: "where to run; with one command, each --cwd is a side" },
  refs: { ...EACH, flags: ["--commit"], metavar: "REF", help: "a side; with one, the other is the working tree" },
  alone: { flags: ["--alone"], type: "switch", help: "time one --commit by itself, as a baseline", group: "commits" },
  ...BUILD_ARGUMENTS,
  clean: {
    flags: ["--clean"],
    type: "switch",
    help: "delete the builds that are kept; needs no COMMAND",
    group: "commits",
  },
  ...SWEEP_ARGUMENTS,
  baseline: {
    flags: ["--baseline"],
    type: "text",
    metavar: "T=32,U=1",
    help: "the --param values to beat [the first]",
    group: "sweeping",
  },
  ...TUNING_ARGUMENTS,
  out: { flags: ["-o", "--out"], type: "text", default: "versus-results", metavar: "DIR", help: "where results go" },
  ...BENCHMARK_ARGUMENTS,
  ...RUN_ARGUMENTS,
  rounds: { ...RUN_ARGUMENTS.rounds, default: "auto" },
  ...VERDICT_ARGUMENTS,
  labels: { ...LABELS_ARGUMENT, help: "a name for each side, in order" },
});

export const versus = defineCommand({
  description: "Runs benchmarks in interleaved rounds, and says whether each later one is faster than the first, " +
    "slower or the same.\nOne command alone is timed and stored as a baseline. With --param, it names the best values instead.\n" +
    "Exit status: 0 nothing slower; 1 a case is slower or now fails; 2 bad input, a failed build, or nothing to compare.",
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
  run: async (flags) => (await import("./main.ts")).runVersus(flags, gateOf(flags), reportsOf(flags)),
});
