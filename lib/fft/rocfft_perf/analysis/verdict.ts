import { UserError } from "../../../core/errors.ts";
import { joinLines, plural } from "../../../core/text.ts";
import { publish } from "../../../experiment/publish.ts";
import { readRunTokens } from "../run_directory.ts";
import { formatTest } from "./counts.ts";
import { checkLabels, judgeRuns, noteUnjudgedCases, type RunsOptions } from "./judging.ts";

export interface TestOptions extends RunsOptions {
  verbose: boolean;
}

const DEFAULT_LABELS = ["reference", "test"];

/** Prints how many cases of the second run are faster and slower than in the first. Gives the exit status. */
export async function testRuns(options: TestOptions): Promise<number> {
  const { runs, labels = [], verbose } = options;
  if (runs.length !== 2) {
    throw new UserError(`test compares two runs, and got ${plural(runs.length, "run")}. Give REF and NEW.`);
  }
  checkLabels(options);
  const sets = runs.map((run, index) => readRunTokens(run, labels[index] ?? DEFAULT_LABELS[index]));
  // No interval is printed, and the bootstrap would take most of the time.
  const findings = judgeRuns(sets, { compare: { ...options.compare, intervals: false } });
  const { comparisons } = findings.results;
  noteUnjudgedCases(comparisons);
  // Counts of zero would pass for a result.
  const lines = findings.refusal ? [] : comparisons.flatMap((comparison) => formatTest(comparison, verbose));
  const notes = comparisons.filter(({ settings, counts }) => settings.by !== "sample" && counts.inconclusive > 0).map(
    ({ counts }) =>
      `${plural(counts.inconclusive, "case")} in nh0 may still have changed. \`compare\` shows their intervals.`,
  );
  return await publish({ ...findings, notes, text: () => joinLines(lines) });
}
