// The tables of the summary: each side's ranking, and MIOpen against CK.
import { type Comparison, isChange } from "../../compare/types.ts";
import { wordsOfCause } from "../../core/causes.ts";
import { groupBy } from "../../core/collections.ts";
import { sum } from "../../core/numbers.ts";
import type { ProcessRecord, Result } from "../../core/process_record.ts";
import { formatTable, right } from "../../core/table.ts";
import { joinLines, plural, printable } from "../../core/text.ts";
import { formatMs, formatPercent } from "../../core/units.ts";
import { type Gate, judgePairs, type PairFindings, withoutGate, withWorkUndone } from "../../experiment/judge_pairs.ts";
import type { Measured } from "../../experiment/measure.ts";
import type { Findings } from "../../report/findings.ts";
import { formatPairs } from "../../report/pairs/terminal.ts";
import { standingResults } from "../../results/journal/standing.ts";
import type { Part } from "../operation.ts";
import { isNaive } from "../output.ts";
import { ConvError } from "../problem.ts";
import { convBlocks } from "../report/layers.ts";
import type { Batch } from "./batch.ts";
import { type CaseTime, type CaseTimes, figuresOf, SOLVER_SEPARATOR } from "./csv_rows.ts";
import type { BatchCase } from "./jobs.ts";
import type { Problem } from "./problems.ts";
import type { BatchSide } from "./sides.ts";

/** A time, or the cause that stands in its place. */
function formatFigure(figure: CaseTime | undefined): string {
  return figure?.timeMs === undefined ? `(${wordsOfCause(figure?.cause ?? "none")})` : formatMs(figure.timeMs);
}

/** A `top` of 0 means all. */
function firstRows<T>(rows: readonly T[], top: number): readonly T[] {
  return top === 0 ? rows : rows.slice(0, top);
}

/** A case with what it costs the model: its calls times its time. */
interface Cost {
  item: BatchCase;
  figure: CaseTime | undefined;
  costMs: number;
}

function totalOf(costs: readonly Cost[]): number {
  return sum(costs.map(({ costMs }) => costMs));
}

function formatShare(costs: readonly Cost[], totalMs: number): string {
  return formatPercent(totalMs > 0 ? totalOf(costs) / totalMs : 0);
}

function usesNaive({ figure }: Cost): boolean {
  return figure?.solver?.split(SOLVER_SEPARATOR).some(isNaive) ?? false;
}

function isMissing({ item, figure }: Cost): boolean {
  return item.calls > 0 && figure?.timeMs === undefined;
}

function problemRow({ line, operation }: Problem, costs: readonly Cost[], totalMs: number): string[] {
  const cell = (...parts: Part[]): string => {
    const cost = costs.find(({ item }) => parts.includes(item.part));
    return cost ? `${cost.item.calls} x ${formatFigure(cost.figure)}` : "";
  };
  const naiveParts = costs.filter(usesNaive).map(({ item }) => item.part);
  const naive = naiveParts.length > 0 ? `  NAIVE: ${naiveParts.join(", ")}` : "";
  const label = operation instanceof ConvError ? "" : operation.label;
  // A problem whose calls all failed has an unknown cost, not none.
  const isUnknown = totalOf(costs) === 0 && costs.some(isMissing);
  const shareAndTotal = isUnknown ? ["-", "-"] : [formatShare(costs, totalMs), formatMs(totalOf(costs))];
  return [...shareAndTotal, cell("fwd", "other"), cell("bwd"), cell("wrw"), String(line), label + naive];
}

function formatNaive(costs: readonly Cost[], totalMs: number): string[] {
  const naive = costs.filter(usesNaive).sort((a, b) => b.costMs - a.costMs);
  if (naive.length === 0) return [];
  const rows = naive.map((cost) => {
    const { calls, problem, label } = cost.item;
    const share = formatShare([cost], totalMs);
    return [share, String(calls), formatFigure(cost.figure), String(problem.line), label, cost.figure?.solver ?? ""];
  });
  const columns = [...["share", "calls", "time", "line"].map(right), { title: "case" }, { title: "solver" }];
  const heading = `A naive solver ran ${plural(naive.length, "case")}, ${formatShare(naive, totalMs)} of the total:`;
  return ["", heading, ...formatTable(columns, rows)];
}

