// Sorts out the cases that have no change to judge: unmatched, failed or skipped.
import { describeCause, firstFailure, withLog } from "../core/causes.ts";
import { groupBy } from "../core/collections.ts";
import { labelKernels } from "../core/kernel_names/labels.ts";
import { isEmptied } from "../core/parts.ts";
import { type CaseResult, type Failure, type ResultSet, type Scale, scaleOf } from "../core/result_set.ts";
import { listSome } from "../core/text.ts";
import { summariseSide } from "./evidence.ts";
import { countSound, nowFails } from "./failures.ts";
import { describeMatch } from "./key_notes.ts";
import { findMismatch } from "./mismatch.ts";
import type { Pair } from "./pairing.ts";
import type { CaseComparison, Sets, Settings, Side, Testable } from "./types.ts";

/** The reference's scale, unless only the candidate has a figure: a side without one may not know its unit. */
function scaleOfPair(pair: Pair, sets: Sets): Scale {
  if (!pair.reference) return scaleOf(pair.candidate, sets[1]);
  const { reference, candidate } = pair;
  const onlyCandidateRan = candidate && candidate.observations.length > 0 && reference.observations.length === 0;
  return onlyCandidateRan ? scaleOf(candidate, sets[1]) : scaleOf(reference, sets[0]);
}

/** A side's first failure, and where and how often the side failed. */
function failureOf(result: CaseResult | undefined, set: ResultSet): (Failure & { where: string })[] {
  const { failures = [] } = result ?? {};
  const first = firstFailure(failures);
  if (!result || !first) return [];
  const sound = countSound(result);
  const often = sound > 0 ? ` in ${failures.length} of ${failures.length + sound} processes` : "";
  return [{ ...first, where: set.label + often }];
}

/** Says how each side failed. Sides that failed alike share a phrase, with the candidate's log. */
function describeFailures({ reference, candidate }: Pair, sets: Sets): string[] {
  if (!reference?.failures.length && !candidate?.failures.length) return [];
  const found = [...failureOf(reference, sets[0]), ...failureOf(candidate, sets[1])];
  const byCause = groupBy(found, describeCause);
  return [...byCause].map(([why, alike]) => {
    const { status, log } = alike.at(-1) ?? {};
    const places = alike.map(({ where }) => where).join(" and ");
    return `${status} in ${places} (${withLog(why, log)})`;
  });
}

/** The gated parts of a total whose reference has none. Its time has grown from nothing, which no ratio can tell. */
function newlyGatedParts(reference: CaseResult, candidate: CaseResult): string[] {
  if (!isEmptied(reference)) return [];
  const names = candidate.observations.flatMap(({ parts = [] }) => parts.map(({ name }) => name));
  return [...labelKernels(names).values()];
}

/** The verdict of a case on both sides. One that is left for a test is `inconclusive`. */
function firstVerdict(reference: CaseResult, candidate: CaseResult): CaseComparison["verdict"] {
  if (reference.observations.length > 0 && candidate.observations.length > 0) return "inconclusive";
  const failures = [...reference.failures, ...candidate.failures];
  return failures.some(({ status }) => status === "failed") ? "failed" : "skipped";
}

/** Summarises a case's sides, and gives it every verdict that needs no test. */
export function triage(pair: Pair, sets: Sets, settings: Settings): CaseComparison {
  const { reference, candidate } = pair;
  const { name, label = name, group, rule } = pair.reference ? pair.reference : pair.candidate;
  const { unit, higherIsBetter } = scaleOfPair(pair, sets);
  const notes = describeFailures(pair, sets);
  let verdict: CaseComparison["verdict"] = "unmatched";
  let fails = false;
  const mismatch = reference && candidate && findMismatch(reference, candidate, sets);
  if (reference && candidate) {
    fails = nowFails(reference, candidate);
    const gained = newlyGatedParts(reference, candidate);
    if (fails) verdict = "failed";
    else if (gained.length > 0) verdict = "slower";
    else if (!mismatch) verdict = firstVerdict(reference, candidate);
    if (gained.length > 0) notes.unshift(`new in the gate: ${listSome(gained)}`);
    if (mismatch) notes.unshift(mismatch.note);
    notes.unshift(...describeMatch(reference, candidate, sets));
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
    ...rule && { rule },
    ...mismatch && { mismatch: mismatch.kind },
    note: notes.join("; ") || undefined,
  };
}

function hasFigure(side: Side | undefined): side is Side {
  return side?.centre !== undefined;
}

/** Times that were taken in different ways still have a ratio, which is shown but not judged. */
export function isTestable(item: CaseComparison): item is CaseComparison & Testable {
  return hasFigure(item.reference) && hasFigure(item.candidate) && item.mismatch !== "unit";
}
