// What the sets of each kind of timing tell a search.
import { wordsOfCause } from "../../core/causes.ts";
import { UserError } from "../../core/errors.ts";
import type { CaseResult, ResultSet } from "../../core/result_set.ts";
import { shortHash } from "../../core/text.ts";
import { isGated } from "../case_rules.ts";
import { compareSets } from "../compare.ts";
import { DEFAULT_SIGNIFICANCE } from "../limits.ts";
import { aboveZero } from "../precision.ts";
import { stoppingRuleOf } from "../stopping.ts";
import { type CaseComparison, type CompareOptions, type Comparison, isChange } from "../types.ts";
import { likenessOf, withoutFailedRounds } from "./likeness.ts";
import type { Broken, Direction, SoughtChange, Step } from "./types.ts";

/** A check may be made several times in one search, and a wrong answer costs more than an open one. */
const CHECK_SHARE = 0.1;

export function idOf({ reference, name }: CaseComparison): string {
  return reference?.result.id ?? name;
}

export function oppositeOf(direction: Direction): Direction {
  return direction === "slower" ? "faster" : "slower";
}

/** The logarithm of a speedup, turned so that a change in `direction` is positive. */
function sizeOf(speedup: number | undefined, direction: Direction): number {
  return Math.log(speedup ?? 1) * (direction === "faster" ? 1 : -1);
}

/** The size of a case's change. A count of zero has no speedup, and still comes and goes by some amount. */
export function sizeOfCase(item: CaseComparison | undefined, direction: Direction): number {
  const { speedup, reference, candidate, higherIsBetter, mismatch } = item ?? {};
  if (speedup !== undefined || mismatch) return sizeOf(speedup, direction);
  if (reference?.centre === undefined || candidate?.centre === undefined) return 0;
  const ratio = aboveZero(reference.centre, reference.result) / aboveZero(candidate.centre, candidate.result);
  return sizeOf(higherIsBetter ? 1 / ratio : ratio, direction);
}

/** The least and the most that a case's interval allows its change to be. */
export function sizesOf({ low, high }: CaseComparison, direction: Direction): { least: number; most: number } {
  const sizes = [sizeOf(low, direction), sizeOf(high, direction)];
  return { least: Math.min(...sizes), most: Math.max(...sizes) };
}

/** Whether a side mostly passes the time limit in a case. */
function passesLimit(result: CaseResult | undefined): boolean {
  if (!result) return false;
  const timeouts = result.failures.filter(({ cause }) => cause === "timeout");
  return timeouts.length > withoutFailedRounds(result).observations.length;
}

/** As {@link passesLimit}, for a case of a set, or for any case if none is named. */
export function isPastLimit(set: ResultSet | undefined, id?: string): boolean {
  if (!set) return false;
  return id === undefined ? set.cases.some(passesLimit) : passesLimit(findCase(set, id));
}

/** How a case changed if just one side passes the time limit, which counts as slow. */
export function directionByLimit({ reference, candidate }: CaseComparison): Direction | undefined {
  if (passesLimit(candidate?.result)) {
    return reference?.centre === undefined || passesLimit(reference.result) ? undefined : "slower";
  }
  return passesLimit(reference?.result) && candidate?.centre !== undefined ? "faster" : undefined;
}

/** The cases of the gate. Where there is none, as after a `--filter`, those outside it are what the user asks about. */
export function casesToSearch({ cases }: Comparison): readonly CaseComparison[] {
  return cases.some(isGated) ? cases.filter(isGated) : cases;
}

function soughtInDirection(ends: Comparison, direction: Direction): SoughtChange | undefined {
  const cases = casesToSearch(ends);
  const stopped = cases.find((item) => directionByLimit(item) === direction);
  if (stopped) return { direction, changed: [stopped], lead: stopped, pastLimit: true };
  const changed = cases.filter(({ verdict }) => verdict === direction);
  changed.sort((a, b) => sizesOf(b, direction).least - sizesOf(a, direction).least);
  const [lead] = changed;
  return lead && { direction, changed, lead };
}

