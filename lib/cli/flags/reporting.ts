import type { ReportPaths } from "../../experiment/report_files.ts";
import { inGroup } from "../command.ts";

const FILE = { type: "text", metavar: "FILE" } as const;

/** The flags of every command that draws charts. */
export const CHART_ARGUMENTS = inGroup("reports", {
  svg: { flags: ["--svg"], type: "text", metavar: "DIR", help: "save each chart as SVG in this folder" },
  font: { ...FILE, flags: ["--font"], help: "a font for the PDF and the DOCX's charts, for letters such as CJK" },
});

/** The flags that write figures for a dashboard. */
export const DASHBOARD_ARGUMENTS = inGroup("reports", {
  bencher: { ...FILE, flags: ["--bencher"], help: "write the figures in Bencher Metric Format; - is stdout" },
  "github-benchmark": {
    ...FILE,
    flags: ["--github-benchmark"],
    help: "write the figures for github-action-benchmark; - is stdout",
  },
});

/** The formats that suit any findings. */
export const FORMAT_ARGUMENTS = inGroup("reports", {
  html: { ...FILE, flags: ["--html"], help: "write a page that works offline" },
  pdf: { ...FILE, flags: ["--pdf"], help: "write a PDF" },
  docx: { ...FILE, flags: ["--docx"], help: "write a Word document" },
  markdown: { ...FILE, flags: ["--markdown"], help: "write Markdown that fits a pull-request comment; - is stdout" },
  junit: { ...FILE, flags: ["--junit"], help: "write JUnit XML for CI; - is stdout" },
  csv: { ...FILE, flags: ["--csv"], help: "write the findings as CSV; - is stdout" },
  json: { ...FILE, flags: ["--json"], help: "write the findings as JSON; - is stdout" },
});

/** The flags of every command that compares sets. */
export const REPORT_ARGUMENTS = { ...FORMAT_ARGUMENTS, ...DASHBOARD_ARGUMENTS, ...CHART_ARGUMENTS } as const;

/** The paths among a command's flags, and no other flag. */
export function reportsOf(flags: ReportPaths): ReportPaths {
  const names = [...Object.keys(REPORT_ARGUMENTS), "winners"] as (keyof ReportPaths)[];
  return Object.fromEntries(names.map((name) => [name, flags[name]]));
}
