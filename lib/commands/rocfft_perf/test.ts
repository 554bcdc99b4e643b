import { defineCommand } from "../../cli/command.ts";
import { isJudged } from "../../compare/compare.ts";
import type { CaseComparison, Comparison } from "../../compare/types.ts";
import { UserError } from "../../core/errors.ts";
import { formatPythonFloat } from "../../core/numbers.ts";
import { joinLines, plural } from "../../core/text.ts";
import { geometricMean, mean } from "../../stats/summary.ts";
import { note, printText } from "../../system/terminal.ts";
import { exitStatusOf, JUDGE_ARGUMENTS } from "../judging.ts";
import { readRunTokens } from "../run_directory.ts";
import { checkLabels, compareRuns, COMPARING_ARGUMENTS, noteWhatIsLeftOut } from "./comparing.ts";
import type { GlobalFlags } from "./group.ts";

/** The counts and geometric means, in the original's words. `reading` stands where its verbose output has it. */
export function formatCounts(comparison: Comparison, reading: readonly string[] = []): string[] {
  const { counts, cases, reference, candidate } = comparison;
  const judged = cases.filter(isJudged).length;
  const changed = [...changesOf(comparison, "slower"), ...changesOf(comparison, "faster")];
  return [
    `ncompare: ${judged}`,
    `nh0: ${judged - changed.length}`,
    `nh1: ${changed.length}`,
    `faster (${candidate.label} wins): ${counts.faster}`,
    `slower (${reference.label} wins): ${counts.slower}`,
    `geomean (significant cases): ${formatPythonFloat(geometricMean(changed.map(({ speedup }) => speedup)))}`,
    ...reading,
    `geomean: ${formatPythonFloat(comparison.geomean?.speedup ?? NaN)}`,
  ];
}

/** The changed cases with their centres. Unless told otherwise, a t test shows the means that it compared. */
function changesOf(
  { cases, settings }: Comparison,
  verdict: CaseComparison["verdict"],
): { name: string; centres: number[]; speedup: number }[] {
  const showsMeans = settings.method === "ttest" && settings.measure === undefined;
  return cases.filter((item) => item.verdict === verdict).map(({ name, reference, candidate, speedup }) => {
    const centres = [reference!, candidate!].map((side) => showsMeans ? mean(side.values) : side.centre!);
    return { name, centres, speedup: showsMeans ? centres[0]! / centres[1]! : speedup! };
  });
}

function formatTest(comparison: Comparison, verbose: boolean): string[] {
  const { settings, reference, candidate } = comparison;
  const reading = verbose ? [`reading ${reference.source}`, `reading ${candidate.source}`] : [];
  const list = (verdict: "faster" | "slower"): string[] => [
    `${verdict}:`,
    ...changesOf(comparison, verdict).map(({ name, centres }) =>
      `['${name}', ${centres.map(formatPythonFloat).join(", ")}]`
    ),
  ];
  return [
    `statistical test: ${settings.method}`,
    `significance: ${formatPythonFloat(settings.significance)}`,
    `multi-hypothesis framework: ${settings.correction}`,
    ...reading,
    `reference data: ${reference.source} ${reference.label}`,
    `comparison data: ${candidate.source} ${candidate.label}`,
    "",
    ...(verbose ? [...reading, ...list("faster"), ...list("slower")] : []),
    ...formatCounts(comparison, reading),
  ];
}

export const test = defineCommand({
  description:
    "Counts the faster and slower cases of two runs. With rounds it judges by process, as `compare` does;\n" +
    "with one process a case it decides as the original does, by Mood's test and Bonferroni's correction.\n" +
    "Exit status: 0 nothing slower; 1 a case is slower or now fails; 2 bad input, or nothing to compare.",
  examples: ["rocfft_perf test old new", "rocfft_perf -v test old new --method mwu -l main -l patched"],
  arguments: { runs: COMPARING_ARGUMENTS.runs, labels: COMPARING_ARGUMENTS.labels, ...JUDGE_ARGUMENTS },
  run({ runs, labels, ...flags }, { verbose }: GlobalFlags) {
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
