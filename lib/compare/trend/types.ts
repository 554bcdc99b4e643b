import type { CompareOptions } from "../types.ts";
import type { ChangePoint } from "./change_points.ts";
import type { Series, SetSummary } from "./history.ts";
import type { SetupChange } from "./setup.ts";

// Every place here is the index of a set, counted from 0.

export interface TrendSettings extends Pick<CompareOptions, "ruleOut" | "allowMissing" | "allowBias"> {
  /** The least change that is called, as a fraction. */
  threshold: number;
  significance: number;
  /** A slowdown is recent if it began within this many of the last sets. */
  recent: number;
}

/** A step of one case from one level to the next. The sets that lack the case widen its range. */
export interface Change extends ChangePoint {
  series: Series;
  /** Above 1 is better, whatever the unit. */
  speedup: number;
  /** False when the newest set alone shows the step, or the case's habits could explain the few that do. */
  confirmed: boolean;
  /** What changed in the setup at the same moment. */
  setup: readonly SetupChange[];
}

/** Cases that changed together, and in one direction. */
export interface ChangeGroup {
  at: number;
  direction: "slower" | "faster";
  confirmed: boolean;
  setup: readonly SetupChange[];
  /** The last set that was surely at the old level. */
  lastOld: number;
  /** The first set that was surely at the new level. */
  firstNew: number;
  /** The largest first. */
  changes: readonly Change[];
}

export interface CaseTrend {
  series: Series;
  /** Oldest first. Only the last can be unconfirmed. */
  changes: readonly Change[];
  /** The sets whose figure belongs to no level. */
  outliers: readonly number[];
  /** The standard deviation between sets, as a fraction. */
  noise: number;
}

/** A case that once ran, and fails in the newest set. */
export interface FailingCase {
  series: Series;
  since: number;
  cause: string;
}

/** A slowdown that has grown set by set, and still does. */
export interface Drift {
  series: Series;
  /** The first set of the stretch in which it is seen. */
  since: number;
  before: number;
  after: number;
  speedup: number;
}

/** Cases that have no answer, for one reason. */
export interface TrendHoldup {
  /** `slow`: the newest set is slower, and that is not yet sure. `order`: the stored dates give another verdict. */
  cause: "short" | "slow" | "missing" | "unit" | "timing" | "hardware" | "order";
  series: readonly Series[];
}

/** What a history shows. Every report of `trend` lays this out, and decides nothing itself. */
export interface Trend {
  sets: readonly SetSummary[];
  settings: TrendSettings;
  /** The worst finding. Only `steady` passes a gate. */
  overall: "slower" | "failed" | "no-answer" | "steady";
  /** The slowdowns that still stand, are recent, and do not come with another GPU model or way of timing. */
  alarms: readonly Change[];
  /** Each is an alarm too. */
  drifts: readonly Drift[];
  holdups: readonly TrendHoldup[];
  /** Those with an alarm first, then the newest first. */
  groups: readonly ChangeGroup[];
  /** Those that changed first. */
  cases: readonly CaseTrend[];
  failing: readonly FailingCase[];
  /** Every lasting change of the setup, whether or not a level changed with it. */
  setupChanges: readonly (SetupChange & { at: number })[];
  warnings: readonly string[];
  /** The words with which the reader starts one of our scripts, where its name alone will not do. */
  launcher?: readonly string[];
}
