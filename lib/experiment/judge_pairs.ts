// The judge of changes: each set against its reference.
import { isGated, withCaseRules, withUngatedParts } from "../compare/case_rules.ts";
import { compareAll } from "../compare/compare.ts";
import { failsGate, isCaughtBy, type StricterGate } from "../compare/gate.ts";
import { setsOf, VERDICTS } from "../compare/order.ts";
import type { CompareOptions, Comparison } from "../compare/types.ts";
import { UserError } from "../core/errors.ts";
import { labelKernelCases } from "../core/kernel_names/labels.ts";
import { hasParts, withPartsAsCases } from "../core/parts.ts";
import { isFailure, type ResultSet } from "../core/result_set.ts";
import { listSome, plural, printable } from "../core/text.ts";
import type { Findings } from "../report/findings.ts";
import { statusOf } from "../report/no_answer.ts";
import { baselinesOf } from "../report/pairs/baseline.ts";
import { isHeldUp, nextStepsOf } from "../report/pairs/holdups.ts";
import type { Results, SubjectBlocks } from "../report/pairs/types.ts";
import { filterSets } from "./selection.ts";

/** Which cases are judged, how, and what fails them. */
export interface Gate {
  /** Keeps only the cases whose name or tag matches. */
  filter?: RegExp;
  compare: CompareOptions;
  /** What else makes the exit status 1. */
  failOn?: readonly StricterGate[];
}

/** What a script knows of its sets. */
export interface PairOptions {
  /** Cuts the sets into groups of this many, each led by its own reference. Default: one group. */
  groupSize?: number;
  /** The one of the reference's kind adds its blocks to the reports. */
  subjects?: readonly SubjectBlocks[];
}

export interface PairFindings extends Findings {
  results: Results;
  /** The comparisons of each group of sets. */
  groups: readonly (readonly Comparison[])[];
}

/** The error for a comparison in which no case could be judged. */
function nothingToCompare({ reference, candidate, counts }: Comparison): UserError {
  const found = VERDICTS.filter((verdict) => counts[verdict] > 0).map((verdict) => `${counts[verdict]} ${verdict}`);
  const nextStep = counts.failed > 0 ? "Mend the failures" : "Run the same cases on both sides";
  // The sides of one run share their source.
  const key = reference.source === candidate.source ? "label" : "source";
  return new UserError(
    `Nothing to compare: no case has a figure in both ${reference[key]} and ${candidate[key]} ` +
      `(${found.join(", ") || "no cases"}). ${nextStep}.`,
  );
}

function refusalOf({ sets = [], comparisons }: Results): UserError | undefined {
  const empty = comparisons.find(({ overall }) => overall === "empty");
  if (empty) return nothingToCompare(empty);
  const bare = comparisons.length === 0
    ? sets.find(({ cases, unfinished }) => cases.length === 0 && !unfinished)
    : undefined;
  return bare && new UserError(`${bare.source} holds no case. Check that the benchmark prints its results.`);
}

/** Whether a case is slower, now fails or is caught by `--fail-on`. With nothing to compare, whether a process failed. */
function hasFailure({ sets = [], comparisons, failOn }: Results): boolean {
  return comparisons.length > 0
    ? comparisons.some(({ cases }) => cases.some((item) => failsGate(item, failOn)))
    : sets.some(({ cases }) => cases.filter(isGated).some(({ failures }) => failures.some(isFailure)));
}

/** A line for each stricter gate that caught a case, since the headline does not say why the status is 1. */
function describeCaught(comparisons: readonly Comparison[], failOn: readonly StricterGate[]): string[] {
  return comparisons.flatMap(({ cases, candidate }) =>
    failOn.flatMap((gate) => {
      const names = cases.filter((item) => isCaughtBy(item, gate)).map(({ label }) => label);
      if (names.length === 0) return [];
      const count = plural(names.length, "case is", "cases are");
      return [printable(`--fail-on ${gate}: ${count} ${gate} in ${candidate.label}: ${listSome(names)}.`)];
    })
  );
}

/** The findings of comparisons that are already made. */
export function findingsOfPairs(results: Results): Findings {
  const { comparisons, failOn = [] } = results;
  const isOpen = isHeldUp(results);
  return {
    status: statusOf({ fails: hasFailure(results), isOpen }),
    refusal: refusalOf(results),
    holdups: isOpen ? nextStepsOf(results) : [],
    warnings: [...comparisons, ...baselinesOf(results)].flatMap(({ warnings = [] }) => warnings),
    sets: results.sets,
    notes: describeCaught(comparisons, failOn),
    // Tables are slow to load, and some scripts print none.
    text: async (colour) => (await import("../report/pairs/terminal.ts")).formatPairs(results, colour),
    content: async () => (await import("../report/pairs/content.ts")).contentOfPairs(results),
  };
}

function showingUngatedParts(set: ResultSet): ResultSet {
  const cases = withUngatedParts(set.cases);
  return cases.length > set.cases.length ? { ...set, cases } : set;
}

function listingParts(set: ResultSet): ResultSet {
  return { ...set, cases: labelKernelCases(withPartsAsCases(set.cases)) };
}

/** Compares each set with the first of its group. */
export function judgePairs(
  given: readonly ResultSet[],
  { filter, compare, failOn }: Gate,
  { groupSize = given.length, subjects = [] }: PairOptions = {},
): PairFindings {
  const ruled = withCaseRules(given, compare.caseRules).map(showingUngatedParts);
  const kept = filter ? filterSets(ruled, filter) : ruled;
  // With nothing to compare it with, a profile is shown as a list of its kernels.
  const sets = kept.length === 1 && kept[0]?.cases.some(hasParts) ? kept.map(listingParts) : kept;
  const groups: Comparison[][] = [];
  // A comparison may hold a set in another form, and the one that was given is then no baseline beside it.
  const shown: ResultSet[] = [];
  for (let start = 0; start < sets.length; start += groupSize) {
    const [reference, ...candidates] = sets.slice(start, start + groupSize);
    if (!reference) continue;
    const comparisons = compareAll(reference, candidates, compare);
    groups.push(comparisons);
    shown.push(...comparisons.length > 0 ? setsOf(comparisons) : [reference]);
  }
  const subject = subjects.find(({ kind }) => kind === sets[0]?.kind);
  const { measure, moreRounds } = compare;
  const results = { sets: shown, comparisons: groups.flat(), failOn, measure, moreRounds, subject };
  return { ...findingsOfPairs(results), results, groups };
}

/** For a script whose status says whether it did its work, whatever the verdict. */
export function withoutGate(findings: Findings): Findings {
  return { ...findings, status: 0, notes: [] };
}

/** For a script that gives 1 when some of its work failed, as its original does, whatever could be judged. */
export function withWorkUndone(findings: Findings): Findings {
  return { ...withoutGate(findings), status: 1, refusal: undefined };
}
