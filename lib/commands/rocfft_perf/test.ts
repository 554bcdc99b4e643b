import { defineCommand } from "../../cli/command.ts";
import { UserError } from "../../core/errors.ts";
import { joinLines, plural } from "../../core/text.ts";
import { formatTest } from "../../workloads/fft/analysis/counts.ts";
import { note, printText } from "../../system/terminal.ts";
import { exitStatusOf, JUDGE_ARGUMENTS } from "../judging.ts";
import { readRunTokens } from "../../experiment/run_directory.ts";
import { checkLabels, compareRuns, COMPARING_ARGUMENTS, noteWhatIsLeftOut } from "./comparing.ts";
import type { GlobalOptions } from "../../workloads/fft/options.ts";

export const test = defineCommand({
  description:
    "Counts the faster and slower cases of two runs. With rounds it judges by process, as `compare` does;\n" +
    "with one process a case it decides as the original does, by Mood's test and Bonferroni's correction.\n" +
    "Exit status: 0 nothing slower; 1 a case is slower or now fails; 2 bad input, or nothing to compare.",
  examples: ["rocfft_perf test old new", "rocfft_perf -v test old new --method mwu -l main -l patched"],
  arguments: { runs: COMPARING_ARGUMENTS.runs, labels: COMPARING_ARGUMENTS.labels, ...JUDGE_ARGUMENTS },
  run({ runs, labels, ...flags }, { verbose }: GlobalOptions) {
    if (runs.length !== 2) {
      throw new UserError(`test compares two runs, and got ${plural(runs.length, "run")}. Give REF and NEW.`);
    }
    checkLabels(labels, runs);
    const sets = runs.map((run, i) => readRunTokens(run, labels[i] ?? ["reference", "test"][i]));
    const comparisons = compareRuns(sets, { ...flags, intervals: false }).flat();
    noteWhatIsLeftOut(comparisons);
    const status = exitStatusOf(comparisons);
    printText(joinLines(formatTest(comparisons[0]!, verbose)));
    const { settings, counts } = comparisons[0]!;
    if (settings.by === "process" && counts.inconclusive > 0) {
      note(`${plural(counts.inconclusive, "case")} in nh0 may still have changed. \`compare\` shows their intervals.`);
    }
    return status;
  },
});
