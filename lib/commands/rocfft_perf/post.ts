import { type Arguments, defineCommand } from "../../cli/command.ts";
import type { Comparison } from "../../compare/types.ts";
import { groupBy } from "../../core/collections.ts";
import type { ResultSet } from "../../core/result_set.ts";
import { type Confidence, formatMdat, formatPtsdat, formatSdat, summariseToken } from "../../results/post_tables.ts";
import type { Measure } from "../../stats/summary.ts";
import { makeFolder, removeIfPresent, writeAtomic } from "../../system/files.ts";
import { print, warn } from "../../system/terminal.ts";
import { JUDGE_ARGUMENTS, nothingToCompare } from "../judging.ts";
import { readRunTokens } from "../run_directory.ts";
import { compareRuns, COMPARING_ARGUMENTS, noteWhatIsLeftOut } from "./comparing.ts";
import type { GlobalFlags } from "./group.ts";

export const CONFIDENCE_ARGUMENT = {
  flags: ["--confidence"],
  type: "text",
  choices: ["bootstrap", "stdev"],
  default: "bootstrap",
  help: "the interval of each run's times",
} as const satisfies Arguments[string];

// These files can be made again, so they do not wait for the disk.
const DERIVED = { durable: false } as const;

/** Writes the `.mdat` and `.ptsdat` beside each `.dat` of a run. */
export function writeSummaries(
  set: ResultSet,
  { measure = "median", confidence }: { measure?: Measure; confidence: Confidence },
): void {
  const timed = set.cases.filter(({ observations }) => observations.length > 0);
  for (const [tag, cases] of groupBy(timed, ({ group }) => group!)) {
    const meta = set.groups!.get(tag)!;
    const summaries = cases.map((result) => summariseToken(result, measure, confidence));
    const stem = `${set.source}/${tag}`;
    const tracking = formatPtsdat(meta, summaries);
    writeAtomic(`${stem}.mdat`, formatMdat(meta, summaries), DERIVED);
    if (tracking !== undefined) writeAtomic(`${stem}.ptsdat`, tracking, DERIVED);
    else removeIfPresent(`${stem}.ptsdat`);
  }
}

/** Writes the `.sdat` files. A group's first comparison has the original's name, and its k-th `group_<g>.<k>-`. */
export function writeSpeedups(groups: readonly (readonly Comparison[])[], folder: string): void {
  makeFolder(folder);
  groups.forEach((comparisons, group) =>
    comparisons.forEach(({ cases, reference }, index) => {
      const shared = cases.filter(({ speedup }) => speedup !== undefined);
      for (const [tag, rows] of groupBy(shared, (item) => item.group!)) {
        const path = `${folder || "."}/group_${group}${index > 0 ? `.${index + 1}` : ""}-${tag}.sdat`;
        writeAtomic(path, formatSdat(reference.groups!.get(tag)!, rows), DERIVED);
      }
    })
  );
}

export const post = defineCommand({
  description: "Writes each token's median and interval beside its .dat file (.mdat, .ptsdat), and with two or more\n" +
    "runs the speedups and p-values into DOC (.sdat).",
  examples: ["rocfft_perf post doc old new", "rocfft_perf post doc a-old a-new b-old b-new --ngroup 2 --method mwu"],
  arguments: {
    output: COMPARING_ARGUMENTS.output,
    runs: COMPARING_ARGUMENTS.runs,
    ngroup: COMPARING_ARGUMENTS.ngroup,
    confidence: CONFIDENCE_ARGUMENT,
    measure: JUDGE_ARGUMENTS.measure,
    method: JUDGE_ARGUMENTS.method,
  },
  run({ output, runs, ...flags }, { verbose }: GlobalFlags) {
    if (verbose) {
      print(`docdir: ${output}\noutdirs: ['${runs.join("', '")}']\n${runs.map((run) => `reading ${run}`).join("\n")}`);
    }
    const sets = runs.map((run) => readRunTokens(run));
    for (const set of sets) writeSummaries(set, flags);
    const groups = compareRuns(sets, flags);
    const comparisons = groups.flat();
    if (comparisons.length === 0) { for (const warning of sets.flatMap((set) => set.warnings ?? [])) warn(warning); }
    else writeSpeedups(groups, output);
    noteWhatIsLeftOut(comparisons);
    const empty = comparisons.find(({ overall }) => overall === "empty");
    if (empty) throw nothingToCompare(empty);
    return 0;
  },
});
