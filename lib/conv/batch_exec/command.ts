import { defineCommand, type Values } from "../../cli/command.ts";
import {
  gateOf,
  JUDGE_ARGUMENTS,
  LABELS_ARGUMENT,
  PASS_ARGUMENTS,
  VERDICT_ARGUMENTS,
} from "../../cli/flags/judging.ts";
import { REPORT_ARGUMENTS, reportsOf } from "../../cli/flags/reporting.ts";
import { RUN_ARGUMENTS, runSettingsOf } from "../../cli/flags/running.ts";
import { UserError } from "../../core/errors.ts";
import { AUTO_ROUNDS_ADVICE } from "../../report/pairs/advice.ts";
import { CK_ARGUMENTS } from "../ck_flags.ts";
import type { BatchSettings } from "./main.ts";
import { arrangeSides, prefixOf } from "./sides.ts";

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
  labels: { ...LABELS_ARGUMENT, metavar: "NAME", help: "the name of each side of a verdict [ref, new]" },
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
  ...PASS_ARGUMENTS,
  failOn: VERDICT_ARGUMENTS.failOn,
  ...REPORT_ARGUMENTS,
} as const;

function settingsOf(flags: Values<typeof ARGUMENTS>): BatchSettings {
  const { drivers, envs, labels, ck, out, noVerify, ckVersion, layout, splitK, dryRun, top } = flags;
  const againstCk = ck !== undefined;
  const run = runSettingsOf(flags);
  const { compare, failOn = [] } = gateOf(flags);
  const sides = arrangeSides({ drivers, envs, labels, ck, out });
  if (!againstCk && (ckVersion ?? layout ?? splitK) !== undefined) {
    throw new UserError("--ck-version, --layout and --split-k say how to convert for CK. Add --ck, or leave them out.");
  }
  if (failOn.length > 0 && (sides.length === 1 || againstCk)) {
    throw new UserError("--fail-on needs a verdict on two drivers or two sets of variables. Leave it out.");
  }
  return {
    list: {
      path: flags.list,
      unique: flags.unique || againstCk,
      askedOnly: flags.askedOnly || againstCk,
      profiler: ck,
      commands: { noVerify, ckVersion, layout, splitK },
    },
    sides,
    prefix: prefixOf(out),
    run,
    dryRun,
    top,
    gate: { compare: { ...compare, moreRounds: AUTO_ROUNDS_ADVICE }, failOn },
    reports: reportsOf(flags),
  };
}

export const batchExec = defineCommand({
  description: "Times MIOpenDriver and ckProfiler commands into a CSV, and ranks them by calls x time.\n" +
    "Exit status: 0 all done; 1 something failed, or a verdict is slower; 2 bad usage, or the run could not go on;\n" +
    "3 two sides have no answer.",
  examples: [
    "batch_exec --cmd_list commands.txt --out_csv results.csv",
    "batch_exec --cmd_list train.log --unique --asked-only --no-verify --gpus all",
    "batch_exec --cmd_list train.log --driver MIOpenDriver --ck ckProfiler",
    "batch_exec --cmd_list commands.txt --driver old/MIOpenDriver --driver new/MIOpenDriver --rounds auto",
  ],
  arguments: ARGUMENTS,
  usual: ["out", "drivers", "envs", "unique", "askedOnly", "noVerify", "dryRun", "resume"],
  run: async (flags) => (await import("./main.ts")).runBatch(settingsOf(flags)),
});
