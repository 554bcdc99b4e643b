import type { AppliedRule, CaseRule } from "../core/case_rule.ts";
import type { CaseResult, Observation, ResultSet } from "../core/result_set.ts";
import type { StoppingRule } from "../core/stopping_rule.ts";
import type { Correction } from "../stats/corrections.ts";
import type { Measure } from "../stats/summary.ts";

/** Mood's median test, Student's t test, or the Mann-Whitney U test. */
export type Method = "moods" | "ttest" | "mwu";

/** How to compare. The defaults are the method of docs/method.md. */
export interface CompareOptions {
  /**
   * What counts as one observation. `sample` is how the original rocfft-perf decides, and mistakes noise between
   * processes for change. `auto` takes it only where no case has more than one process. Default: `process`.
   */
  by?: "process" | "sample" | "auto";
  /** Default: a t test on logarithms by process, `moods` by sample. */
  method?: Method;
  /** Default: medians, which by process are combined in a trimmed geometric mean. */
  measure?: Measure;
  /** Default: Benjamini-Hochberg within each direction by process, `bonferroni` by sample. */
  correction?: Correction;
  /** Default: that of the sets' stopping rule, or 0.05. */
  significance?: number;
  /** The least change that is called, as a fraction. Default: that of the sets' stopping rule, or 0. */
  threshold?: number;
  /** A judge gives each case its rule before it compares. Default: those that the run has stored. */
  caseRules?: readonly CaseRule[];
  /** An inconclusive case that may be this much slower, as a fraction, leaves no answer. Default: 0.25. */
  ruleOut?: number;
  /** Pass although the candidate lacks or skipped cases that the reference has. */
  allowMissing?: boolean;
  /** Pass although the sides ran on different hardware, or on a disturbed GPU. */
  allowBias?: boolean;
  /** By sample, `false` saves the bootstrap: intervals are NaN, and no case is called the same. Default: true. */
  intervals?: boolean;
  /** Match cases only within one group, so that equal names in two groups stay apart. */
  withinGroups?: boolean;
  /** Two sets of one case each are a pair, whatever their names. */
  pairSingles?: boolean;
  /** A sentence that tells this user how to get more rounds, for warnings. The default names no flag. */
  moreRounds?: string;
}

/** The settings that a comparison used. */
export interface Settings {
  by: "process" | "sample";
  method: Method | "log-t";
  measure: Measure | undefined;
  correction: Correction | "bh-by-direction";
  significance: number;
  threshold: number;
  /** `same` means within this fraction. Every comparison gives it. */
  margin?: number;
  /** `ruleOut`, or a larger threshold. Every comparison gives it. */
  bound?: number;
  /** Present where a stopping rule made the verdicts, in place of `method`. */
  rule?: StoppingRule;
  /** How many candidates share the significance, where there are several. */
  candidates?: number;
}

/** The reference and one candidate. */
export type Sets = readonly [ResultSet, ResultSet];

/** The first four judge a change. The others say why there is none to judge. */
export type Verdict = "slower" | "faster" | "same" | "inconclusive" | "failed" | "skipped" | "unmatched";

export function isChange(verdict: string | undefined): verdict is "slower" | "faster" {
  return verdict === "slower" || verdict === "faster";
}

/** A speedup with its interval. Above 1 is better, whatever the unit. */
export interface Speedup {
  speedup: number;
  low: number;
  high: number;
}

/** One side of a compared case. */
export interface Side {
  result: CaseResult;
  /** Those of its processes that the verdict rests on. A stopping rule leaves out the rounds after its verdict. */
  observations: readonly Observation[];
  /** The observations that were tested: a figure for each process, or the samples. Empty if every process failed. */
  values: readonly number[];
  /** Their centre, in the case's unit. */
  centre?: number;
}

export type Unclear = "coarse" | "mixed" | "unproven";

/** How the figures of two sides can differ in meaning: in unit or direction, or in the way of timing. */
export type Mismatch = "unit" | "timing";

/**
 * Why a case that does not fail cannot pass. It is inconclusive and looks `slow`, or is `open` to that. It seems to be
 * `failing` more often. It is `missing` from the candidate or `skipped` there, or the run was `cut` before it ran.
 */
export type CaseHoldup = "slow" | "open" | "failing" | "missing" | "skipped" | "cut" | Mismatch | Unclear;

