// A ranking is a sweep over variants, in which each also gets its verdict against the baseline.
import { alignCases, casesToList, type CaseWin, type Placing, type TunedCase, type Tuning } from "../compare/tuning.ts";
import type { CaseComparison, Comparison } from "../compare/types.ts";
import { withLog, wordsOfCause } from "../core/causes.ts";
import { distinct } from "../core/collections.ts";
import type { CaseResult, ResultSet } from "../core/result_set.ts";
import type { SweepSide } from "../core/sweep/sweep.ts";
import { formatTable, right } from "../core/table.ts";
import { joinLines, plural, printable } from "../core/text.ts";
import { formatValue } from "../core/units.ts";
import { findingsOfPairs, type Gate, judgePairs } from "../experiment/judge_pairs.ts";
import { describeUnclear, type SweepFindings } from "../experiment/judge_sweep.ts";
import { explainSets, isKernelNote } from "../kernels/explain.ts";
import type { Findings } from "../report/findings.ts";
import { formatHoldups, noAnswerBanner, statusOf } from "../report/no_answer.ts";
import { AUTO_ROUNDS_ADVICE } from "../report/pairs/advice.ts";
import { formatTerminal } from "../report/terminal.ts";
import { describeStage, describeWinner, failureBanners } from "../report/tuning/blocks.ts";
import {
  describeLimit,
  explainVerdicts,
  formatCaseInterval,
  formatP,
  formatRatio,
  remarkOf,
} from "../report/wording.ts";

/** Each variant's verdict against the reference, by its result. */
type Verdicts = ReadonlyMap<CaseResult | undefined, CaseComparison>;

const UNCLEAR = {
  unit: "the variants differ in their unit",
  mixed: "plainly different problems share this name. Give each a name of its own",
  coarse: "the best variants are printed too coarsely to part them. Print more digits",
  unproven: "the best variant may skip work unseen",
} as const;

/** What the data does rule out between the variants of a tie. */
function describeTie(win: CaseWin): string {
  if (!win.isOpen) return "They are as fast as each other.";
  const limit = describeLimit(win);
  return limit ? `There is ${limit} between them.` : "They may still differ by any amount.";
}

function conclusion({ win, placings, unclear }: TunedCase): string {
  if (!win) return "NO WINNER: every variant failed.";
  const { winner: { side }, tied } = win;
  if (unclear) return `NO WINNER: ${UNCLEAR[unclear]}.`;
  const isAlone = placings.filter(({ kind }) => kind === "timed").length === 1;
  if (isAlone) return `NO CONTEST: only ${side.name} did not fail.`;
  if (tied.length === 0) return `BEST: ${describeWinner(win)}`;
  return `TIE: ${side.name} cannot be told apart from ${tied.map(({ name }) => name).join(", ")}. ${describeTie(win)}`;
}

function rowOf(placing: Placing, index: number, { unit, win }: TunedCase, verdicts: Verdicts): string[] {
  const { name } = placing.side;
  if (placing.kind === "failed") return ["-", name, "-", "", "", "", describeStage(placing.failure.cause)];
  const place = placing.rank === 1 && win?.tied.length ? "1=" : String(index + 1);
  const judged = verdicts.get(placing.result);
  // The figure is that of the reports, and so of the rounds that its verdict rests on.
  const own = judged?.candidate?.result === placing.result ? judged.candidate : judged?.reference;
  const start = [place, name, formatValue(own?.centre ?? placing.figure, unit)];
  if (!judged || own === judged.reference) return [...start, "", "", "", "reference"];
  const verdict = [judged.verdict, remarkOf(judged)].filter(Boolean).join("; ");
  const speedup = judged.speedup === undefined ? "" : formatRatio(judged.speedup);
  return [...start, speedup, formatCaseInterval(judged), formatP(judged.p), verdict];
}

/** The conclusion, then each variant from the best down, then those that cannot win. */
function formatCase(item: TunedCase, verdicts: Verdicts, figure: string): string[] {
  const timed = item.placings.filter((placing) => placing.kind === "timed");
  timed.sort((a, b) => a.rank - b.rank || a.cost - b.cost);
  const failed = item.placings.filter(({ kind }) => kind === "failed");
  const rows = [...timed, ...failed].map((placing, index) => rowOf(placing, index, item, verdicts));
  const hasIntervals = rows.some(([, , , , interval]) => interval !== "");
  const numbers = [figure, "speedup", hasIntervals ? "95% interval" : "", "p"].map(right);
  const columns = [{ title: "rank" }, { title: "variant" }, ...numbers, { title: "verdict" }];
  return [printable(conclusion(item)), "", ...formatTable(columns, rows)];
}

function describeFailures(cases: readonly TunedCase[]): string[] {
  const failed = cases.flatMap(({ placings }) => placings).filter((placing) => placing.kind === "failed");
  return distinct(
    failed.map(({ side, failure: { cause, detail = wordsOfCause(cause), log } }) =>
      printable(withLog(`${side.name}: ${detail}`, log))
    ),
  );
}

