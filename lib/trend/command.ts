import { type Arguments, defineCommand } from "../cli/command.ts";
import {
  compareOptionsOf,
  filterOf,
  JUDGE_ARGUMENTS,
  parseThreshold,
  PASS_ARGUMENTS,
  VERDICT_ARGUMENTS,
} from "../cli/flags/judging.ts";
import { READ_ARGUMENTS, readOptionsOf, SETS_ARGUMENT } from "../cli/flags/reading.ts";
import { FORMAT_ARGUMENTS, REPORT_ARGUMENTS, reportsOf } from "../cli/flags/reporting.ts";

const ARGUMENTS = {
  paths: {
    ...SETS_ARGUMENT,
    help: "the results of each night or commit, oldest first: anything that compare reads",
  },
  order: {
    flags: ["--order"],
    type: "text",
    choices: ["given", "date"],
    help: "take the sets exactly as given, or by their stored dates [as given, but night-2 before night-10]",
  },
  side: { flags: ["--side"], type: "text", metavar: "LABEL", help: "the side to follow in runs of several [the last]" },
  filter: VERDICT_ARGUMENTS.filter,
  threshold: { ...JUDGE_ARGUMENTS.threshold, default: "2%", help: "call no change smaller than this" },
  significance: { ...JUDGE_ARGUMENTS.significance, default: 0.05, help: "the chance of calling any false change" },
  recent: {
    flags: ["--recent"],
    type: "integer",
    min: 0,
    default: 5,
    metavar: "N",
    help: "exit 1 for a slowdown that began or grew within the last N sets",
  },
  ...PASS_ARGUMENTS,
  ...READ_ARGUMENTS,
  ...FORMAT_ARGUMENTS,
  csv: { ...REPORT_ARGUMENTS.csv, help: "write the changes as CSV; - is stdout" },
  json: { ...REPORT_ARGUMENTS.json, help: "write the changes as JSON; - is stdout" },
  font: REPORT_ARGUMENTS.font,
  bencher: { ...REPORT_ARGUMENTS.bencher, help: "write the newest set in Bencher Metric Format; - is stdout" },
  "github-benchmark": {
    ...REPORT_ARGUMENTS["github-benchmark"],
    help: "write the newest set for github-action-benchmark; - is stdout",
  },
} as const satisfies Arguments;

export const trend = defineCommand({
  description: "Finds where each case became slower or faster in a history of results.\n" +
    "Exit status: 0 nothing new; 1 a recent slowdown stands, or a case now fails; 2 bad input; 3 no answer.",
  examples: [
    "trend nightly/* --html trend.html",
    "trend results/*.json --order date --threshold 5% --recent 7 --markdown comment.md",
  ],
  arguments: ARGUMENTS,
  inherits: ["threshold", "significance", "ruleOut", "allowMissing", "allowBias"],
  usual: ["order", "side", "filter", "threshold", "recent", "markdown", "html"],
  async run({ paths, order, side, significance, recent, ...flags }) {
    const filter = filterOf(flags.filter);
    const { ruleOut, allowMissing, allowBias, caseRules } = compareOptionsOf({ ...flags, threshold: undefined });
    const history = { order, side, filter, caseRules, read: readOptionsOf(flags) };
    const threshold = parseThreshold(flags.threshold);
    const judging = { threshold, significance, recent, ruleOut, allowMissing, allowBias };
    return await (await import("./main.ts")).followTrend({ paths, history, judging, reports: reportsOf(flags) });
  },
});
