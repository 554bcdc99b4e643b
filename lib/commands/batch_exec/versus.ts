import type { Comparison } from "../../compare/types.ts";
import { sum } from "../../core/numbers.ts";
import { formatTable } from "../../core/table.ts";
import { plural } from "../../core/text.ts";
import { formatMs, formatPercent } from "../../core/units.ts";
import type { Figures } from "./figures.ts";
import type { BatchCase } from "./jobs.ts";
import { firstRows, formatFigure, rightColumn } from "./ranking.ts";

/** Each convolution's time in MIOpen and in CK, by the time that moving it to CK would save the model. */
export function formatVersus(
  cases: readonly BatchCase[],
  [miopen, ck]: readonly [Figures, Figures],
  { comparison, top }: { comparison: Comparison; top: number },
): string[] {
  const verdicts = new Map(comparison.cases.map(({ name, verdict }) => [name, verdict]));
  const contests = cases.filter((item) => ck.of(item)).map((item) => {
    const [before, after] = [miopen, ck].map((side) => side.of(item)?.timeMs);
    const verdict = verdicts.get(item.name);
    const gainMs = before === undefined || after === undefined ? undefined : before - after;
    const sure = verdict === "faster" || verdict === "slower";
    const winner = gainMs === undefined
      ? "-"
      : gainMs === 0
      ? "tie"
      : (gainMs > 0 ? "CK" : "MIOpen") + (sure ? "" : "?");
    return { item, winner, sure, savedMs: item.calls * Math.max(0, gainMs ?? 0), costMs: item.calls * (before ?? 0) };
  }).sort((a, b) => b.savedMs - a.savedMs || b.costMs - a.costMs);
  const rows = firstRows(contests, top).map(({ item, winner, savedMs }) => [
    ...[savedMs > 0 ? formatMs(savedMs) : "-", String(item.calls), formatFigure(miopen.of(item))],
    ...[formatFigure(ck.of(item)), winner, String(item.problem.line), item.label],
  ]);
  const total = sum(cases.map((item) => item.calls * (miopen.of(item)?.timeMs ?? 0)));
  const wins = contests.filter(({ winner }) => winner.startsWith("CK"));
  const saved = sum(wins.map(({ savedMs }) => savedMs));
  const proven = sum(wins.filter(({ sure }) => sure).map(({ savedMs }) => savedMs));
  const timed = contests.filter(({ winner }) => winner !== "-").length;
  return [
    `CK wins ${wins.length} of ${plural(timed, "case")} that both ran. Taking the winner each time would save ` +
    `${formatMs(saved)} of ${formatMs(total)} (${formatPercent(total > 0 ? saved / total : 0)}).`,
    ...formatTable(
      [...["saves", "calls", "MIOpen", "CK"].map(rightColumn), { title: "winner" }, rightColumn("line"), {
        title: "case",
      }],
      rows,
    ),
    ...(rows.length < contests.length
      ? [`and ${contests.length - rows.length} more. Add --resume --top 0 to see all.`]
      : []),
    ...(contests.some(({ winner }) => winner.endsWith("?"))
      ? [
        `? marks a lead that may be noise; without those the saving is ${formatMs(proven)}. More --rounds settle them.`,
      ]
      : []),
  ];
}
