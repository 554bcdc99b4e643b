import { groupBy } from "../../core/collections.ts";
import type { ProcessRecord, Result } from "../../core/process_record.ts";
import { joinLines, plural, printable } from "../../core/text.ts";
import type { PairFindings } from "../../experiment/judge_pairs.ts";
import { formatCkTable } from "./ck_table.ts";
import { type Figures, figuresOf } from "./figures.ts";
import type { BatchCase } from "./jobs.ts";
import { formatRanking } from "./ranking.ts";
import type { BatchSide } from "./sides.ts";

export interface SummaryOptions {
  cases: readonly BatchCase[];
  sides: readonly BatchSide[];
  /** Of a run that has ended. */
  processes: readonly ProcessRecord[];
  top: number;
  colour: boolean;
}

/** Each side's ranking, and then the verdicts, or the table of MIOpen against CK. */
export function formatSummary(findings: PairFindings, options: SummaryOptions): string {
  const { cases, sides, processes, top, colour } = options;
  const figuresOn = ({ name }: BatchSide): Figures => figuresOf(processes, name, 1);
  const rankings = sides.filter(({ converts }) => !converts)
    .map((side) => joinLines(formatRanking(cases, figuresOn(side), { csv: side.csv, top })));
  const [comparison] = findings.results.comparisons;
  const [first, second] = sides;
  if (!comparison || !first || !second) return rankings.join("\n");
  const verdicts = second.converts
    ? joinLines(formatCkTable(cases, { miopen: figuresOn(first), ck: figuresOn(second), comparison, top }))
    : findings.text(colour);
  return [...rankings, verdicts].join("\n");
}

/** A warning for each thing that went wrong in a process whose time is sound. */
export function describeTroubles(results: readonly Result[]): string[] {
  const troubled = results.filter(({ status, detail }) => status === "ok" && detail !== undefined);
  return [...groupBy(troubled, ({ detail }) => detail)].map(([detail, alike]) => {
    const [first, ...others] = new Set(alike.map(({ name }) => name));
    const more = others.length > 0 ? ` (and ${plural(others.length, "more case")})` : "";
    return printable(`${first}${more} has its time, but: ${detail}`);
  });
}
