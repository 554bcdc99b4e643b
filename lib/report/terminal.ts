import { worstFirst } from "../compare/compare.ts";
import type { CaseComparison, Comparison } from "../compare/types.ts";
import type { ResultSet } from "../core/result_set.ts";
import { type Column, formatTable } from "../core/table.ts";
import { joinLines, plural, printable } from "../core/text.ts";
import type { Measure } from "../stats/summary.ts";
import { describeFailure, formatSampleRange, summariseAlone } from "./baseline.ts";
import { runNames } from "./run_names.ts";
import {
  describeCounts,
  describeGeomean,
  describeMethod,
  formatInterval,
  formatP,
  formatRatio,
  formatSide,
  headline,
  remarkOf,
} from "./wording.ts";

const COLOURS: Readonly<Record<string, string>> = { slower: "31", failed: "31", faster: "32", inconclusive: "33" };

/** A line in bold, and in the colour of its verdict. */
export function paintHeading(text: string, verdict: string | undefined, colour: boolean): string {
  return colour ? `\x1b[1;${COLOURS[verdict ?? ""] ?? "39"}m${printable(text)}\x1b[0m` : printable(text);
}

function right(title: string): Column {
  return { title, align: "right" };
}

function rowOf(item: CaseComparison, unit: string): string[] {
  const { verdict, speedup, low = NaN, high = NaN, reference, candidate } = item;
  const figures = [reference, candidate].map((side) => formatSide(side, unit));
  const ratio = speedup === undefined ? ["-", ""] : [formatRatio(speedup), formatInterval({ low, high })];
  const counts = [...new Set([reference, candidate].map((side) => side?.values.length ?? 0))].join("/");
  return [verdict, item.label, ...figures, ...ratio, formatP(item.p), counts, remarkOf(item)];
}

/** The overall verdict, then every case, worst first. The warnings are the caller's to show. */
export function formatTerminal(comparison: Comparison, { colour = false }: { colour?: boolean } = {}): string {
  const { reference, candidate, settings } = comparison;
  const paint = (text: string, code?: string): string => colour && code ? `\x1b[${code}m${text}\x1b[0m` : text;
  const cases = worstFirst(comparison.cases);
  const [header = "", ...rows] = formatTable(
    [
      ...[{ title: "verdict" }, { title: "case" }],
      ...[...runNames([reference, candidate], 20), "speedup", "95% interval", "p", "n"].map(right),
      { title: "" },
    ],
    cases.map((item) => rowOf(item, reference.unit)),
  );
  return joinLines([
    paintHeading(headline(comparison), comparison.overall, colour),
    [describeCounts(comparison), describeGeomean(comparison)].filter(Boolean).join("; "),
    "",
    paint(header, "1"),
    ...rows.map((row, i) => row.replace(/^\w+/, (verdict) => paint(verdict, COLOURS[cases[i]!.verdict]))),
    "",
    describeMethod(settings),
  ]);
}

/** A set that is compared with nothing: each of its cases, in its own order. */
export function formatBaseline(
  set: ResultSet,
  { colour = false, measure }: { colour?: boolean; measure?: Measure } = {},
): string {
  const bold = (text: string): string => colour ? `\x1b[1m${text}\x1b[0m` : text;
  const timed = set.cases.filter(({ observations }) => observations.length > 0).length;
  const [header = "", ...rows] = formatTable(
    [{ title: "case" }, ...["result", "range of samples", "n"].map(right), { title: "" }],
    set.cases.map((result) => {
      const unit = result.unit ?? set.unit;
      const figure = formatSide(summariseAlone(result, measure), unit);
      const processes = String(result.observations.length);
      return [
        result.label ?? result.name,
        figure,
        formatSampleRange(result, unit),
        processes,
        describeFailure(result) ?? "",
      ];
    }),
  );
  const title = `BASELINE: ${set.label} has figures for ${timed} of ${plural(set.cases.length, "case")}`;
  return joinLines([bold(printable(title)), "", bold(header), ...rows]);
}
