import { type Column, formatTable } from "../../core/table.ts";
import { plural, printable } from "../../core/text.ts";
import { formatValue } from "../../core/units.ts";
import { describeMethod, formatInterval, formatP, formatRatio, remarkOf } from "../../report/wording.ts";
import type { Ranking, Standing } from "../../workloads/variants/ranking.ts";

const FAILURES: Readonly<Record<string, string>> = { build: "its build failed", test: "its test failed" };

function conclusion({ standings: [best, second], leads, ties }: Ranking): string {
  if (!best) return "NO WINNER: every variant failed.";
  if (!second) return `NO CONTEST: only ${best.set.label} did not fail.`;
  if (ties.length === 0) {
    const lead = leads[0]!.cases[0]!.speedup!;
    return `BEST: ${best.set.label}, ${formatRatio(lead)} times as fast as the next, ${second.set.label}.`;
  }
  const rounds = Math.max(...ties.map(({ cases }) => cases[0]!.roundsNeeded ?? 0));
  const advice = rounds > 0 ? `About ${rounds} rounds would settle it.` : "They are as fast as each other.";
  return `TIE: ${best.set.label} cannot be told apart from ${
    ties.map(({ reference }) => reference.label).join(", ")
  }. ${advice}`;
}

function rowOf({ set, figure, judged }: Standing, place: string): string[] {
  const { speedup = 1, low = 1, high = 1 } = judged ?? {};
  const start = [place, set.label, formatValue(figure, set.unit)];
  if (!judged) return [...start, "", "", "", "reference"];
  const verdict = [judged.verdict, remarkOf(judged)].filter(Boolean).join("; ");
  return [...start, formatRatio(speedup), formatInterval({ low, high }), formatP(judged.p), verdict];
}

/**
 * The conclusion, then each variant from the best down, then those that cannot win. `figure` names what was measured.
 */
export function formatRanking(ranking: Ranking, figure: string): string[] {
  const { standings, failed, ties, comparisons, reference } = ranking;
  const leaders = ties.length === 0 ? [] : [standings[0]!.set, ...ties.map((tie) => tie.reference)];
  const right = (title: string): Column => ({ title, align: "right" });
  const table = formatTable(
    [{ title: "rank" }, { title: "variant" }, ...[figure, "speedup", "95% interval", "p"].map(right), {
      title: "verdict",
    }],
    [
      ...standings.map((standing, i) => rowOf(standing, leaders.includes(standing.set) ? "1=" : String(i + 1))),
      ...failed.map((
        { set, failure },
      ) => ["-", set.label, "-", "", "", "", FAILURES[failure.cause] ?? "its benchmark failed"]),
    ],
  );
  const causes = failed.map(({ set, failure: { cause, detail = cause, log } }) =>
    printable(`${set.label}: ${detail}${log ? `; log: ${log}` : ""}`)
  );
  const rounds = plural(reference?.cases[0]?.observations.length ?? 0, "round");
  const shared = standings.length > 2 && comparisons[0]!.settings.correction !== "none"
    ? `; the significance is divided among ${standings.length - 1} comparisons`
    : "";
  const method = standings.length < 2 ? [] : [
    `${reference!.higherIsBetter ? "Higher" : "Lower"} is better; ${rounds}${shared}.`,
    describeMethod({
      ...comparisons[0]!.settings,
      significance: Number(comparisons[0]!.settings.significance.toPrecision(3)),
    }),
  ];
  return [
    conclusion(ranking),
    "",
    ...table,
    ...[causes, method].flatMap((lines) => lines.length > 0 ? ["", ...lines] : []),
  ];
}
