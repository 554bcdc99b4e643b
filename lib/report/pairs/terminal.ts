import { isCaughtBy } from "../../compare/gate.ts";
import { worstFirst, worstOf } from "../../compare/order.ts";
import type { CaseComparison, Comparison } from "../../compare/types.ts";
import { distinct } from "../../core/collections.ts";
import { labelLongKernels } from "../../core/kernel_names/case_labels.ts";
import { type ResultSet, scaleOf } from "../../core/result_set.ts";
import { type Column, formatTable, right } from "../../core/table.ts";
import { joinLines, plural, printable } from "../../core/text.ts";
import type { Measure } from "../../stats/summary.ts";
import { group } from "../blocks.ts";
import { formatHoldups, noAnswerBanner } from "../no_answer.ts";
import { breakdownTables, OVERLAP, totalsOf } from "../parts/tables.ts";
import { namesOfSets } from "../set_names.ts";
import { bold, formatTerminal, paintHeading, paintVerdict } from "../terminal.ts";
import {
  describeCounts,
  describeDirections,
  describeGeomean,
  explainVerdicts,
  formatCaseInterval,
  formatP,
  formatRatio,
  formatSide,
  notesOf,
  remarkOf,
} from "../wording.ts";
import { baselineHeadline, baselinesOf, describeFailure, formatSampleRange, summariseAlone } from "./baseline.ts";
import { headline } from "./headline.ts";
import { isHeldUp, nextStepsOf } from "./holdups.ts";
import type { Results } from "./types.ts";

/** A column with the way to fill it. */
interface Field extends Column {
  text(item: CaseComparison): string;
}

/** The number of observations, or of each side's where they differ. */
function formatCount({ reference, candidate }: CaseComparison): string {
  const counts = [reference, candidate].map((side) => side?.values.length ?? 0);
  return distinct(counts).join("/");
}

function fieldsOf({ reference, candidate, cases }: Comparison): Field[] {
  const [before = "", after = ""] = namesOfSets([reference, candidate]);
  const certainty: Field[] = [
    { ...right("95% interval"), text: formatCaseInterval },
    { ...right("p"), text: ({ p }) => formatP(p) },
  ];
  return [
    { title: "verdict", text: ({ verdict }) => verdict },
    { title: "case", text: ({ label }) => label },
    { ...right(before), text: (item) => formatSide(item.reference, reference.unit) },
    { ...right(after), text: (item) => formatSide(item.candidate, candidate.unit) },
    { ...right("speedup"), text: ({ speedup }) => speedup === undefined ? "-" : formatRatio(speedup) },
    ...certainty.filter(({ text }) => cases.some(text)),
    { ...right("n"), text: formatCount },
    { title: "", text: remarkOf },
  ];
}

/** The overall verdict, then every case, worst first. */
function verdictLines(comparison: Comparison, colour: boolean): string[] {
  const cases = worstFirst(comparison.cases);
  const fields = fieldsOf(comparison);
  const [header = "", ...rows] = formatTable(fields, cases.map((item) => fields.map(({ text }) => text(item))));
  const breakdowns = totalsOf(comparison).flatMap(breakdownTables);
  return [
    paintHeading(headline(comparison), comparison.overall, colour),
    [describeCounts(comparison), describeGeomean(comparison)].filter(Boolean).join("; "),
    "",
    bold(header, colour),
    ...rows.map((row) => row.replace(/^\w+/, (verdict) => paintVerdict(verdict, colour))),
    "",
    ...breakdowns.flatMap((blocks) => [formatTerminal([group(...blocks)], colour).trimEnd(), ""]),
  ];
}

/** What the words and figures mean, said once for all comparisons. */
function legendLines(comparisons: readonly Comparison[]): string[] {
  const scales = comparisons.flatMap(({ cases, reference }) => cases.map((item) => scaleOf(item, reference)));
  const directions = describeDirections(scales);
  const notes = notesOf(comparisons.flatMap(({ reference, candidate }) => [reference, candidate]));
  return [
    ...comparisons.some((comparison) => totalsOf(comparison).length > 0) ? [OVERLAP] : [],
    ...directions ? [printable(directions)] : [],
    explainVerdicts(comparisons),
    ...notes.map(printable),
  ];
}

/** The warnings and the advice are the caller's to show. */
export function formatComparison(comparison: Comparison, { colour = false }: { colour?: boolean } = {}): string {
  return formatComparisons([comparison], colour);
}

function formatComparisons(comparisons: readonly Comparison[], colour: boolean): string {
  if (comparisons.length === 0) return "";
  return joinLines([
    ...comparisons.flatMap((comparison) => verdictLines(comparison, colour)),
    ...legendLines(comparisons),
  ]);
}

/** A set that is compared with nothing: each of its cases, in its own order. */
export function formatBaseline(
  set: ResultSet,
  { colour = false, measure }: { colour?: boolean; measure?: Measure } = {},
): string {
  const labels = labelLongKernels(set.cases.map(({ name, label = name }) => label));
  const [header = "", ...rows] = formatTable(
    [{ title: "case" }, ...["result", "range of samples", "n"].map(right), { title: "" }],
    set.cases.map((result, i) => [
      labels[i] ?? result.name,
      formatSide(summariseAlone(result, measure), set.unit),
      formatSampleRange(result, scaleOf(result, set).unit),
      String(result.observations.length),
      describeFailure(result) ?? "",
    ]),
  );
  const directions = describeDirections(set.cases.map((result) => scaleOf(result, set)));
  const remarks = [...directions ? [directions] : [], ...notesOf([set])].map(printable);
  return joinLines([
    paintHeading(baselineHeadline(set), undefined, colour),
    "",
    bold(header, colour),
    ...rows,
    ...remarks.length > 0 ? ["", ...remarks] : [],
  ]);
}

function isFailing({ overall }: Comparison): boolean {
  return overall === "slower" || overall === "failed";
}

/** The line that explains the exit status, where the first comparison's headline would not. */
function formatOpening({ comparisons, failOn = [] }: Results, colour: boolean): string {
  const [first] = comparisons;
  const worst = worstOf(comparisons);
  if (!first || !worst || isFailing(first)) return "";
  const cases = comparisons.flatMap(({ cases }) => cases);
  const caught = failOn.map((gate) => ({ gate, count: cases.filter((item) => isCaughtBy(item, gate)).length }))
    .find(({ count }) => count > 0);
  if (caught && !isFailing(worst) && worst.overall !== "empty") {
    const line = `FAILS: --fail-on ${caught.gate} catches ${plural(caught.count, "case")}`;
    return joinLines([paintHeading(line, "failed", colour)]);
  }
  const passes = ["faster", "same", "inconclusive"].includes(worst.overall);
  if (passes || worst.overall === first.overall) return "";
  const line = `${headline(worst)} (the worst of ${comparisons.length} comparisons)`;
  return joinLines([paintHeading(line, worst.overall, colour)]);
}

/** Each comparison, each set that is compared with nothing, and how to go on. */
export function formatPairs(results: Results, colour: boolean): string {
  const { comparisons, measure } = results;
  const isLost = comparisons.length === 0 && isHeldUp(results);
  return [
    isLost ? formatTerminal([noAnswerBanner("the run was cut short")], colour) : "",
    formatOpening(results, colour),
    formatComparisons(comparisons, colour),
    ...baselinesOf(results).map((set) => formatBaseline(set, { colour, measure })),
    formatHoldups(nextStepsOf(results)),
  ].filter(Boolean).join("\n");
}
