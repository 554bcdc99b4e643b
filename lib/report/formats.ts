import type { Content, FormatOptions } from "./findings.ts";
import type { Results } from "./pairs/types.ts";

/** Each is also the name of its flag. */
export type Format = "json" | "csv" | "junit" | "bencher" | "github-benchmark" | "markdown" | "html" | "pdf" | "docx";

type Writer = (content: Content, options: FormatOptions) => string | Promise<string | Uint8Array>;

function trackedIn({ tracked }: Content): Results {
  if (!tracked) throw new RangeError("Cannot write for a dashboard: these findings have no figures to track");
  return tracked;
}

/** Each format is loaded when it is asked for. The quickest come first, so that they are kept if a later one fails. */
export const FORMATS: Readonly<Record<Format, Writer>> = {
  json: (content) => JSON.stringify(content.json(), null, 2) + "\n",
  csv: async (content) => (await import("../core/csv.ts")).formatCsv(content.rows()),
  junit: async (content) => (await import("./junit.ts")).formatJunit(content.tests()),
  bencher: async (content, options) => (await import("./dashboards.ts")).formatBencher(trackedIn(content), options),
  "github-benchmark": async (content, options) =>
    (await import("./dashboards.ts")).formatGithubBenchmark(trackedIn(content), options),
  markdown: async (content) => (await import("./markdown.ts")).formatMarkdown(content.blocks("comment")),
  html: async (content) => (await import("./html/page.ts")).formatHtml(content),
  pdf: async (content, options) => (await import("./pdf/pages.ts")).formatPdf(content, options),
  docx: async (content, options) => (await import("./docx.ts")).formatDocx(content, options),
};

/** Every chart as SVG, by a file name of its own. */
export async function chartFiles(content: Content): Promise<Iterable<[name: string, svg: string]>> {
  return (await import("./charts/svg.ts")).svgFiles(content.blocks("svg"));
}