function describeRounds(cases: readonly TunedCase[], { settings }: Comparison): string {
  const directions = distinct(cases.map(({ higherIsBetter }) => higherIsBetter ? "Higher" : "Lower"));
  const direction = directions.length === 1 ? `${directions[0]} is better` : "Each case has its own direction";
  const counts = cases.flatMap(({ placings }) => placings).map((placing) =>
    placing.kind === "timed" ? placing.processes : 0
  );
  const rounds = plural(counts.reduce((most, count) => Math.max(most, count)), "round");
  return `${direction}; ${settings.rule ? "up to " : ""}${rounds}.`;
}

function adviseOnTies({ reference: { resumeCommand } }: Comparison): string[] {
  return resumeCommand ? ["To add rounds for the tie, run:", `  ${printable(resumeCommand)}`] : [AUTO_ROUNDS_ADVICE];
}

/** Each case's ranking, the causes of the failures, and the method. `figure` names what was measured. */
export function formatRanking(tuning: Tuning, comparisons: readonly Comparison[], figure: string): string {
  const cases = casesToList(tuning);
  const verdicts: Verdicts = new Map(
    comparisons.flatMap(({ cases }) => cases).flatMap((item) => [
      [item.reference?.result, item],
      [item.candidate?.result, item],
    ]),
  );
  const parts = cases.map((item) => {
    const title = cases.length > 1 ? [printable(`== ${item.label}`)] : [];
    return [...title, ...formatCase(item, verdicts, figure)];
  });
  parts.push(describeFailures(cases));
  parts.push(comparisons.flatMap(({ candidate }) => candidate.notes ?? []).filter(isKernelNote).map(printable));
  const [first] = comparisons;
  if (first && cases.some(({ win }) => win?.lead)) {
    parts.push([describeRounds(cases, first), explainVerdicts(comparisons)]);
  }
  const isAdvised = comparisons.some(({ holdups }) => holdups.length > 0);
  if (first && !isAdvised && cases.some(({ win, unclear }) => win?.isOpen && !unclear)) parts.push(adviseOnTies(first));
  return parts.map(joinLines).filter(Boolean).join("\n");
}

/** A set for every side. One that was never timed has failed at each case of the others. */
function setsOfSides(sides: readonly SweepSide[], timed: readonly ResultSet[]): ResultSet[] {
  const [model = { source: "", kind: "other", unit: "ms", cases: [] } as const] = timed;
  const models = alignCases(timed.map(({ cases }) => cases)).flatMap((results) => results.slice(0, 1));
  const cases = models.length > 0 ? models : [{ name: "", observations: [], failures: [] }];
  return sides.map(({ name, failure }) => {
    const set = timed.find(({ label }) => label === name);
    const failures = failure ? [{ status: "failed" as const, ...failure }] : [];
    return set ?? { ...model, label: name, cases: cases.map((item) => ({ ...item, observations: [], failures })) };
  });
}

function hasSoundCase({ cases }: ResultSet): boolean {
  return cases.some(({ observations, failures }) => observations.length > 0 && failures.length === 0);
}

/** Adds what changed in each variant's kernels, if the first is fit to be the reference. */
export function withKernels(sets: readonly ResultSet[]): ResultSet[] {
  return sets[0] && hasSoundCase(sets[0]) ? explainSets(sets) : [...sets];
}

/** A ranking needs every figure, so mixed samples hold it up even where their median has a verdict. */
function heldByMixed(comparison: Comparison): Comparison {
  const { holdups, overall } = comparison;
  const cases = comparison.cases.filter(({ reference, candidate }) =>
    reference?.result.mixed || candidate?.result.mixed
  );
  if (cases.length === 0) return comparison;
  return {
    ...comparison,
    holdups: [...holdups.filter(({ cause }) => cause !== "mixed"), { cause: "mixed", cases }],
    overall: overall === "failed" || overall === "empty" ? overall : "no-answer",
  };
}

export interface RankingOptions {
  /** Of the variants that were timed. */
  sets: readonly ResultSet[];
  gate: Gate;
  /** The title of the figures' column. */
  figure: string;
}

/**
 * The sweep says who wins, and whether a variant failed. The reports compare the variants with the baseline, or if that failed,
 * with the first variant that did not. A slower variant is an answer like any other.
 */
export function asRanking(
  { tuning, status }: SweepFindings,
  { sets, gate, figure }: RankingOptions,
): Findings {
  const all = setsOfSides(tuning.sides, sets);
  const compare = { ...gate.compare, moreRounds: AUTO_ROUNDS_ADVICE };
  const pairs = judgePairs(distinct([all.find(hasSoundCase), ...all]), { compare });
  const results = { ...pairs.results, comparisons: pairs.results.comparisons.map(heldByMixed) };
  const { warnings, holdups: ofPairs = [], content } = findingsOfPairs(results);
  // Each variant may have its verdict against the baseline, and the best of them still be unknown.
  const holdups = ofPairs.length > 0 ? ofPairs : describeUnclear(tuning.cases);
  const fails = status === 1;
  const isOpen = !fails && holdups.length > 0;
  function text(colour: boolean): string {
    const banner = noAnswerBanner("The data does not yet show how every variant compares with the others.");
    const opening = isOpen ? `${formatTerminal([banner], colour)}${formatHoldups(holdups)}` : "";
    const failure = formatTerminal(failureBanners(tuning, "variant"), colour);
    return [failure || opening, formatRanking(tuning, results.comparisons, figure)].filter(Boolean).join("\n");
  }
  return { status: statusOf({ fails, isOpen }), holdups, warnings, sets, text, keepsText: true, content };
}