/** The problems by the sum of calls times time, then every use of a naive solver. */
function formatCosts(
  cases: readonly BatchCase[],
  figures: CaseTimes,
  { csv, top }: { csv: string; top: number },
): string[] {
  const costs = cases.map((item): Cost => {
    const figure = figures(item);
    return { item, figure, costMs: item.calls * (figure?.timeMs ?? 0) };
  });
  const totalMs = totalOf(costs);
  const missing = costs.filter(isMissing).length;
  const leftOut = missing > 0 ? `, leaving out ${plural(missing, "failed case")}` : "";
  const heading = printable(`${csv}: ${formatMs(totalMs)} in all, by calls x time${leftOut}`);

  const ranked = [...groupBy(costs, ({ item }) => item.problem)].sort(([, a], [, b]) => totalOf(b) - totalOf(a));
  const rows = firstRows(ranked, top).map(([problem, own]) => problemRow(problem, own, totalMs));
  const columns = [...["share", "total", "fwd", "bwd", "wrw", "line"].map(right), { title: "problem" }];
  const lines = [heading, ...formatTable(columns, rows)];

  const rest = ranked.slice(rows.length).map(([, own]) => own);
  if (rest.length > 0) {
    lines.push(`and ${rest.length} more, ${formatShare(rest.flat(), totalMs)} together. The CSV has them all.`);
  }
  return [...lines, ...formatNaive(costs, totalMs)];
}

export interface CkTableOptions {
  miopen: CaseTimes;
  ck: CaseTimes;
  /** Of CK against MIOpen. */
  comparison: Comparison;
  top: number;
}

/** One convolution in both programs. */
interface Contest {
  item: BatchCase;
  /** A dash if either has no time. */
  winner: "CK" | "MIOpen" | "tie" | "-";
  /** One leads, but the comparison cannot tell the lead from noise. */
  isOpen: boolean;
  /** Over all the calls. */
  savedMs: number;
  miopenMs: number;
}

function contestOf(item: BatchCase, { miopen, ck }: CkTableOptions, hasVerdict: boolean): Contest {
  const before = miopen(item)?.timeMs;
  const after = ck(item)?.timeMs;
  const miopenMs = item.calls * (before ?? 0);
  if (before === undefined || after === undefined) return { item, winner: "-", isOpen: false, savedMs: 0, miopenMs };
  if (before === after) return { item, winner: "tie", isOpen: false, savedMs: 0, miopenMs };
  const savedMs = item.calls * Math.max(0, before - after);
  return { item, winner: after < before ? "CK" : "MIOpen", isOpen: !hasVerdict, savedMs, miopenMs };
}

function savingOf(contests: readonly Contest[]): number {
  return sum(contests.map(({ savedMs }) => savedMs));
}

function headingOf(contests: readonly Contest[], totalMs: number): string {
  const wins = contests.filter(({ winner }) => winner === "CK").length;
  const timed = contests.filter(({ winner }) => winner !== "-").length;
  const savedMs = savingOf(contests);
  const share = formatPercent(totalMs > 0 ? savedMs / totalMs : 0);
  return `CK wins ${wins} of ${plural(timed, "case")} that both ran. Taking the winner each time would save ` +
    `${formatMs(savedMs)} of ${formatMs(totalMs)} (${share}).`;
}

