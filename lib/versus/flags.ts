import { type FileFacts, inGroup, type Values } from "../cli/command.ts";
import { BENCHMARK_ARGUMENTS, BUILD_ARGUMENTS } from "../cli/flags/benchmarking.ts";
import { LABELS_ARGUMENT, VERDICT_ARGUMENTS } from "../cli/flags/judging.ts";
import { RUN_ARGUMENTS } from "../cli/flags/running.ts";
import { SWEEP_ARGUMENTS, TUNING_ARGUMENTS } from "../cli/flags/sweeping.ts";

const EACH = { type: "text", many: "repeat" } as const;

export const ARGUMENTS = inGroup("running", {
  commands: {
    flags: ["COMMAND"],
    type: "text",
    many: "list",
    help: "the reference, then what to judge. No shell runs them. {out} stands for a file to write the results to",
  },
  envs: {
    ...EACH,
    flags: ["--env"],
    metavar: "'A=1 B=2'",
    help: "variables of the benchmark, not of --build; with one command, each --env is a side",
  },
  cwds: { ...EACH, flags: ["--cwd"], metavar: "DIR", help: "where to run; with one command, each --cwd is a side" },
  refs: { ...EACH, flags: ["--commit"], metavar: "REF", help: "a side; with one, the other is the working tree" },
  checks: {
    ...EACH,
    flags: ["--check"],
    metavar: "COMMAND",
    help: "test each side once before it is timed; it passes by exiting with 0. {command} is the side's COMMAND",
  },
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

export type VersusFlags = Values<typeof ARGUMENTS> & FileFacts;
