import { compareSets } from "../compare/compare.ts";
import { DEFAULT_SIGNIFICANCE } from "../compare/limits.ts";
import { alignCases } from "../compare/tuning.ts";
import type { CaseComparison, CompareOptions } from "../compare/types.ts";
import type { CaseResult, Failure, ResultSet } from "../core/result_set.ts";
import { type Findings, judge } from "../experiment/findings.ts";
import type { BuiltSide } from "./sides.ts";

export interface Standing {
  name: string;
  /** In the case's unit. */
  figure: number;
  /** Against the reference; absent for the reference itself. */
  judged?: CaseComparison;
}

/** The order of the variants in one case. */
export interface Ranking {
  name: string;
  unit: string;
  higherIsBetter: boolean;
  /** Those that never failed, best first. */
  standings: readonly Standing[];
  /** Those that cannot win, with the first reason. */
  failed: readonly { name: string; failure: Failure }[];
  /** The best against each of the others, in their order. */
  leads: readonly { over: string; judged: CaseComparison }[];
  /** The most that any variant had. */
  rounds: number;
}

/** A set for every side. One that was never timed has failed at each case of the others. */
export function setsOfSides(sides: readonly BuiltSide[], timed: readonly ResultSet[]): ResultSet[] {
  const [model = { source: "", kind: "other", unit: "ms", cases: [] } as const] = timed;
  const models = alignCases(timed.map(({ cases }) => cases)).flatMap((results) => results.slice(0, 1));
  const cases = models.length > 0 ? models : [{ name: "", observations: [], failures: [] }];
  return sides.map(({ name, failure }) => {
    const set = timed.find(({ label }) => label === name);
    const failures = failure ? [{ status: "failed" as const, ...failure }] : [];
    return set ?? { ...model, label: name, cases: cases.map((item) => ({ ...item, observations: [], failures })) };
  });
}

function isSound({ observations, failures }: CaseResult): boolean {
  return observations.length > 0 && failures.length === 0;
}

/** Compares the variants with the baseline, or if that failed, with the first variant that did not. */
export function judgeVariants(sets: readonly ResultSet[], compare: CompareOptions = {}): Findings {
  const reference = sets.find(({ cases }) => cases.some(isSound));
  if (!reference) return { sets, comparisons: [] };
  return judge([reference, ...sets.filter((set) => set !== reference)], { compare });
}

/** The data picks the leader, so any pair of any case could be the one that is tested, and all share the significance. */
function optionsForLeads(options: CompareOptions, pairs: number, { rule }: ResultSet): CompareOptions {
  // A stopping rule has made that allowance itself.
  if (rule || options.correction === "none") return options;
  return { ...options, significance: (options.significance ?? DEFAULT_SIGNIFICANCE) / Math.max(1, pairs) };
}

/** Ranks each case. */
export function rank({ sets, comparisons }: Findings, options: CompareOptions = {}): Ranking[] {
  const aligned = alignCases(sets.map(({ cases }) => cases));
  const verdicts = new Map(comparisons.flatMap(({ cases }) => cases.map((item) => [item.candidate?.result, item])));

  return aligned.map((results) => {
    const singles = sets.flatMap((set, i) =>
      results.slice(i, i + 1).map((result) => ({ result, set: { ...set, cases: [result] } }))
    );
    const sound = singles.filter(({ result }) => isSound(result)).flatMap(({ result, set }) =>
      compareSets(set, set, options).cases.map((alone) => ({ set, alone, judged: verdicts.get(result) }))
    );
    const { unit = "ms", higherIsBetter = false } = sound[0]?.alone ?? {};
    const figureOf = ({ alone }: typeof sound[number]): number => alone.candidate?.centre ?? NaN;
    sound.sort((a, b) => (figureOf(a) - figureOf(b)) * (higherIsBetter ? -1 : 1));

    const [best, ...others] = sound;
    const pairs = aligned.length * sound.length * others.length / 2;
    const leads = others.flatMap(({ set }) => {
      const cases = best ? compareSets(set, best.set, optionsForLeads(options, pairs, set)).cases : [];
      return cases.map((judged) => ({ over: set.label, judged }));
    });
    const lacking = { status: "failed", cause: "missing", detail: "it has no figure for this case" } as const;
    return {
      name: results[0]?.name ?? "",
      unit,
      higherIsBetter,
      standings: sound.map((item) => ({ name: item.set.label, figure: figureOf(item), judged: item.judged })),
      failed: singles.filter(({ result }) => !isSound(result))
        .map(({ set, result }) => ({ name: set.label, failure: result.failures[0] ?? lacking })),
      leads,
      rounds: Math.max(...results.map(({ observations }) => observations.length)),
    };
  });
}
