import { isNaive } from "../../conv/output.ts";
import { ConvError } from "../../conv/problem.ts";
import { groupBy } from "../../core/collections.ts";
import { sum } from "../../core/numbers.ts";
import { type Column, formatTable } from "../../core/table.ts";
import { plural, printable } from "../../core/text.ts";
import { formatMs, formatPercent } from "../../core/units.ts";
import type { Figure, Figures } from "./figures.ts";
import type { BatchCase } from "./jobs.ts";

export function rightColumn(title: string): Column {
  return { title, align: "right" };
}

/** A time, or the cause that stands in its place. */
export function formatFigure(figure: Figure | undefined): string {
  return figure?.timeMs === undefined ? `(${figure?.cause ?? "none"})` : formatMs(figure.timeMs);
}

function usesNaive(figure: Figure | undefined): boolean {
  return figure?.solver?.split(" | ").some(isNaive) ?? false;
}

export function firstRows<T>(rows: readonly T[], top: number): readonly T[] {
  return top === 0 ? rows : rows.slice(0, top);
}

function describeNaive(cases: readonly BatchCase[], figures: Figures, shareOf: (item: BatchCase) => number): string[] {
  const naive = cases.filter((item) => usesNaive(figures.of(item))).sort((a, b) => shareOf(b) - shareOf(a));
  if (naive.length === 0) return [];
  const rows = naive.map((item) => {
    const figure = figures.of(item)!;
    const line = String(item.problem.line);
    return [formatPercent(shareOf(item)), String(item.calls), formatFigure(figure), line, item.label, figure.solver!];
  });
  return [
    "",
    `A naive solver ran ${plural(naive.length, "case")}, ${formatPercent(sum(naive.map(shareOf)))} of the total:`,
    ...formatTable(
      [...["share", "calls", "time", "line"].map(rightColumn), { title: "case" }, { title: "solver" }],
      rows,
    ),
  ];
}

/** The problems by the sum of calls times time, then every use of a naive solver. */
export function formatRanking(cases: readonly BatchCase[], figures: Figures, top: number): string[] {
  const costOf = (item: BatchCase): number => item.calls * (figures.of(item)?.timeMs ?? 0);
  const isMissing = (item: BatchCase): boolean => item.calls > 0 && figures.of(item)?.timeMs === undefined;
  const total = sum(cases.map(costOf));
  const share = (costMs: number): number => total > 0 ? costMs / total : 0;
  const ranked = [...groupBy(cases, ({ problem }) => problem)]
    .map(([problem, parts]) => ({ problem, parts, costMs: sum(parts.map(costOf)) }))
    .sort((a, b) => b.costMs - a.costMs);
  const rows = firstRows(ranked, top).map(({ problem: { line, operation }, parts, costMs }) => {
    const cell = (...names: string[]): string => {
      const item = parts.find(({ part }) => names.includes(part));
      return item ? `${item.calls} x ${formatFigure(figures.of(item))}` : "";
    };
    const naive = parts.filter((item) => usesNaive(figures.of(item))).map(({ part }) => part);
    const label = operation instanceof ConvError ? "" : operation.label;
    // A problem whose calls all failed has an unknown cost, not none.
    const isUnknown = costMs === 0 && parts.some(isMissing);
    return [
      ...isUnknown ? ["-", "-"] : [formatPercent(share(costMs)), formatMs(costMs)],
      ...[cell("fwd", "other"), cell("bwd"), cell("wrw"), String(line)],
      label + (naive.length > 0 ? `  NAIVE: ${naive.join(", ")}` : ""),
    ];
  });
  const rest = ranked.slice(rows.length);
  const missing = cases.filter(isMissing).length;
  return [
    printable(`${figures.side.csv}: ${formatMs(total)} in all, by calls x time`) +
    (missing > 0 ? `, leaving out ${plural(missing, "failed case")}` : ""),
    ...formatTable([...["share", "total", "fwd", "bwd", "wrw", "line"].map(rightColumn), { title: "problem" }], rows),
    ...(rest.length === 0 ? [] : [
      `and ${rest.length} more, ${
        formatPercent(share(sum(rest.map(({ costMs }) => costMs))))
      } together. The CSV has them all.`,
    ]),
    ...describeNaive(cases, figures, (item) => share(costOf(item))),
  ];
}
