import { groupBy } from "../../core/collections.ts";
import type { ProcessRecord, Result } from "../../core/process_record.ts";
import { joinLines, plural, printable } from "../../core/text.ts";
import { type Gate, judgePairs, type PairFindings, withoutGate, withWorkUndone } from "../../experiment/judge_pairs.ts";
import type { Measured } from "../../experiment/measure.ts";
import type { Findings } from "../../report/findings.ts";
import { standingResults } from "../../results/journal/standing.ts";
import { convBlocks } from "../report/layers.ts";
import type { Batch } from "./batch.ts";
import { type Figures, figuresOf } from "./figures.ts";
import type { BatchSide } from "./sides.ts";
import { formatCkTable, formatRanking } from "./tables.ts";

/** Each side's ranking, and then the verdicts, or the table of MIOpen against CK. */
function formatSummary(
  { cases, sides }: Batch,
  processes: readonly ProcessRecord[],
  findings: PairFindings,
  { top, colour }: { top: number; colour: boolean },
): string {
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
  const isUndone = batch.hasRefusals || troubles.length > 0 || results.some(({ status }) => status !== "ok");
  return {
    ...isUndone ? withWorkUndone(judged) : judged,
    warnings: [...troubles, ...judged.warnings],
    text: (colour) => formatSummary(batch, measured.processes, pairs, { top, colour }),
  };
}
