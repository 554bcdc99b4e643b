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
  junit: async ({ comparisons }) => (await import("./junit.ts")).formatJunit(comparisons),
  markdown: () => Promise.reject(new Error("Markdown is not written yet")),
  html: () => Promise.reject(new Error("HTML is not written yet")),
  pdf: () => Promise.reject(new Error("PDF is not written yet")),
  docx: () => Promise.reject(new Error("DOCX is not written yet")),
};
