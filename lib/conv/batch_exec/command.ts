import { defineCommand } from "../../cli/command.ts";
import { gateOf, JUDGE_ARGUMENTS, VERDICT_ARGUMENTS } from "../../cli/flags/judging.ts";
import { REPORT_ARGUMENTS, reportsOf } from "../../cli/flags/reporting.ts";
import { RUN_ARGUMENTS, runSettingsOf } from "../../cli/flags/running.ts";
import { CK_ARGUMENTS } from "../ck_arguments.ts";

const ARGUMENTS = {
  list: {
    flags: ["--cmd_list"],
    type: "text",
    required: true,
    metavar: "FILE",
    help: "a list, log, CSV or script of MIOpenDriver or ckProfiler commands; - is stdin",
  },
  out: { flags: ["--out_csv"], type: "text", default: "results.csv", metavar: "FILE", help: "the results" },
  drivers: {
    flags: ["--driver"],
    type: "text",
    many: "repeat",
    metavar: "PROGRAM",
    help: "run this in place of each line's program; give two for a verdict",
  },
  envs: {
    flags: ["--env"],
    type: "text",
    many: "repeat",
    metavar: "'A=1 B=2'",
    help: "a set of variables for every process; give two sets for a verdict",
  },
  labels: {
    flags: ["-l", "--label"],
    type: "text",
    many: "repeat",
    metavar: "NAME",
    help: "the name of each side of a verdict [ref, new]",
    group: "reports",
  },
  unique: { flags: ["--unique"], type: "switch", help: "one row for each problem, with its calls added up" },
  askedOnly: {
    flags: ["--asked-only"],
    type: "switch",
    help: "time only the directions that -F asks for, not all three",
  },
  noVerify: {
    flags: ["--no-verify"],
    type: "switch",
    help: "do not check results, which can take longer than the run",
  },
  dryRun: { flags: ["-n", "--dry-run"], type: "switch", help: "print the commands, and run and write nothing" },
  top: {
    flags: ["--top"],
    type: "integer",
    min: 0,
    default: 30,
    metavar: "N",
    help: "rows in the summary's tables; 0 means all",
    group: "reports",
  },
  ck: {
    flags: ["--ck"],
    type: "text",
    bare: "",
    metavar: "PROGRAM",
    help: "also time each convolution in ckProfiler, and say which wins; implies --unique and --asked-only",
    group: "ckProfiler",
  },
  ...CK_ARGUMENTS,
  ...RUN_ARGUMENTS,
  ...JUDGE_ARGUMENTS,
  failOn: VERDICT_ARGUMENTS.failOn,
  ...REPORT_ARGUMENTS,
} as const;

export const batchExec = defineCommand({
  description: "Times MIOpenDriver and ckProfiler commands into a CSV, and ranks them by calls x time.\n" +
    "Exit status: 0 all done; 1 something failed, or a verdict is slower; 2 bad usage, or the run could not go on.",
  examples: [
    "batch_exec --cmd_list commands.txt --out_csv results.csv",
    "batch_exec --cmd_list train.log --unique --asked-only --no-verify --gpus all",
    "batch_exec --cmd_list train.log --driver MIOpenDriver --ck ckProfiler",
    "batch_exec --cmd_list commands.txt --driver old/MIOpenDriver --driver new/MIOpenDriver --rounds auto",
  ],
  arguments: ARGUMENTS,
  usual: ["out", "drivers", "envs", "unique", "askedOnly", "noVerify", "dryRun", "resume"],
  async run(flags) {
    const { noVerify, ckVersion, layout, splitK } = flags;
    const options = { ...flags, commands: { noVerify, ckVersion, layout, splitK }, run: runSettingsOf(flags) };
    return await (await import("./main.ts")).runBatch(options, gateOf(flags), reportsOf(flags));
  },
});
