import { groupBy } from "../../core/collections.ts";
import { sum } from "../../core/numbers.ts";
import { formatTable } from "../../core/table.ts";
import { plural, printable } from "../../core/text.ts";
import { formatMs, formatPercent } from "../../core/units.ts";
import type { Part } from "../operation.ts";
import { isNaive } from "../output.ts";
import { ConvError } from "../problem.ts";
import { firstRows, formatFigure, rightColumns } from "./columns.ts";
import { type Figure, type Figures, SOLVER_SEPARATOR } from "./figures.ts";
import type { BatchCase } from "./jobs.ts";
import type { Problem } from "./problems.ts";

/** A case with what it costs the model: its calls times its time. */
interface Cost {
  item: BatchCase;
  figure: Figure | undefined;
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
  const columns = [...rightColumns("share", "calls", "time", "line"), { title: "case" }, { title: "solver" }];
  const heading = `A naive solver ran ${plural(naive.length, "case")}, ${formatShare(naive, totalMs)} of the total:`;
  return ["", heading, ...formatTable(columns, rows)];
}

/** The problems by the sum of calls times time, then every use of a naive solver. */
export function formatRanking(
  cases: readonly BatchCase[],
  figures: Figures,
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
  const columns = [...rightColumns("share", "total", "fwd", "bwd", "wrw", "line"), { title: "problem" }];
  const lines = [heading, ...formatTable(columns, rows)];

  const rest = ranked.slice(rows.length).map(([, own]) => own);
  if (rest.length > 0) {
    lines.push(`and ${rest.length} more, ${formatShare(rest.flat(), totalMs)} together. The CSV has them all.`);
  }
  return [...lines, ...formatNaive(costs, totalMs)];
}
