// The commands that compare run directories: `post`, `test`, `html`, `pdf` and `docx`.
import { type Arguments, type Command, defineCommand } from "../../../cli/command.ts";
import {
  compareOptionsOf,
  JUDGE_ARGUMENTS,
  type JudgeFlags,
  LABELS_ARGUMENT,
  PASS_ARGUMENTS,
} from "../../../cli/flags/judging.ts";
import { CHART_ARGUMENTS, DASHBOARD_ARGUMENTS, reportsOf } from "../../../cli/flags/reporting.ts";
import { UserError } from "../../../core/errors.ts";
import { plural } from "../../../core/text.ts";
import { checkLabelCount } from "../../../experiment/selection.ts";
import { CONFIDENCE_ARGUMENT, type LogSettings } from "../flags.ts";
import { type FigsFormat, postRuns, reportRuns, type RunsSettings, testRuns } from "./main.ts";

/** The arguments that these commands choose from. */
const COMPARING_ARGUMENTS = {
  output: { flags: ["DOC"], metavar: "DIR", type: "text", required: true, help: "the directory to write into" },
  runs: { flags: ["RUN"], type: "text", many: "list", required: true, help: "run directories, the reference first" },
  labels: LABELS_ARGUMENT,
  groupSize: {
    flags: ["--ngroup"],
    type: "integer",
    min: 1,
    metavar: "N",
    help: "cut the runs into groups of N, each led by its reference",
  },
} as const satisfies Arguments;

interface ComparingFlags extends Partial<JudgeFlags> {
  runs: readonly string[];
  labels?: readonly string[];
  groupSize?: number;
}

/** `usual` are the labels of the runs that `--label` does not name. */
function runsSettingsOf(flags: ComparingFlags, usual: readonly string[]): RunsSettings {
  const { labels = [], groupSize } = flags;
  const compare = compareOptionsOf(flags);
  checkLabelCount(labels, flags.runs.length, "run");
  const runs = flags.runs.map((path, i) => ({ path, label: labels[i] ?? usual[i] ?? path }));
  return { runs, groupSize, compare };
}

/** The directories' names, or their whole paths where the names would not tell them apart. */
function directoryNames(runs: readonly string[]): readonly string[] {
  const names = runs.map((run) => run.split("/").findLast((part) => /[^.]/.test(part)) ?? run);
  return new Set(names).size === names.length ? names : runs;
}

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
  async run(flags, { verbose }: LogSettings) {
    const { output: folder, measure, confidence } = flags;
    return await postRuns(runsSettingsOf(flags, flags.runs), { folder, summaries: { measure, confidence }, verbose });
  },
});

export const test = defineCommand({
  description: "Counts the faster and slower cases of two runs. It judges by process, as `compare` does.\n" +
    "With one process a case, only --method gives the original's test, which takes noise for change.\n" +
    "Exit status: 0 nothing slower; 1 a case is slower or now fails; 3 no answer;\n" +
    "2 bad input, or nothing to compare.",
  examples: ["rocfft_perf test old new", "rocfft_perf -v test old new --method mwu -l main -l patched"],
  arguments: {
    runs: COMPARING_ARGUMENTS.runs,
    labels: COMPARING_ARGUMENTS.labels,
    ...JUDGE_ARGUMENTS,
    ...PASS_ARGUMENTS,
  },
  async run(flags, { verbose }: LogSettings) {
    if (flags.runs.length !== 2) {
      throw new UserError(`test compares two runs, and got ${plural(flags.runs.length, "run")}. Give REF and NEW.`);
    }
    return await testRuns(runsSettingsOf(flags, ["reference", "test"]), { verbose });
  },
});

function figsCommand(format: FigsFormat, what: string): Command {
  return defineCommand({
    description:
      `Writes DOC/figs.${format}, ${what}: the verdict of \`test\`, then a chart and a table for each tag.\n` +
      "Exit status: 0 written, whatever the verdict; 2 bad input, or nothing to compare.",
    examples: [
      `rocfft_perf ${format} doc old new`,
      `rocfft_perf ${format} doc a-old a-new b-old b-new --ngroup 2 --threshold 2% --svg doc/charts`,
    ],
    arguments: {
      ...COMPARING_ARGUMENTS,
      ...JUDGE_ARGUMENTS,
      ...PASS_ARGUMENTS,
      ...(format === "html" ? { svg: CHART_ARGUMENTS.svg } : CHART_ARGUMENTS),
      ...DASHBOARD_ARGUMENTS,
    },
    async run(flags) {
      const settings = runsSettingsOf(flags, directoryNames(flags.runs));
      return await reportRuns(settings, { folder: flags.output, format, reports: reportsOf(flags) });
    },
  });
}

export const html = figsCommand("html", "one page that works offline");
export const pdf = figsCommand("pdf", "with vector charts");
export const docx = figsCommand("docx", "a Word document");
