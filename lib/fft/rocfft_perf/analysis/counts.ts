// What `test` and the report commands print. People's scripts read these lines, so they keep the original's words.
import { isJudged } from "../../../compare/order.ts";
import type { Comparison } from "../../../compare/types.ts";
import { formatPythonFloat } from "../../../core/numbers.ts";
import { printable } from "../../../core/text.ts";
import { geometricMean, mean } from "../../../stats/summary.ts";

/** A case that is faster or slower, with the centres of its two sides. */
interface ChangedCase {
  name: string;
  before: number;
  after: number;
  speedup: number;
}

function changedCases({ cases, settings }: Comparison, wanted: "faster" | "slower"): ChangedCase[] {
  // Unless a measure is given, a t test shows the means that it compared.
  const showsMeans = settings.method === "ttest" && settings.measure === undefined;
  return cases.flatMap(({ name, verdict, reference, candidate, speedup = NaN }) => {
    if (verdict !== wanted || !reference || !candidate) return [];
    if (!showsMeans) return { name, before: reference.centre ?? NaN, after: candidate.centre ?? NaN, speedup };
    const before = mean(reference.values);
    const after = mean(candidate.values);
    return { name, before, after, speedup: before / after };
  });
}

/** The counts and geometric means. `readingLines` stand where the original's verbose output has them. */
export function formatCounts(comparison: Comparison, readingLines: readonly string[] = []): string[] {
  const { counts, cases, reference, candidate } = comparison;
  const judged = cases.filter(isJudged).length;
  const changed = [...changedCases(comparison, "slower"), ...changedCases(comparison, "faster")];
  const changedGeomean = geometricMean(changed.map(({ speedup }) => speedup));
  return [
    `ncompare: ${judged}`,
    `nh0: ${judged - changed.length}`,
    `nh1: ${changed.length}`,
    `faster (${candidate.label} wins): ${counts.faster}`,
    `slower (${reference.label} wins): ${counts.slower}`,
    `geomean (significant cases): ${formatPythonFloat(changedGeomean)}`,
    ...readingLines,
    `geomean: ${formatPythonFloat(comparison.geomean?.speedup ?? NaN)}`,
  ];
}

function listChangedCases(comparison: Comparison, verdict: "faster" | "slower"): string[] {
  const rows = changedCases(comparison, verdict).map(({ name, before, after }) =>
    `['${name}', ${formatPythonFloat(before)}, ${formatPythonFloat(after)}]`
  );
  return [`${verdict}:`, ...rows];
}

/** All that `test` prints. */
export function formatTest(comparison: Comparison, verbose: boolean): string[] {
  const { settings, reference, candidate } = comparison;
  const readingLines = verbose ? [`reading ${reference.source}`, `reading ${candidate.source}`] : [];
  const changeLines = verbose
    ? [...listChangedCases(comparison, "faster"), ...listChangedCases(comparison, "slower")]
    : [];
  return [
    `statistical test: ${settings.method}`,
    `significance: ${formatPythonFloat(settings.significance)}`,
    `multi-hypothesis framework: ${settings.correction}`,
    ...readingLines,
    `reference data: ${reference.source} ${reference.label}`,
    `comparison data: ${candidate.source} ${candidate.label}`,
    "",
    ...readingLines,
    ...changeLines,
    ...formatCounts(comparison, readingLines),
  ];
}

/** What a report command prints of one comparison. Among several, each has a heading. */
export function formatCountsForFigs(comparison: Comparison, isOneOfSeveral: boolean): string[] {
  const { reference, candidate, cases } = comparison;
  const lines = isOneOfSeveral ? [`${candidate.label} against ${reference.label}:`] : [];
  lines.push(...formatCounts(comparison));
  const regressed = cases.filter(({ verdict }) => verdict === "slower").map(({ name }) => name);
  if (regressed.length > 0) lines.push("regressed tokens:");
  return lines.concat(regressed).map(printable);
}