/** What to look for, or `undefined` if no case changed in that way. */
export function soughtChangeOf(ends: Comparison, wanted?: Direction): SoughtChange | undefined {
  return wanted
    ? soughtInDirection(ends, wanted)
    : soughtInDirection(ends, "slower") ?? soughtInDirection(ends, "faster");
}

/** The cases that GOOD has a figure for, or passes the time limit in, and that were not judged between the ends. */
export function unjudgedOf(ends: Comparison): CaseComparison[] {
  return casesToSearch(ends).filter((item) => {
    const { verdict, reference } = item;
    if (verdict === "same" || isChange(verdict) || directionByLimit(item)) return false;
    return reference?.centre !== undefined || passesLimit(reference?.result);
  });
}

function findCase({ cases }: ResultSet, id: string): CaseResult | undefined {
  return cases.find((item) => (item.id ?? item.name) === id);
}

/** Why a side has no figure for a case, or for any case if none is named. `undefined` if it has one. */
export function findFault(set: ResultSet, id?: string): string | undefined {
  const wanted = id === undefined ? set.cases : [findCase(set, id) ?? []].flat();
  if (wanted.some((item) => withoutFailedRounds(item).observations.length > 0)) return undefined;
  const [failure] = [...wanted, ...set.cases].flatMap(({ failures }) => failures);
  if (!failure) return "does not run: it gives no figure for the case";
  const detail = (failure.detail || wordsOfCause(failure.cause)).replace(/\.$/, "");
  return `does not run: ${detail}${failure.log ? `. See ${failure.log}` : ""}`;
}

/** A commit that ran before has stopped doing so. The fault is not the commit's, so it is not stepped around. */
export function lostCommit({ commit, detail }: Broken): UserError {
  return new UserError(
    `${shortHash(commit)} ran before, but now ${detail}. Mend that, and go on with --resume --retry-failed.`,
  );
}

/** Judges a step from the sets of the good end, the commit and the bad end. All three have the lead case. */
export function readStep(
  commit: string,
  sets: readonly ResultSet[],
  { sought, compare }: { sought: SoughtChange; compare: CompareOptions },
): Step {
  const { lead, direction } = sought;
  const [good, own, bad] = sets.map((set) => findCase(set, idOf(lead)));
  if (!good || !own || !bad) return { commit, verdict: "undecided", rounds: 0 };
  // A figure in another unit, or of another way of timing, resembles neither end.
  if (own.unit !== good.unit || (own.timing ?? "launch") !== (good.timing ?? "launch")) {
    return { commit, verdict: "skipped", detail: "has another unit or way of timing than the ends" };
  }
  const likeness = likenessOf([good, own, bad], stoppingRuleOf(compare));
  const { rounds } = likeness;
  const shouldRise = (direction === "slower") !== (lead.higherIsBetter ?? false);
  if (likeness.verdict === "undecided") return { commit, ...likeness };
  if (likeness.rises !== shouldRise) return { commit, verdict: "undecided", rounds };
  return { commit, verdict: likeness.verdict, rounds, position: likeness.position };
}

/** The cases keep the direction that a rule has given them. */
function withoutRules(set: ResultSet): ResultSet {
  return { ...set, cases: set.cases.map((result) => ({ ...result, rule: undefined })) };
}

/** The changed cases between two sides of a check, the lead case first. */
export function readCheck(
  [before, after]: readonly [ResultSet, ResultSet],
  { sought, compare }: { sought: SoughtChange; compare: CompareOptions },
): CaseComparison[] {
  const { measure, significance = DEFAULT_SIGNIFICANCE } = compare;
  // A threshold applies to the whole range. One commit may explain less than that, so it is left out here.
  const { cases } = compareSets(withoutRules(before), withoutRules(after), {
    measure,
    correction: "none",
    significance: CHECK_SHARE * significance,
  });
  const byId = new Map(cases.map((item) => [idOf(item), item]));
  return sought.changed.flatMap((item) => byId.get(idOf(item)) ?? []);
}
