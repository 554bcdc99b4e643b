// What a sweep found, in words and tables.
import { OTHER_UNIT } from "../../compare/race_units.ts";
import {
  type CaseWin,
  type FailedSide,
  listFailures,
  type Margin,
  type TunedCase,
  type Tuning,
} from "../../compare/tuning.ts";
import { withLog, wordsOfCause } from "../../core/causes.ts";
import { wholeNameOf } from "../../core/kernel_names/case_labels.ts";
import { sum } from "../../core/numbers.ts";
import { nameOf } from "../../core/sweep/parameters.ts";
import type { SweepSide } from "../../core/sweep/sweep.ts";
import { right } from "../../core/table.ts";
import { listSome, plural, quoted } from "../../core/text.ts";
import { formatPercent, formatValue } from "../../core/units.ts";
import { type Banner, type Block, group, heading, paragraphs, type Row, type Table, tableOf } from "../blocks.ts";
import type { Holdup } from "../findings.ts";
import { holdupBlocks, noAnswerBanner } from "../no_answer.ts";
import { formatInterval, formatRatio } from "../wording.ts";

const MOST_FAILURES = 50;
export const WINNER_SIGN = "★";
const OVERALL_MEANS =
  "Best overall is the one to pick if all cases must share one: it is nearest to the cases' winners, " +
  "in the geometric mean of its times against theirs.";
const STAGES: Readonly<Record<string, string>> = {
  build: "its build failed",
  test: "its test failed",
  [OTHER_UNIT]: "its unit differs",
};

export function describeStage(cause: string): string {
  return STAGES[cause] ?? "its benchmark failed";
}

function namesOf(sides: readonly SweepSide[]): string {
  return listSome(sides.map(({ name }) => name));
}

function formatMargin(margin: Margin | undefined): string {
  if (!margin) return "-";
  const { speedup, interval } = margin;
  return formatRatio(speedup) + (interval ? ` (${formatInterval(interval)})` : "");
}

/** Twins of the winner are the same program, and so no doubt about it. */
function rivalsTiedIn({ tied, winner }: CaseWin): SweepSide[] {
  return tied.filter(({ sameAs }) => sameAs !== winner.side.name);
}

/** A sole winner, with its lead if it has one. Next to a count of zero there is no ratio. */
export function describeWinner({ winner, lead }: CaseWin): string {
  const ahead = lead ? `, ${formatRatio(lead.speedup)} times as fast as the next, ${lead.over.name}` : "";
  return `${winner.side.name}${ahead}.`;
}

export function bannerOf({ cases, overall }: Tuning, holdups: readonly Holdup[]): Banner {
  if (holdups.length > 0) return noAnswerBanner("The data does not yet show which combination is best.");
  const wins = cases.flatMap(({ win }) => win ?? []);
  const [first] = wins;
  if (!first) return { kind: "banner", tone: "failed", title: "NO WINNER", text: "Every combination failed." };
  const { name } = first.winner.side;
  const rivals = rivalsTiedIn(first);
  if (cases.length === 1 && rivals.length > 0) {
    return {
      kind: "banner",
      tone: "same",
      title: "TIE",
      text: `${name} cannot be told apart from ${namesOf(rivals)}.`,
    };
  }
  if (cases.length === 1) return { kind: "banner", tone: "faster", title: "BEST", text: describeWinner(first) };
  if (!overall) {
    const text = "No combination ran in every case, so none is best overall.";
    return { kind: "banner", tone: "inconclusive", title: "WINNERS BY CASE", text };
  }
  const led = wins.filter(({ winner, tied }) => winner.side === overall || tied.includes(overall)).length;
  const text = `${overall.name}, which wins or ties in ${led} of ${plural(cases.length, "case")}.`;
  return { kind: "banner", tone: "faster", title: "BEST OVERALL", text };
}

/** Leads the report where a winner would otherwise, although the status is 1. `what` is the word for a side. */
export function failureBanners(tuning: Tuning, what: string): Banner[] {
  const failed = listFailures(tuning).map(({ side }) => side);
  if (failed.length === 0 || !tuning.cases.some(({ win }) => win)) return [];
  const text = `${failed.length} of ${plural(tuning.sides.length, what)} failed (${namesOf(failed)}).`;
  return [{ kind: "banner", tone: "failed", title: "FAILS", text }];
}

function winnerRow({ label: name, unit, win }: TunedCase, { sides: [baseline] }: Tuning): string[] {
  if (!win) return [name, "none", "-", "-", "", "-", ""];
  const { winner, lead, overBaseline, tied } = win;
  const gain = winner.side === baseline ? "is the baseline" : formatMargin(overBaseline);
  const figure = formatValue(winner.figure, unit);
  return [name, winner.side.name, figure, formatMargin(lead), lead?.over.name ?? "", gain, namesOf(tied)];
}