/** Each convolution's time in MIOpen and in CK, by the time that moving it to CK would save the model. */
function formatCkTable(cases: readonly BatchCase[], options: CkTableOptions): string[] {
  const { miopen, ck, comparison, top } = options;
  const changed = comparison.cases.filter(({ verdict }) => isChange(verdict));
  const changedNames = new Set(changed.map(({ name }) => name));
  const contests = cases.filter(ck).map((item) => contestOf(item, options, changedNames.has(item.name)));
  contests.sort((a, b) => b.savedMs - a.savedMs || b.miopenMs - a.miopenMs);

  const rows = firstRows(contests, top).map(({ item, winner, isOpen, savedMs }) => [
    savedMs > 0 ? formatMs(savedMs) : "-",
    String(item.calls),
    formatFigure(miopen(item)),
    formatFigure(ck(item)),
    isOpen ? `${winner}?` : winner,
    String(item.problem.line),
    item.label,
  ]);
  const figureColumns = ["saves", "calls", "MIOpen", "CK"].map(right);
  const columns = [...figureColumns, { title: "winner" }, right("line"), { title: "case" }];
  const totalMs = sum(cases.map((item) => item.calls * (miopen(item)?.timeMs ?? 0)));
  const lines = [headingOf(contests, totalMs), ...formatTable(columns, rows)];

  const hidden = contests.length - rows.length;
  if (hidden > 0) lines.push(`and ${hidden} more. Add --resume --top 0 to see all.`);
  if (contests.some(({ isOpen }) => isOpen)) {
    const proven = formatMs(savingOf(contests.filter(({ isOpen }) => !isOpen)));
    const advice = comparison.reference.rule ? "" : " --rounds auto settles what can be settled.";
    lines.push(`? marks a lead that may be noise; without those the saving is ${proven}.${advice}`);
  }
  return lines;
}

/** Each side's ranking, and then the verdicts, or the table of MIOpen against CK. */
function formatSummary(
  { cases, sides }: Batch,
  processes: readonly ProcessRecord[],
  findings: PairFindings,
  { top, colour }: { top: number; colour: boolean },
): string {
  const figuresOn = ({ name }: BatchSide): CaseTimes => figuresOf(processes, name, 1);
  const rankings = sides.filter(({ converts }) => !converts)
    .map((side) => joinLines(formatCosts(cases, figuresOn(side), { csv: side.csv, top })));
  const [comparison] = findings.results.comparisons;
  const [first, second] = sides;
  if (!comparison || !first || !second) return rankings.join("\n");
  const verdicts = second.converts
    ? joinLines(formatCkTable(cases, { miopen: figuresOn(first), ck: figuresOn(second), comparison, top }))
    : formatPairs(findings.results, colour);
  return [...rankings, verdicts].join("\n");
}

/** A warning for each thing that went wrong in a process whose time is sound. */
function describeTroubles(results: readonly Result[]): string[] {
  const troubled = results.filter(({ status, detail }) => status === "ok" && detail !== undefined);
  return [...groupBy(troubled, ({ detail }) => detail)].map(([detail, alike]) => {
    const [first, ...others] = new Set(alike.map(({ name }) => name));
    const more = others.length > 0 ? ` (and ${plural(others.length, "more case")})` : "";
    return printable(`${first}${more} has its time, but: ${detail}`);
  });
}

/** The rankings and verdicts of a run that has ended. `top` limits the rows of each table. */
export function judgeBatch(batch: Batch, measured: Measured, { gate, top }: { gate: Gate; top: number }): Findings {
  const pairs = judgePairs(measured.sets(), gate, { subjects: [convBlocks] });
  // That CK loses somewhere is an answer, not a regression.
  const isAgainstCk = batch.sides.some(({ converts }) => converts);
  const judged = isAgainstCk ? { ...withoutGate(pairs), refusal: undefined, warnings: [] } : pairs;
  const results = standingResults(measured.processes);
  const troubles = describeTroubles(results);
  // A case that fails on every side is no regression, but still gives status 1, since it was not timed.
  // Where there are verdicts, a process that never ran leaves them open instead.
  const hasVerdicts = pairs.results.comparisons.length > 0 && !isAgainstCk;
  const ran = hasVerdicts ? standingResults(measured.processes.filter(({ unfinished }) => !unfinished)) : results;
  const isUndone = batch.hasRefusals || troubles.length > 0 || ran.some(({ status }) => status !== "ok");
  return {
    ...isUndone ? withWorkUndone(judged) : judged,
    warnings: [...troubles, ...judged.warnings],
    text: (colour) => formatSummary(batch, measured.processes, pairs, { top, colour }),
  };
}
