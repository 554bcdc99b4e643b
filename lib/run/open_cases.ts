import { likenessOf, withoutFailedRounds } from "../compare/bisect/likeness.ts";
import { isGated, ruleApplier, withOwnThreshold } from "../compare/case_rules.ts";
import { mayFailMore } from "../compare/failures.ts";
import { arePartsOpen } from "../compare/parts/open.ts";
import { inOneUnit } from "../compare/race_units.ts";
import { raceCase } from "../compare/racing.ts";
import { settleAsPrinted, type SettleContext } from "../compare/stopping.ts";
import { alignCases, casesSharing } from "../compare/tuning.ts";
import { distinct, groupBy } from "../core/collections.ts";
import { hasParts } from "../core/parts.ts";
import { WRONG } from "../core/process_record.ts";
import type { CaseResult } from "../core/result_set.ts";
import type { AutoRounds } from "../core/stopping_rule.ts";
import { caseBatches } from "./case_batches.ts";
import type { RecordsByRound } from "./history.ts";
import { isUnlisted, type Plan, type Work } from "./plan.ts";

/** A case that needs another round, and the sides that must run in it, by their index. */
export interface OpenCase {
  id: string;
  sides: readonly number[];
}

/** In a race, a side stops for a case once it is plainly behind. `sides` holds each side's cases after `rounds` rounds. */
function findRacing(
  sides: readonly (readonly CaseResult[])[],
  { rule, comparisons, higherIsBetter, rounds }: SettleContext & { rounds: number },
): OpenCase[] {
  const context = { rule, cases: casesSharing(comparisons, sides.length), rounds, higherIsBetter, baseline: 0 };
  return alignCases(sides).flatMap((results) => {
    const { running } = raceCase(inOneUnit(results), context);
    return running.length > 0 ? { id: results[0]?.id ?? "", sides: running } : [];
  });
}

/** What a work with nothing to compare gets, such as a baseline. A case outside the gate gets no more either. */
const ROUNDS_ALONE = 10;
/** A case is given up once a side has failed to give a figure this many times in a row. */
const MOST_BARREN_ROUNDS = 3;
/** A side is given up after so many hangs in a row, even if it gives figures first. Each costs the time limit. */
const MOST_HANGS = 10;

/** What a round has to run. What is left out means all. */
export interface Due {
  cases?: readonly string[];
  sides?: ReadonlySet<string>;
  /** Of listed work: which of those sides each case needs. */
  sidesByCase?: ReadonlyMap<string, readonly string[]>;
  comparisons?: number;
}

/** Whether more rounds can be expected to give figures. One hang is proof enough, since each costs the time limit. */
function stillRuns(result: CaseResult | undefined): result is CaseResult {
  if (!result) return false;
  const { observations, failures } = result;
  const hopeless = failures.some(({ status, cause }) => status === "skipped" || cause === "timeout" || cause === WRONG);
  if (hopeless && observations.length === 0) return false;
  const lastFigure = Math.max(-1, ...observations.map(({ round = 0 }) => round));
  return failures.filter(({ round = 0 }) => round > lastFigure).length < MOST_BARREN_ROUNDS;
}

/** Such a program hangs at a case that has been given up, and ignores the list of open cases. */
function keepsHanging({ timeoutMs }: Plan<unknown>, records: RecordsByRound, side: string): boolean {
  const latest = records.flatMap((ofRound) => ofRound ?? []).filter(({ sides }) => sides.includes(side)).slice(
    -MOST_HANGS,
  );
  const hangs = latest.filter(({ unlisted, wallMs }) => unlisted && timeoutMs > 0 && wallMs >= timeoutMs);
  return hangs.length === MOST_HANGS;
}

/** What is left of an open case once some sides are given up. It needs two sides, and the reference if it had that. */
function withoutSides(item: OpenCase, isGivenUp: readonly boolean[]): OpenCase[] {
  const sides = item.sides.filter((index) => !isGivenUp[index]);
  if (sides.length === item.sides.length) return [item];
  const lostReference = item.sides.includes(0) && isGivenUp[0];
  return sides.length < 2 || lostReference ? [] : [{ ...item, sides }];
}

/** Unlisted work divides its share of the significance among the cases of the first round that gave a figure. */
function comparisonsOf(
  work: Work<unknown>,
  rule: AutoRounds,
  records: RecordsByRound,
  countCases: () => number,
): number {
  if (!isUnlisted(work)) return rule.comparisons;
  const stored = records.flatMap((ofRound) => ofRound ?? []).find(({ comparisons }) => comparisons !== undefined);
  return stored?.comparisons ?? rule.comparisons * Math.max(1, countCases());
}

