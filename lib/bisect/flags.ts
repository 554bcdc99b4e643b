import { inGroup, type Values } from "../cli/command.ts";
import { BENCHMARK_ARGUMENTS, BUILD_ARGUMENTS } from "../cli/flags/benchmarking.ts";
import { JUDGE_ARGUMENTS, PASS_ARGUMENTS, VERDICT_ARGUMENTS } from "../cli/flags/judging.ts";
import { FORMAT_ARGUMENTS, REPORT_ARGUMENTS } from "../cli/flags/reporting.ts";
import { RUN_ARGUMENTS } from "../cli/flags/running.ts";
import { SWEEP_ARGUMENTS } from "../cli/flags/sweeping.ts";

export const ARGUMENTS = inGroup("running", {
  good: { flags: ["GOOD"], type: "text", required: true, help: "a branch, tag or hash from before the change" },
  bad: { flags: ["BAD"], type: "text", required: true, help: "one from after it" },
  bench: {
    flags: ["--bench"],
    type: "text",
    required: true,
    metavar: "COMMAND",
    help:
      "the benchmark, run in each commit's folder. No shell runs it. {out} stands for a file to write the results to",
  },
  ...BUILD_ARGUMENTS,
  find: {
    flags: ["--find"],
    type: "text",
    choices: ["slower", "faster"],
    help: "the change to look for [slower, unless cases only became faster]",
  },
  firstParent: { flags: ["--first-parent"], type: "switch", help: "name a merge, and do not search its branch" },
  skip: {
    flags: ["--skip"],
    type: "text",
    many: "repeat",
    metavar: "REF",
    help: "step around a commit, or a range A..B, that is known to be broken",
  },
  filter: VERDICT_ARGUMENTS.filter,
  case: { ...SWEEP_ARGUMENTS.case, group: undefined },
  env: { flags: ["--env"], type: "text", metavar: "'A=1 B=2'", help: "variables for the benchmark" },
  cwd: { flags: ["--cwd"], type: "text", metavar: "DIR", help: "where to run it, within each commit's folder" },
  ...BENCHMARK_ARGUMENTS,
  out: { flags: ["-o", "--out"], type: "text", default: "bisect-results", metavar: "DIR", help: "where results go" },
  ...RUN_ARGUMENTS,
  rounds: { ...RUN_ARGUMENTS.rounds, default: "auto", help: "the rounds of each step; auto goes on until it is clear" },
  measure: JUDGE_ARGUMENTS.measure,
  significance: JUDGE_ARGUMENTS.significance,
  threshold: { ...JUDGE_ARGUMENTS.threshold, help: "look for no change smaller than this, such as 3% [0]" },
  allowBias: PASS_ARGUMENTS.allowBias,
  ...FORMAT_ARGUMENTS,
  csv: { ...REPORT_ARGUMENTS.csv, help: "write the steps as CSV; - is stdout" },
  font: REPORT_ARGUMENTS.font,
  json: { ...REPORT_ARGUMENTS.json, help: "write the answer as JSON; - is stdout" },
});

export type BisectFlags = Values<typeof ARGUMENTS>;
