import type { Comparison } from "../compare/types.ts";
import { formatTable } from "../core/table.ts";
import { plural, printable } from "../core/text.ts";
import { formatValue } from "../core/units.ts";
import { AUTO_ROUNDS_ADVICE } from "../report/advice.ts";
import { describeStage, right } from "../report/tuning/summary.ts";
import {
  describeLimit,
  describeMethod,
  formatCaseInterval,
  formatP,
  formatRatio,
  remarkOf,
} from "../report/wording.ts";
import type { Ranking, Standing } from "./ranking.ts";

/** The leads that show no gain. */
function tiesOf({ leads }: Ranking): Ranking["leads"] {
  return leads.filter(({ judged }) => judged.verdict !== "faster");
}

/** What the data does rule out between the variants of a tie. */
function describeOpenLeads(ties: Ranking["leads"]): string {
  const open = ties.filter(({ judged }) => judged.verdict !== "same");
  const limit = describeLimit({ changeAtMost: Math.max(...open.map(({ judged }) => judged.changeAtMost ?? Infinity)) });
  return limit ? `There is ${limit} between them.` : "They may still differ by any amount.";
}

function conclusion(ranking: Ranking): string {
  const [best] = ranking.standings;
  const [lead] = ranking.leads;
  const ties = tiesOf(ranking);
  if (!best) return "NO WINNER: every variant failed.";
  if (!lead) return `NO CONTEST: only ${best.name} did not fail.`;
  if (ties.length === 0) {
    return `BEST: ${best.name}, ${formatRatio(lead.judged.speedup ?? 1)} times as fast as the next, ${lead.over}.`;
  }
  const isSame = ties.every(({ judged }) => judged.verdict === "same");
  const advice = isSame ? "They are as fast as each other." : describeOpenLeads(ties);
  return `TIE: ${best.name} cannot be told apart from ${ties.map(({ over }) => over).join(", ")}. ${advice}`;
}

function rowOf({ name, figure, judged }: Standing, place: string, unit: string): string[] {
  const start = [place, name, formatValue(figure, unit)];
  if (!judged) return [...start, "", "", "", "reference"];
  const verdict = [judged.verdict, remarkOf(judged)].filter(Boolean).join("; ");
  const speedup = judged.speedup === undefined ? "" : formatRatio(judged.speedup);
  return [...start, speedup, formatCaseInterval(judged), formatP(judged.p), verdict];
}

/** The conclusion, then each variant from the best down, then those that cannot win. */
function formatCase(ranking: Ranking, figure: string): string[] {
  const { standings, failed, unit } = ranking;
  const tied = tiesOf(ranking).map(({ over }) => over);
  const placeOf = ({ name }: Standing, i: number): string =>
    tied.includes(name) || (i === 0 && tied.length > 0) ? "1=" : String(i + 1);
  const hasIntervals = standings.some(({ judged }) => judged && formatCaseInterval(judged) !== "");
  const numbers = [figure, "speedup", hasIntervals ? "95% interval" : "", "p"].map(right);
  const columns = [{ title: "rank" }, { title: "variant" }, ...numbers, { title: "verdict" }];
  const rows = [
    ...standings.map((standing, i) => rowOf(standing, placeOf(standing, i), unit)),
    ...failed.map(({ name, failure }) => ["-", name, "-", "", "", "", describeStage(failure.cause)]),
  ];
  return [conclusion(ranking), "", ...formatTable(columns, rows), ""];
}

function describeRounds(rankings: readonly Ranking[], { settings }: Comparison): string {
  const directions = new Set(rankings.map(({ higherIsBetter }) => higherIsBetter ? "Higher" : "Lower"));
  const rounds = plural(Math.max(...rankings.map(({ rounds }) => rounds)), "round");
  const direction = directions.size === 1 ? `${[...directions][0]} is better` : "Each case has its own direction";
  return `${direction}; ${settings.rule ? "up to " : ""}${rounds}.`;
}

/** Each case's ranking, the causes of the failures, and the method. `figure` names what was measured. */
export function formatRankings(
  rankings: readonly Ranking[],
  comparisons: readonly Comparison[],
  figure: string,
): string[] {
  const tables = rankings.flatMap((ranking) => {
    const heading = rankings.length > 1 ? [printable(`== ${ranking.name}`)] : [];
    return [...heading, ...formatCase(ranking, figure)];
  });
  const causes = rankings.flatMap(({ failed }) => failed).map(({ name, failure: { cause, detail = cause, log } }) =>
    printable(`${name}: ${detail}${log ? `; log: ${log}` : ""}`)
  );
  const [first] = comparisons;
  const isContest = first !== undefined && rankings.some(({ standings }) => standings.length > 1);
  const method = isContest ? [describeRounds(rankings, first), describeMethod(first.settings), ""] : [];
  const isOpen = rankings.flatMap(tiesOf).some(({ judged }) => judged.verdict === "inconclusive");
  const command = first?.reference.resumeCommand;
  const goOn = command ? ["To add rounds for the tie, run:", `  ${printable(command)}`] : [AUTO_ROUNDS_ADVICE];
  const advice = isOpen ? [...goOn, ""] : [];
  return [...tables, ...new Set(causes), ...causes.length > 0 ? [""] : [], ...method, ...advice].slice(0, -1);
}