/** One reason why a comparison cannot pass, with the cases that it concerns. */
export interface ComparisonHoldup {
  cause: CaseHoldup | "hardware" | "disturbed";
  cases: readonly CaseComparison[];
}

/** One case of a comparison. The speedup is present whenever both sides have a figure, unless just one is an exact zero. */
export interface CaseComparison extends Partial<Speedup> {
  name: string;
  /** A shorter name for tables. */
  label: string;
  group?: string;
  verdict: Verdict;
  /** The case's own, or else its set's. Every comparison gives it. */
  unit?: string;
  /** The case's own, or else its set's. Every comparison gives it. */
  higherIsBetter?: boolean;
  reference?: Side;
  candidate?: Side;
  /** Two-sided, before the correction. Absent with one process on a side. */
  p?: number;
  /** The case ran on the reference and fails on the candidate. */
  nowFails: boolean;
  /** For `unmatched`, where both sides have a figure. */
  mismatch?: Mismatch;
  /** For `inconclusive`, where no more rounds would help: `coarse` figures, `mixed` samples or `unproven` work. */
  unclear?: Unclear;
  holdup?: CaseHoldup;
  /** What the rules for single cases say of it. */
  rule?: AppliedRule;
  /** For `inconclusive`: about how many rounds in all would settle it. */
  roundsNeeded?: number;
  /** For `inconclusive`: the data rules out a change above this fraction, either way. Absent if it rules out none. */
  changeAtMost?: number;
  /** Under a stopping rule: how many rounds the verdict, the speedup and its interval rest on. */
  rounds?: number;
  /** There are too few processes to measure their noise, so `low` and `high` are no 95% interval to show to people. */
  noiseUnknown?: boolean;
  /** What a reader should know about this case, such as the cause of its failure. */
  note?: string;
  /** For a total that both sides have the parts of. */
  breakdown?: Breakdown;
}

/** How a part's launches changed in number. */
export type PartChange = "new" | "gone" | "more" | "fewer";

/** What something takes in a typical process of each side. Those of a breakdown add up to the total's figures. */
export interface Share {
  ms: readonly [reference: number, candidate: number];
  addedMs: number;
}

/** A part of a total. Its figures and its verdict are of one launch, and a side's `calls` are its launches. */
export interface PartComparison extends CaseComparison, Share {
  change?: PartChange;
}

/** Where a total changed. Each list has the largest change first. */
export interface Breakdown {
  parts: readonly PartComparison[];
  /** Empty unless both sides know their operators. */
  operators: readonly (Share & { name: string })[];
}

/** Two result sets compared. Every report shows this and decides nothing itself. */
export interface Comparison {
  reference: ResultSet;
  candidate: ResultSet;
  settings: Settings;
  /** In the reference's order, then those that only the candidate has. */
  cases: readonly CaseComparison[];
  counts: Readonly<Record<Verdict, number>>;
  /** What keeps it from passing, besides slower and failing cases. */
  holdups: readonly ComparisonHoldup[];
  /** The worst finding. With `no-answer` nothing fails, but there are holdups. With `empty` nothing could be compared. */
  overall: "slower" | "failed" | "no-answer" | "faster" | "inconclusive" | "same" | "empty";
  /** Of the judged cases' speedups. */
  geomean?: Speedup;
  /** Most cases have `noiseUnknown`, so the geometric mean has no 95% interval to show to people either. */
  noiseUnknown?: boolean;
  /** Reasons to doubt the verdict. */
  warnings: readonly string[];
}

/** A side with a figure. */
export interface MeasuredSide extends Side {
  centre: number;
}

/** A case with a figure on both sides, and so with a speedup. */
export type MeasuredCase = CaseComparison & Speedup & { reference: MeasuredSide; candidate: MeasuredSide };

/** What a test found for one case. */
export interface Finding extends Speedup, Pick<CaseComparison, "p" | "roundsNeeded" | "rounds" | "noiseUnknown"> {
  /** Why the verdict is not what the figures suggest. */
  remark?: string;
  verdict: "slower" | "faster" | "same" | "inconclusive";
}

/** A case that is ready for a test: both sides have a figure, in one unit and direction. */
export interface Testable extends Pick<CaseComparison, "rule"> {
  reference: MeasuredSide;
  candidate: MeasuredSide;
  unit: string;
  higherIsBetter: boolean;
}
