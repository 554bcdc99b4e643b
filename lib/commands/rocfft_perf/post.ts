import { type Arguments, defineCommand } from "../../cli/command.ts";
import { print, warn } from "../../system/terminal.ts";
import { writeSpeedups, writeSummaries } from "../../workloads/fft/analysis/post_files.ts";
import { JUDGE_ARGUMENTS, nothingToCompare } from "../judging.ts";
import { readRunTokens } from "../../experiment/run_directory.ts";
import { compareRuns, COMPARING_ARGUMENTS, noteWhatIsLeftOut } from "./comparing.ts";
import type { GlobalOptions } from "../../workloads/fft/options.ts";

export const CONFIDENCE_ARGUMENT = {
  flags: ["--confidence"],
  type: "text",
  choices: ["bootstrap", "stdev"],
  default: "bootstrap",
  help: "the interval of each run's times",
} as const satisfies Arguments[string];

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
  run({ output, runs, ...flags }, { verbose }: GlobalOptions) {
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
