import { type Command, defineCommand } from "../../../cli/command.ts";
import { compareOptionsOf, JUDGE_ARGUMENTS } from "../../../cli/flags/judging.ts";
import { CHART_ARGUMENTS, DASHBOARD_ARGUMENTS } from "../../../cli/flags/reporting.ts";
import type { FigsFormat } from "../analysis/figs.ts";
import { COMPARING_ARGUMENTS } from "./comparing.ts";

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
      ...DASHBOARD_ARGUMENTS,
    },
    async run(flags) {
      const { reportRuns } = await import("../analysis/figs.ts");
      await reportRuns({ ...flags, format, reports: flags, compare: compareOptionsOf(flags) });
      return 0;
    },
  });
}

export const html = figsCommand("html", "one page that works offline");
export const pdf = figsCommand("pdf", "with vector charts");
export const docx = figsCommand("docx", "a Word document");
