import { defineCommand } from "../../../cli/command.ts";
import { compareOptionsOf, JUDGE_ARGUMENTS } from "../../../cli/flags/judging.ts";
import type { GlobalOptions } from "../options.ts";
import { COMPARING_ARGUMENTS } from "./comparing.ts";

export const test = defineCommand({
  description:
    "Counts the faster and slower cases of two runs. With rounds it judges by process, as `compare` does;\n" +
    "with one process a case it decides as the original does, by Mood's test and Bonferroni's correction.\n" +
    "Exit status: 0 nothing slower; 1 a case is slower or now fails; 2 bad input, or nothing to compare.",
  examples: ["rocfft_perf test old new", "rocfft_perf -v test old new --method mwu -l main -l patched"],
  arguments: { runs: COMPARING_ARGUMENTS.runs, labels: COMPARING_ARGUMENTS.labels, ...JUDGE_ARGUMENTS },
  async run(flags, { verbose }: GlobalOptions) {
    const { testRuns } = await import("../analysis/verdict.ts");
    return testRuns({ ...flags, compare: compareOptionsOf(flags), verbose });
  },
});
