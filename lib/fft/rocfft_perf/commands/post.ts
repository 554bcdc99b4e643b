import { type Argument, defineCommand } from "../../../cli/command.ts";
import { compareOptionsOf, JUDGE_ARGUMENTS } from "../../../cli/flags/judging.ts";
import type { GlobalOptions } from "../options.ts";
import { COMPARING_ARGUMENTS } from "./comparing.ts";

export const CONFIDENCE_ARGUMENT = {
  flags: ["--confidence"],
  type: "text",
  choices: ["bootstrap", "stdev"],
  default: "bootstrap",
  help: "the interval of each run's times",
} as const satisfies Argument;

export const post = defineCommand({
  description: "Writes each token's median and interval beside its .dat file (.mdat, .ptsdat), and with two or more\n" +
    "runs the speedups and p-values into DOC (.sdat).",
  examples: ["rocfft_perf post doc old new", "rocfft_perf post doc a-old a-new b-old b-new --ngroup 2 --method mwu"],
  arguments: {
    output: COMPARING_ARGUMENTS.output,
    runs: COMPARING_ARGUMENTS.runs,
    groupSize: COMPARING_ARGUMENTS.groupSize,
    confidence: CONFIDENCE_ARGUMENT,
    measure: JUDGE_ARGUMENTS.measure,
    method: JUDGE_ARGUMENTS.method,
  },
  async run(flags, { verbose }: GlobalOptions) {
    const { postRuns } = await import("../analysis/post.ts");
    await postRuns({ ...flags, compare: compareOptionsOf(flags), verbose });
    return 0;
  },
});
