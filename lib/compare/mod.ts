/**
 * The comparison behind every verdict and report, and the rule by which a run chooses its own rounds. See
 * {@link compareSets} and {@link settleCase} for examples.
 *
 * @module
 */
export type { CaseResult, Failure, Observation, ResultSet } from "../core/result_set.ts";
export type { StoppingRule } from "../core/stopping_rule.ts";
export { compareAll, compareSets } from "./compare.ts";
export { settleCase, type SettleContext, type Settlement, stoppingRuleOf } from "./stopping.ts";
export type { CaseComparison, CompareOptions, Comparison, Method, Settings, Side, Speedup, Verdict } from "./types.ts";
export {
  type ChangePoint,
  type ChangePointOptions,
  type ChangePoints,
  findChangePoints,
} from "./trend/change_points.ts";
