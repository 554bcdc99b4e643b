import type { Comparison } from "../../compare/types.ts";
import { sum } from "../../core/numbers.ts";
import { formatTable } from "../../core/table.ts";
import { plural } from "../../core/text.ts";
import { formatMs, formatPercent } from "../../core/units.ts";
import { firstRows, formatFigure, rightColumns } from "./columns.ts";
import type { Figures } from "./figures.ts";
import type { BatchCase } from "./jobs.ts";

export interface CkTableOptions {
  miopen: Figures;
  ck: Figures;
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
export function formatCkTable(cases: readonly BatchCase[], options: CkTableOptions): string[] {
  const { miopen, ck, comparison, top } = options;
  const changed = comparison.cases.filter(({ verdict }) => verdict === "faster" || verdict === "slower");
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
  const figureColumns = rightColumns("saves", "calls", "MIOpen", "CK");
  const columns = [...figureColumns, { title: "winner" }, ...rightColumns("line"), { title: "case" }];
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
