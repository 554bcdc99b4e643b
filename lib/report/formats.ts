import type { FormatOptions, Results } from "./results.ts";

/** Each is also the name of its flag. */
export type Format = "json" | "csv" | "junit" | "bencher" | "github-benchmark" | "markdown" | "html" | "pdf" | "docx";

type Writer = (results: Results, options: FormatOptions) => Promise<string | Uint8Array>;

/** Each format is loaded when it is asked for. The quickest come first, so that they are kept if a later one fails. */
export const FORMATS: Readonly<Record<Format, Writer>> = {
  json: async (results) => (await import("./json.ts")).formatJson(results),
  csv: async (results) => (await import("./csv.ts")).formatComparisonCsv(results),
  junit: async (results) => (await import("./junit.ts")).formatJunit(results),
  bencher: async (results, options) => (await import("./dashboards.ts")).formatBencher(results, options),
  "github-benchmark": async (results, options) =>
    (await import("./dashboards.ts")).formatGithubBenchmark(results, options),
  markdown: async (results) => (await import("./markdown.ts")).formatMarkdown(results),
  html: async (results) => (await import("./html/page.ts")).formatHtml(results),
  pdf: async (results, options) => (await import("./pdf/pages.ts")).formatPdf(results, options),
  docx: async (results, options) => (await import("./docx.ts")).formatDocx(results, options),
};

/** Every chart as SVG, by a file name of its own. */
export async function chartFiles(results: Results): Promise<Iterable<[name: string, svg: string]>> {
  return (await import("./charts/svg.ts")).svgFiles(results);
}
