// Sorts out the cases that have no change to judge: unmatched, failed or skipped.
import { groupBy } from "../core/collections.ts";
import { type CaseResult, type Failure, type ResultSet, type Scale, scaleOf } from "../core/result_set.ts";
import { moreOftenP, type Share } from "../stats/counts.ts";
import { summariseSide } from "./evidence.ts";
import type { Pair } from "./pairing.ts";
import type { CaseComparison, Settings, Side, Testable } from "./types.ts";

/** Where both sides fail at times, the candidate now fails if chance explains its excess less often than this. */
const FAILS_MORE_P = 0.025;

/** The reference and one candidate. */
export type Sets = readonly [ResultSet, ResultSet];

/** The reference's scale, unless only the candidate has a figure: a side without one may not know its unit. */
function scaleOfPair(pair: Pair, sets: Sets): Scale {
  if (!pair.reference) return scaleOf(pair.candidate, sets[1]);
  const { reference, candidate } = pair;
  const onlyCandidateRan = candidate && candidate.observations.length > 0 && reference.observations.length === 0;
  return onlyCandidateRan ? scaleOf(candidate, sets[1]) : scaleOf(reference, sets[0]);
}

/** How many processes gave a figure and did not fail. One that fails after its figure is in both lists. */
function countSound({ observations, failures }: CaseResult): number {
  const failed = new Set(failures.flatMap(({ run, round }) => round === undefined ? [] : `${run} ${round}`));
  return observations.filter(({ run, round }) => !failed.has(`${run} ${round}`)).length;
}

function failedShare(result: CaseResult): Share {
  const count = result.failures.filter(({ status }) => status === "failed").length;
  return { count, of: count + countSound(result) };
}

/** Whether the reference ran, and the candidate fails where it did not, or always, or far more often. */
function nowFails(reference: CaseResult, candidate: CaseResult): boolean {
  if (reference.observations.length === 0 || candidate.failures.length === 0) return false;
  const before = failedShare(reference);
  const after = failedShare(candidate);
  if (after.count === 0) return false;
  return before.count === 0 || after.count === after.of || moreOftenP(before, after) <= FAILS_MORE_P;
}

/** A side's first failure, and where and how often the side failed. */
function failureOf(result: CaseResult | undefined, set: ResultSet): (Failure & { where: string })[] {
  const { failures = [] } = result ?? {};
  const first = failures.find(({ status }) => status === "failed") ?? failures[0];
  if (!result || !first) return [];
  const sound = countSound(result);
  const often = sound > 0 ? ` in ${failures.length} of ${failures.length + sound} processes` : "";
  return [{ ...first, where: set.label + often }];
}

/** Says how each side failed. Sides that failed alike share a phrase, with the candidate's log. */
function describeFailures({ reference, candidate }: Pair, sets: Sets): string[] {
  if (!reference?.failures.length && !candidate?.failures.length) return [];
  const found = [...failureOf(reference, sets[0]), ...failureOf(candidate, sets[1])];
  const byCause = groupBy(found, ({ cause, detail }) => detail ? `${cause}: ${detail}` : cause);
  return [...byCause].map(([why, alike]) => {
    const { status, log } = alike.at(-1) ?? {};
    const places = alike.map(({ where }) => where).join(" and ");
    return `${status} in ${places} (${why}${log ? `; log: ${log}` : ""})`;
  });
}

/** Says how the sides differ in unit or direction, if both have a figure and they do. */
function describeMismatch(reference: CaseResult, candidate: CaseResult, sets: Sets): string | undefined {
  if (reference.observations.length === 0 || candidate.observations.length === 0) return undefined;
  const first = scaleOf(reference, sets[0]);
  const second = scaleOf(candidate, sets[1]);
  const [before, after] = sets;
  if (first.unit !== second.unit) return `${first.unit} in ${before.label}, but ${second.unit} in ${after.label}`;
  if (first.higherIsBetter === second.higherIsBetter) return undefined;
  const [higher, lower] = first.higherIsBetter ? [before, after] : [after, before];
  return `higher is better in ${higher.label}, but lower in ${lower.label}`;
}

/** The verdict of a case on both sides. One that is left for a test is `inconclusive`. */
function firstVerdict(reference: CaseResult, candidate: CaseResult): CaseComparison["verdict"] {
  if (reference.observations.length > 0 && candidate.observations.length > 0) return "inconclusive";
  return failedShare(reference).count + failedShare(candidate).count > 0 ? "failed" : "skipped";
}

/** Summarises a case's sides, and gives it every verdict that needs no test. */
export function triage(pair: Pair, sets: Sets, settings: Settings): CaseComparison {
  const { reference, candidate } = pair;
  const { name, label = name, group } = pair.reference ? pair.reference : pair.candidate;
  const { unit, higherIsBetter } = scaleOfPair(pair, sets);
  const notes = describeFailures(pair, sets);
  let verdict: CaseComparison["verdict"] = "unmatched";
  let fails = false;
  if (reference && candidate) {
    const mismatch = describeMismatch(reference, candidate, sets);
    fails = nowFails(reference, candidate);
    if (fails) verdict = "failed";
    else if (!mismatch) verdict = firstVerdict(reference, candidate);
    if (mismatch) notes.unshift(mismatch);
    if (candidate.observations.length > 0 && candidate.name !== name) notes.unshift(`against ${candidate.name}`);
  } else notes.unshift(`only in ${sets[reference ? 0 : 1].label}`);
  return {
    name,
    label,
    group,
    verdict,
    unit,
    higherIsBetter,
    reference: reference && summariseSide(reference, settings),
    candidate: candidate && summariseSide(candidate, settings),
    nowFails: fails,
    note: notes.join("; ") || undefined,
  };
}

function hasFigure(side: Side | undefined): side is Side {
  return side?.centre !== undefined;
}

/** Whether both sides have a figure, but not in one unit and direction. */
export function isMismatched({ reference, candidate }: CaseComparison, sets: Sets): boolean {
  if (!hasFigure(reference) || !hasFigure(candidate)) return false;
  return describeMismatch(reference.result, candidate.result, sets) !== undefined;
}

export function isTestable(item: CaseComparison, sets: Sets): item is CaseComparison & Testable {
  return hasFigure(item.reference) && hasFigure(item.candidate) && !isMismatched(item, sets);
}
