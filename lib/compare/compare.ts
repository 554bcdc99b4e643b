import { groupBy } from "../core/collections.ts";
import { UserError } from "../core/errors.ts";
import type { ResultSet } from "../core/result_set.ts";
import { findDoubts } from "./doubts.ts";
import { summariseSide, weigh } from "./evidence.ts";
import { geomeanOf } from "./geomean.ts";
import { type Pair, pairCases } from "./pairing.ts";
import type { CaseComparison, CompareOptions, Comparison, Settings, Side, Verdict } from "./types.ts";
import { findSignificant, judge, roundsToSettle, speedupOf } from "./verdict.ts";

/** Every verdict, worst first. */
export const VERDICTS: readonly Verdict[] = [
  "failed",
  "slower",
  "inconclusive",
  "faster",
  "same",
  "skipped",
  "unmatched",
];

/** Whether a case got one of the four verdicts on a change. */
export function isJudged({ verdict }: CaseComparison): boolean {
  return verdict !== "failed" && verdict !== "skipped" && verdict !== "unmatched";
}

function settle(options: CompareOptions, pairs: readonly Pair[]): Settings {
  const hasRounds = ({ reference, candidate }: Pair): boolean =>
    !!reference && !!candidate &&
    [reference, candidate].some(({ observations, failures }) => observations.length + failures.length > 1);
  const by = options.by === "auto" ? (pairs.some(hasRounds) ? "process" : "sample") : options.by ?? "process";
  return {
    by,
    method: options.method ?? (by === "sample" ? "moods" : "log-t"),
    measure: options.measure,
    correction: options.correction ?? (by === "sample" ? "bonferroni" : "bh-by-direction"),
    significance: options.significance ?? 0.05,
    threshold: options.threshold ?? 0,
  };
}

function fails(side: Side | undefined): boolean {
  return side?.result.failures.some(({ status }) => status === "failed") ?? false;
}

/** Says how each side failed. Sides that failed alike share a phrase, with the candidate's log. */
function describeFailures(sides: readonly (Side | undefined)[], sets: readonly ResultSet[]): string[] {
  const found = sides.flatMap((side, i) => {
    const { failures = [], observations = [] } = side?.result ?? {};
    const first = failures.find(({ status }) => status === "failed") ?? failures[0];
    const often = observations.length > 0
      ? ` in ${failures.length} of ${failures.length + observations.length} processes`
      : "";
    return first ? [{ ...first, where: sets[i]!.label + often }] : [];
  });
  return [...groupBy(found, ({ cause, detail }) => detail ? `${cause}: ${detail}` : cause)].map(([why, alike]) => {
    const { status, log } = alike.at(-1)!;
    return `${status} in ${alike.map(({ where }) => where).join(" and ")} (${why}${log ? `; log: ${log}` : ""})`;
  });
}

/** Sorts out the cases that have nothing to judge. The others stay `inconclusive` for now. */
function triage(pair: Pair, sets: readonly [ResultSet, ResultSet], settings: Settings): CaseComparison {
  const reference = pair.reference && summariseSide(pair.reference, settings);
  const candidate = pair.candidate && summariseSide(pair.candidate, settings);
  const { name, label = name, group } = (pair.reference ?? pair.candidate)!;
  const ran = reference?.centre !== undefined;
  const runs = candidate?.centre !== undefined;
  const nowFails = ran && fails(candidate) && (!runs || !fails(reference));
  const notes = describeFailures([reference, candidate], sets);
  let verdict: Verdict = "inconclusive";
  if (!reference || !candidate) {
    verdict = "unmatched";
    notes.unshift(`only in ${sets[reference ? 0 : 1].label}`);
  } else if (nowFails) verdict = "failed";
  else if (!ran || !runs) verdict = fails(reference) || fails(candidate) ? "failed" : "skipped";
  if (runs && candidate.result.name !== name) notes.unshift(`against ${candidate.result.name}`);
  return { name, label, group, verdict, reference, candidate, nowFails, note: notes.join("; ") || undefined };
}

function overallOf(cases: readonly CaseComparison[], counts: Comparison["counts"]): Comparison["overall"] {
  if (cases.some(({ nowFails }) => nowFails)) return counts.slower > 0 ? "slower" : "failed";
  return (["slower", "faster", "inconclusive", "same"] as const).find((verdict) => counts[verdict] > 0) ?? "empty";
}

/**
 * Says for each case whether `candidate` is faster than `reference`, slower or the same. No case is dropped.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * const set = (label: string, timesMs: number[]) => ({
 *   label,
 *   source: label,
 *   kind: "other" as const,
 *   unit: "ms",
 *   cases: [{ name: "gemm", observations: timesMs.map((time) => ({ samples: [time] })), failures: [] }],
 * });
 * const comparison = compareSets(set("old", [10.0, 10.1, 9.9, 10.0]), set("new", [11.0, 11.1, 10.9, 11.0]));
 * assert.equal(comparison.overall, "slower");
 * ```
 */
export function compareSets(reference: ResultSet, candidate: ResultSet, options: CompareOptions = {}): Comparison {
  const { unit, higherIsBetter = false } = reference;
  const { intervals = true } = options;
  if (unit !== candidate.unit || higherIsBetter !== (candidate.higherIsBetter ?? false)) {
    throw new UserError(
      `${reference.source} and ${candidate.source} measure different things. Compare like with like.`,
    );
  }
  const sets = [reference, candidate] as const;
  const pairs = pairCases(reference.cases, candidate.cases, options);
  const settings = settle(options, pairs);
  const cases = pairs.map((pair) => triage(pair, sets, settings));

  const measured = cases.filter((item) => item.reference?.centre !== undefined && item.candidate?.centre !== undefined);
  const evidence = measured.map((item) => weigh(item.reference!, item.candidate!, settings, { unit, intervals }));
  const significant = findSignificant(evidence, settings);
  measured.forEach((item, i) => {
    const weighed = evidence[i]!;
    const speedup = speedupOf(weighed, higherIsBetter);
    Object.assign(item, speedup, { p: weighed.test?.p });
    if (item.nowFails) return;
    item.verdict = judge(weighed, { ...speedup, isSignificant: significant[i]!, higherIsBetter }, settings);
    if (item.verdict !== "inconclusive") return;
    const rounds = Math.min(item.reference!.values.length, item.candidate!.values.length);
    item.roundsNeeded = roundsToSettle(weighed, { rounds, cases: measured.length }, settings);
  });

  const counts = Object.fromEntries(VERDICTS.map((verdict) => [verdict, 0])) as Record<Verdict, number>;
  for (const { verdict } of cases) counts[verdict]++;
  const geomean = geomeanOf(cases.filter(isJudged), settings);
  const warnings = findDoubts(sets, cases, settings);
  return { reference, candidate, settings, cases, counts, overall: overallOf(cases, counts), geomean, warnings };
}

/** Orders cases for a reader: by verdict, then the largest loss or gain first. */
export function worstFirst(cases: readonly CaseComparison[]): CaseComparison[] {
  const rank = (item: CaseComparison): number =>
    item.verdict === "failed" && !item.nowFails ? VERDICTS.indexOf("skipped") - 0.5 : VERDICTS.indexOf(item.verdict);
  const loss = ({ verdict, speedup = 1 }: CaseComparison): number => verdict === "faster" ? speedup : -speedup;
  return [...cases].sort((a, b) => rank(a) - rank(b) || loss(b) - loss(a));
}
