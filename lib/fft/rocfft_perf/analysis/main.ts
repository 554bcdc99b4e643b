// `post`, `test` and the report commands: each reads run directories, judges them and publishes.
import { isJudged } from "../../../compare/order.ts";
import type { CompareOptions, Comparison } from "../../../compare/types.ts";
import { groupBy } from "../../../core/collections.ts";
import type { ResultSet } from "../../../core/result_set.ts";
import { joinLines, plural, printable } from "../../../core/text.ts";
import { judgePairs, type PairFindings, withoutGate } from "../../../experiment/judge_pairs.ts";
import { publish } from "../../../experiment/publish.ts";
import { checkReports, type ReportPaths } from "../../../experiment/report_files.ts";
import { formatHoldups, NO_ANSWER_STATUS } from "../../../report/no_answer.ts";
import { headline } from "../../../report/pairs/headline.ts";
import type { Measure } from "../../../stats/summary.ts";
import { makeFolder, removeIfPresent, writeAtomic } from "../../../system/files.ts";
import { typable } from "../../../system/invocation.ts";
import { note, print } from "../../../system/terminal.ts";
import { fftBlocks } from "../../report/blocks.ts";
import { type Confidence, formatMdat, formatPtsdat, formatSdat, summariseToken } from "../../results/post_tables.ts";
import { filesOfRun, readRunDirectory, readRunTokens } from "../run_directory.ts";
import { formatCountsForFigs, formatTest } from "./counts.ts";

/** Summaries and speedups can be made again, so writing them does not wait for the disk. */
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

/** Which run directories to compare, and how. */
export interface RunsSettings {
  /** The reference comes first. */
  runs: readonly { path: string; label: string }[];
  /** Cuts the runs into groups of this many, each led by its own reference. */
  groupSize?: number;
  compare: CompareOptions;
}

/** Compares each group of runs with its first. With one process a case, a `method` asks for the original's test. */
export function judgeRuns(sets: readonly ResultSet[], given: CompareOptions, groupSize?: number): PairFindings {
  const command = typable("rocfft_perf run --rounds 10 -S SUITE -w OLD_BENCH -o old -w NEW_BENCH -o new");
  const moreRounds = `Run both sides together, in rounds: ${command}.`;
  const by = given.method === undefined ? "process" : "auto";
  const compare: CompareOptions = { by, ...given, withinGroups: true, moreRounds };
  return judgePairs(sets, { compare }, { groupSize, subjects: [fftBlocks] });
}

/** Names the cases that were not judged in full on stderr, since the original's output has no place for them. */
function noteUnjudgedCases(comparisons: readonly Comparison[]): void {
  for (const item of comparisons.flatMap(({ cases }) => cases)) {
    if (!isJudged(item) || item.note !== undefined) note(printable(`${item.verdict}: ${item.name}: ${item.note}`));
  }
}

function printPaths(folder: string, paths: readonly string[]): void {
  print(`docdir: ${folder}`);
  print(`outdirs: ['${paths.join("', '")}']`);
  for (const path of paths) print(`reading ${path}`);
}

/** Writes the summaries of each run, and the speedups between runs into `folder`. */
export async function postRuns(
  { runs, compare, groupSize }: RunsSettings,
  { folder, summaries, verbose }: { folder: string; summaries: SummaryOptions; verbose: boolean },
): Promise<number> {
  if (verbose) printPaths(folder, runs.map(({ path }) => path));
  const sets = runs.map(({ path, label }) => readRunTokens(path, label));
  for (const set of sets) writeSummaries(set, summaries);
  // The tables hold the original's p-values and intervals, and no verdict.
  const findings = judgeRuns(sets, { ...compare, by: "auto" }, groupSize);
  const { comparisons } = findings.results;
  if (comparisons.length > 0) writeSpeedups(findings.groups, folder);
  noteUnjudgedCases(comparisons);
  return await publish({ ...withoutGate(findings), text: () => "" });
}

function describeInconclusive({ settings, counts }: Comparison): string[] {
  if (settings.by === "sample" || counts.inconclusive === 0) return [];
  return [`${plural(counts.inconclusive, "case")} in nh0 may still have changed. \`compare\` shows their intervals.`];
}

/** For stderr, since the original's output has no place for it. */
function describeNoAnswer({ status, holdups = [], results }: PairFindings): string[] {
  if (status !== NO_ANSWER_STATUS) return [];
  return [...results.comparisons.map(headline).map(printable), formatHoldups(holdups).trimEnd()];
}

/** Prints how many cases of the second run are faster and slower than in the first. */
export async function testRuns({ runs, compare }: RunsSettings, { verbose }: { verbose: boolean }): Promise<number> {
  const sets = runs.map(({ path, label }) => readRunTokens(path, label));
  // No interval is printed, and the bootstrap would take most of the time.
  const findings = judgeRuns(sets, { ...compare, intervals: false });
  const { comparisons } = findings.results;
  noteUnjudgedCases(comparisons);
  // Counts of zero would pass for a result.
  const lines = findings.refusal ? [] : comparisons.flatMap((comparison) => formatTest(comparison, verbose));
  const notes = [...comparisons.flatMap(describeInconclusive), ...describeNoAnswer(findings)];
  return await publish({ ...findings, notes, text: () => joinLines(lines) });
}

function formatAll(comparisons: readonly Comparison[]): string {
  if (comparisons.length === 0) return "ncompare: 0\n";
  return comparisons.map((comparison) => joinLines(formatCountsForFigs(comparison, comparisons.length > 1))).join("\n");
}

/** Prints the counts of each comparison, and writes `figs.*` into `folder`, beside any other `reports`. */
export async function reportRuns(
  { runs, compare, groupSize }: RunsSettings,
  { folder, format, reports }: { folder: string; format: FigsFormat; reports: ReportPaths },
): Promise<number> {
  const sets = runs.map(({ path, label }) => readRunDirectory(path, label));
  const findings = judgeRuns(sets, compare, groupSize);
  const { comparisons } = findings.results;
  noteUnjudgedCases(comparisons);
  const paths = { ...reports, ...prepareFigs(folder, [format]) };
  await checkReports(paths, runs.flatMap(({ path }) => filesOfRun(path)));
  return await publish({ ...withoutGate(findings), text: () => formatAll(comparisons) }, paths);
}
