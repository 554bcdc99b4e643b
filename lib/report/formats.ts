import type { StricterGate } from "../compare/gate.ts";
import type { Comparison } from "../compare/types.ts";
import type { ResultSet } from "../core/result_set.ts";
import type { Measure } from "../stats/summary.ts";

/** What a report is about. */
export interface Results {
  comparisons: readonly Comparison[];
  /** All the sets in order, where some are in no comparison. Those are shown without a verdict. */
  sets?: readonly ResultSet[];
  /** The centre of the sets that are in no comparison. */
  measure?: Measure;
  /** What else counts as a failed test, beside slower and now failing cases. */
  failOn?: readonly StricterGate[];
}

export interface FormatOptions {
  /** Replaces the built-in font where a format embeds one. */
  font?: { file: string; bytes: Uint8Array };
  warn?(message: string): void;
}

export type Format = "json" | "csv" | "junit" | "markdown" | "html" | "pdf" | "docx";

type Writer = (results: Results, options: FormatOptions) => Promise<string | Uint8Array>;

/** Each format is loaded when it is asked for. The quickest come first, so that they are kept if a later one fails. */
export const FORMATS: Readonly<Record<Format, Writer>> = {
  json: async ({ comparisons }) => (await import("./json.ts")).formatJson(...comparisons),
  csv: async ({ comparisons }) => (await import("./csv.ts")).formatComparisonCsv(comparisons),
  junit: async ({ comparisons, failOn }) => (await import("./junit.ts")).formatJunit(comparisons, failOn),
  markdown: async (results) => (await import("./markdown.ts")).formatMarkdown(results),
  html: async (results) => (await import("./html/page.ts")).formatHtml(results),
  pdf: async (results, options) => (await import("./pdf/pages.ts")).formatPdf(results, options),
  docx: async (results, options) => (await import("./docx.ts")).formatDocx(results, options),
};

/** Every chart as SVG, by a file name of its own. */
export async function chartFiles(results: Results): Promise<Iterable<[name: string, svg: string]>> {
  return (await import("./charts/svg.ts")).svgFiles(results);
}
