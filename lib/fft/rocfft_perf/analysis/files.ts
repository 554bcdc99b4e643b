// The files that are made from runs: summaries beside each .dat file, and speedups and reports in a folder of their own.
import type { Comparison } from "../../../compare/types.ts";
import { groupBy } from "../../../core/collections.ts";
import type { ResultSet } from "../../../core/result_set.ts";
import type { ReportPaths } from "../../../experiment/report_files.ts";
import type { Measure } from "../../../stats/summary.ts";
import { makeFolder, removeIfPresent, writeAtomic } from "../../../system/files.ts";
import { type Confidence, formatMdat, formatPtsdat, formatSdat, summariseToken } from "../../results/post_tables.ts";

// These files can be made again, so writing them does not wait for the disk.
const DERIVED = { durable: false } as const;

/** How a token's times are summarised. */
export interface SummaryOptions {
  /** The median by default. */
  measure?: Measure;
  confidence: Confidence;
}

/** Writes the `.mdat` and `.ptsdat` beside each `.dat` of a run. */
export function writeSummaries(set: ResultSet, { measure = "median", confidence }: SummaryOptions): void {
  const timed = set.cases.filter(({ observations }) => observations.length > 0);
  for (const [tag, cases] of groupBy(timed, ({ group = "" }) => group)) {
    const header = set.groups?.get(tag) ?? {};
    const summaries = cases.map((result) => summariseToken(result, measure, confidence));
    const stem = `${set.source}/${tag}`;
    const ptsdat = formatPtsdat(header, summaries);
    writeAtomic(`${stem}.mdat`, formatMdat(header, summaries), DERIVED);
    if (ptsdat === undefined) removeIfPresent(`${stem}.ptsdat`);
    else writeAtomic(`${stem}.ptsdat`, ptsdat, DERIVED);
  }
}

function writeSdats({ cases, reference }: Comparison, prefix: string): void {
  const compared = cases.filter(({ speedup }) => speedup !== undefined);
  for (const [tag, rows] of groupBy(compared, ({ group = "" }) => group)) {
    const header = reference.groups?.get(tag) ?? {};
    writeAtomic(`${prefix}-${tag}.sdat`, formatSdat(header, rows), DERIVED);
  }
}

/** Writes the `.sdat` files. A group's first comparison has the original's name, and its k-th `group_<g>.<k>-`. */
export function writeSpeedups(groups: readonly (readonly Comparison[])[], folder: string): void {
  makeFolder(folder);
  for (const [group, comparisons] of groups.entries()) {
    for (const [index, comparison] of comparisons.entries()) {
      const suffix = index === 0 ? "" : `.${index + 1}`;
      writeSdats(comparison, `${folder || "."}/group_${group}${suffix}`);
    }
  }
}

export type FigsFormat = "html" | "pdf" | "docx";

/** Makes `folder`, and gives the paths of the reports in it. */
export function prepareFigs(folder: string, formats: readonly FigsFormat[]): ReportPaths {
  makeFolder(folder);
  const stem = `${folder.replace(/\/+$/, "")}/figs`;
  return Object.fromEntries(formats.map((format) => [format, `${stem}.${format}`]));
}
