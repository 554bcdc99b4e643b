import { type Command, defineCommand } from "../../cli/command.ts";
import type { Comparison } from "../../compare/types.ts";
import type { ResultSet } from "../../core/result_set.ts";
import { joinLines, printable } from "../../core/text.ts";
import { makeFolder } from "../../system/files.ts";
import { printText, warn } from "../../system/terminal.ts";
import { JUDGE_ARGUMENTS, type JudgeFlags, nothingToCompare } from "../judging.ts";
import { CHART_ARGUMENTS, checkReportPaths, type ReportFlags, writeReports } from "../reporting.ts";
import { readRunDirectory } from "../../experiment/run_directory.ts";
import { checkLabels, compareRuns, COMPARING_ARGUMENTS, noteWhatIsLeftOut } from "./comparing.ts";
import { formatFindings } from "../../workloads/fft/analysis/counts.ts";

type FigsFormat = "html" | "pdf" | "docx";

/** Writes `figs.html`, `figs.pdf` or `figs.docx` into `folder`. */
export async function writeFigs(
  format: FigsFormat,
  folder: string,
  sets: readonly ResultSet[],
  groups: readonly (readonly Comparison[])[],
  { svg, font, measure }: Pick<ReportFlags, "svg" | "font"> & Partial<Pick<JudgeFlags, "measure">> = {},
): Promise<void> {
  const flags = { [format]: `${folder.replace(/\/+$/, "")}/figs.${format}`, svg, font };
  makeFolder(folder);
  checkReportPaths(flags, []);
  await writeReports(groups.flat(), flags, { sets, measure });
}

/** The directories' names, or their whole paths where the names would not tell them apart. */
function defaultLabels(runs: readonly string[]): readonly string[] {
  const names = runs.map((run) => run.split("/").findLast((part) => /[^.]/.test(part)) ?? run);
  return new Set(names).size === names.length ? names : runs;
}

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
      ...(format === "html" ? { svg: CHART_ARGUMENTS.svg } : CHART_ARGUMENTS),
    },
    async run({ output, runs, labels, ...flags }) {
      checkLabels(labels, runs);
      const names = defaultLabels(runs);
      const sets = runs.map((run, i) => readRunDirectory(run, labels[i] ?? names[i]));
      const groups = compareRuns(sets, flags);
      const comparisons = groups.flat();
      noteWhatIsLeftOut(comparisons);
      if (comparisons.length === 0) {
        for (const warning of sets.flatMap((set) => set.warnings ?? [])) warn(printable(warning));
      }
      const findings = comparisons.map((comparison) => joinLines(formatFindings(comparison, comparisons.length > 1)));
      printText(findings.join("\n") || "ncompare: 0\n");
      await writeFigs(format, output, sets, groups, flags);
      const empty = comparisons.find(({ overall }) => overall === "empty");
      if (empty) throw nothingToCompare(empty);
      return 0;
    },
  });
}

export const html = figsCommand("html", "one page that works offline");
export const pdf = figsCommand("pdf", "with vector charts");
export const docx = figsCommand("docx", "a Word document");