function winnersTable(tuning: Tuning): Table {
  const hasTies = tuning.cases.some(({ win }) => win && win.tied.length > 0);
  const columns = [
    { title: "case", wide: true },
    { title: "winner", wide: true },
    right("figure"),
    right("lead"),
    { title: "over the next", wide: true },
    right("over the baseline"),
    ...hasTies ? [{ title: "tied with", wide: true }] : [],
  ];
  return tableOf(columns, tuning.cases.map((item) => winnerRow(item, tuning).slice(0, columns.length)));
}

/** On a page the winner and its figure stand side by side at any width, and its lead goes under the case. */
function winnersOnPage(tuning: Tuning): Table {
  const rows = tuning.cases.map((item): Row => {
    const [label = "", winner = "", figure = "", lead, next, gain = "", tied] = winnerRow(item, tuning);
    const note = [next && `lead ${lead} over ${next}`, tied && `tied with ${tied}`].filter(Boolean).join("; ");
    const cells = [label, item.win ? `${WINNER_SIGN} ${winner}` : winner, figure, gain];
    return { cells, note, tone: item.win ? "faster" : "failed", whole: wholeNameOf(item) };
  });
  const names = [{ title: "case", wide: true }, { title: "winner", toned: true }];
  return { kind: "table", columns: [...names, right("figure"), right("over the baseline")], rows };
}

function overallBlocks({ cases, overall }: Tuning): Block[] {
  if (!overall || cases.length < 2) return [];
  const rows = cases.map((item): Row => {
    const { label, unit, placings, win } = item;
    const whole = wholeNameOf(item);
    const placing = placings.find(({ side }) => side === overall);
    if (placing?.kind !== "timed") return { cells: [label, "-", "-"], whole };
    const { rank, ratio } = placing;
    const way = unit === "ms" ? "longer" : "worse";
    const behind = ratio === undefined ? "behind" : `${formatPercent(Math.max(0, ratio - 1))} ${way}`;
    const loss = rank === 1 ? "tied" : behind;
    return { cells: [label, formatValue(placing.figure, unit), win?.winner === placing ? "wins" : loss], whole };
  });
  return [
    heading(`What ${overall.name} costs in each case`),
    { kind: "text", text: OVERALL_MEANS },
    { kind: "table", columns: [{ title: "case", wide: true }, right("figure"), right("against the winner")], rows },
  ];
}

export function describeFailedSide({ side, where, failure }: FailedSide, { cases }: Tuning): string {
  const { cause, detail = wordsOfCause(cause), log } = failure;
  const place = where.length > 0 && cases.length > 1 ? ` in ${listSome(where)}` : "";
  return withLog(`${side.name}: ${describeStage(cause)}${place}: ${detail}`, log);
}

function failureBlocks(tuning: Tuning): Block[] {
  const failures = listFailures(tuning);
  if (failures.length === 0) return [];
  const lines = failures.slice(0, MOST_FAILURES).map((failed) => describeFailedSide(failed, tuning));
  if (failures.length > MOST_FAILURES) lines.push(`${failures.length - MOST_FAILURES} more failed. --csv lists all.`);
  return [
    heading(`${failures.length} of ${tuning.sides.length} failed`),
    ...paragraphs(lines),
  ];
}

function describeBaseline({ name, values, isOutsider }: SweepSide): string {
  if (!isOutsider || values.suffix === undefined) return `The baseline is ${name}.`;
  const { suffix: _suffix, ...own } = values;
  return `The baseline is the variant ${quoted(name)}, built once, with ${nameOf(own)}.`;
}

function methodBlocks({ sides, cases, margin, hasFreshLeads }: Tuning): Block[] {
  const [baseline] = sides;
  const placings = cases.flatMap(({ placings }) => placings);
  if (!baseline || !cases.some(({ win }) => win)) return [];
  const figures = sum(placings.map((placing) => placing.kind === "timed" ? placing.processes : 0));
  const rounds = hasFreshLeads ? "rounds run after the winner was picked" : "the rounds that both sides ran";
  const sentences = [
    describeBaseline(baseline),
    `${plural(sides.length, "side")} gave ${plural(figures, "measurement")} in all.`,
    `Leads are speedups in ${rounds}, with their 95% intervals.`,
    `A tie is within ${formatPercent(margin)}, or too close to call.`,
  ];
  return [heading("Method"), ...paragraphs(sentences)];
}

/** `doubts` stand under the winner, and `details` between the tables and the failures. */
export function blocksOfSweep(
  tuning: Tuning,
  { holdups, doubts = [], details = [], isPage = false }: {
    holdups: readonly Holdup[];
    doubts?: readonly string[];
    details?: readonly Block[];
    isPage?: boolean;
  },
): Block[] {
  return [
    ...failureBanners(tuning, "combination"),
    bannerOf(tuning, holdups),
    group(...holdupBlocks(holdups)),
    ...paragraphs(doubts, "warning"),
    ...tuning.cases.length > 0 ? [isPage ? winnersOnPage(tuning) : winnersTable(tuning)] : [],
    group(...overallBlocks(tuning)),
    ...details,
    group(...failureBlocks(tuning)),
    group(...methodBlocks(tuning)),
  ];
}
