import type { Arguments } from "../../cli/command.ts";
import { compareSets, isJudged } from "../../compare/compare.ts";
import type { Comparison } from "../../compare/types.ts";
import { UserError } from "../../core/errors.ts";
import type { ResultSet } from "../../core/result_set.ts";
import { plural, printable } from "../../core/text.ts";
import { note } from "../../system/terminal.ts";
import { compareOptionsOf, type JudgeFlags, LABELS_ARGUMENT, warnOfDoubts } from "../judging.ts";

/** The arguments that `post`, `test` and the reports choose from. */
export const COMPARING_ARGUMENTS = {
  output: { flags: ["DOC"], type: "text", required: true, help: "the directory to write into" },
  runs: { flags: ["RUN"], type: "text", many: "list", required: true, help: "run directories, the reference first" },
  labels: LABELS_ARGUMENT,
  ngroup: {
    flags: ["--ngroup"],
    type: "integer",
    min: 1,
    metavar: "N",
    help: "cut the runs into groups of N, each led by its reference",
  },
} as const satisfies Arguments;

export function checkLabels(labels: readonly string[], runs: readonly string[]): void {
  if (labels.length <= runs.length) return;
  throw new UserError(
    `--label is given ${labels.length} times for ${plural(runs.length, "run")}. Give at most one for each.`,
  );
}

/** The comparisons of each group of runs with its first. With one process a case they decide as the original does. */
export function compareRuns(
  sets: readonly ResultSet[],
  flags: Partial<JudgeFlags> & { ngroup?: number; intervals?: boolean },
): Comparison[][] {
  const size = flags.ngroup ?? sets.length;
  const options = { ...compareOptionsOf(flags), intervals: flags.intervals, by: "auto", withinGroups: true } as const;
  return Array.from({ length: Math.ceil(sets.length / size) }, (_, group) => {
    const [reference, ...others] = sets.slice(group * size, (group + 1) * size);
    return others.map((other) => compareSets(reference!, other, options));
  });
}

/** Says on stderr what the original's output has no place for: the doubts, and the cases not judged in full. */
export function noteWhatIsLeftOut(comparisons: readonly Comparison[]): void {
  for (const { cases } of comparisons) {
    for (const item of cases.filter((item) => !isJudged(item) || item.note !== undefined)) {
      note(printable(`${item.verdict}: ${item.name}: ${item.note}`));
    }
  }
  warnOfDoubts(comparisons);
}