/** The cases in which a candidate has no verdict against the reference yet. */
function findUnjudged(
  [reference = new Map<string, CaseResult>(), ...candidates]: readonly Map<string, CaseResult>[],
  context: SettleContext & { rounds: number },
): OpenCase[] {
  function isOpen(before: CaseResult, after: CaseResult | undefined): boolean {
    // The reference named the case late, as after a crash. One more round shows whether the candidate lacks it.
    if (!after) return before.observations.length > 0 && context.rounds <= MOST_BARREN_ROUNDS;
    if (!stillRuns(after)) return false;
    if (!isGated(before) && context.rounds >= ROUNDS_ALONE) return false;
    const rule = withOwnThreshold(context.rule, before);
    const { verdict, isFinal } = settleAsPrinted(before, after, { ...context, rule });
    if (!isFinal || (verdict !== "slower" && mayFailMore(before, after))) return true;
    return hasParts(before) && hasParts(after) && arePartsOpen([before, after], verdict, { ...context, rule });
  }
  return [...reference].flatMap(([id, before]) => {
    if (!stillRuns(before)) return [];
    const open = candidates.flatMap((candidate, i) => isOpen(before, candidate.get(id)) ? i + 1 : []);
    return open.length > 0 ? { id, sides: [0, ...open] } : [];
  });
}

/** The cases in which the second of three sides does not yet resemble the first or the last. */
function findUnplaced(
  sides: readonly Map<string, CaseResult>[],
  { rule }: SettleContext,
): OpenCase[] {
  return [...sides[0]?.keys() ?? []].flatMap((id) => {
    const [good, commit, bad] = sides.flatMap((cases) => cases.get(id) ?? []).map(withoutFailedRounds);
    if (!stillRuns(good) || !stillRuns(commit) || !stillRuns(bad)) return [];
    const likeness = likenessOf([good, commit, bad], rule);
    return likeness.verdict === "undecided" && !likeness.isCoarse ? { id, sides: [0, 1, 2] } : [];
  });
}

/** The cases and sides of a work that are still open after its first `round` rounds, or `undefined` if none is. */
export function findOpen(
  plan: Plan<unknown>,
  work: Work<unknown>,
  { rule, records, round }: { rule: AutoRounds; records: RecordsByRound; round: number },
): Due | undefined {
  const sides = plan.sides.filter((side) => work.jobs.some((job) => job.sides.includes(side)));
  const done = records.slice(0, round).flatMap((ofRound) => ofRound ?? []);
  const countInReference = (counts: (result: CaseResult) => boolean): number => {
    let count = 0;
    for (const [reference] of caseBatches(done, sides)) count += [...reference?.values() ?? []].filter(counts).length;
    return count;
  };
  if (sides.length < 2 || sides[0] !== plan.sides[0]) {
    return round < ROUNDS_ALONE && countInReference(stillRuns) > 0 ? {} : undefined;
  }
  const comparisons = comparisonsOf(work, rule, records, () => countInReference(() => true));
  const context = { rule: rule.stopping, comparisons, higherIsBetter: plan.higherIsBetter, rounds: round };
  const findUnsettled = rule.goal === "likeness" ? findUnplaced : findUnjudged;
  const found: OpenCase[] = [];
  let hasFigures = false;
  const applyRules = plan.caseRules && ruleApplier(plan.caseRules);
  for (const batch of caseBatches(done, sides)) {
    if (applyRules) batch.forEach((cases) => cases.forEach((result, id) => cases.set(id, applyRules(result))));
    const results = batch.map((cases) => [...cases.values()]);
    if (rule.goal !== "winner") found.push(...findUnsettled(batch, context));
    if (rule.goal === "winner" || rule.goal === "ranking") found.push(...findRacing(results, context));
    hasFigures ||= results.some((ofSide) => ofSide.some(({ observations }) => observations.length > 0));
  }
  const hangs = sides.map((side) => keepsHanging(plan, records.slice(0, round), side));
  const open = found.flatMap((item) => withoutSides(item, hangs));
  if (open.length === 0) return undefined;
  const namesOf = (items: readonly OpenCase[]): string[] =>
    distinct(items.flatMap((item) => item.sides.map((index) => sides[index])));
  const due = new Set(namesOf(open));
  const cases = [...new Set(open.map(({ id }) => id))];
  if (!isUnlisted(work)) {
    const sidesByCase = new Map([...groupBy(open, ({ id }) => id)].map(([id, items]) => [id, namesOf(items)]));
    return { sides: due, cases, sidesByCase };
  }
  // Processes that all failed have not shown which cases there are.
  return hasFigures ? { sides: due, cases, comparisons } : { sides: due };
}
