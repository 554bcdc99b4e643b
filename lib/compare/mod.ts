/**
 * The comparison behind every verdict and report. See {@link compareSets} for an example.
 *
 * @module
 */
export type { CaseResult, Failure, Observation, ResultSet } from "../core/result_set.ts";
export { compareSets } from "./compare.ts";
export type { CaseComparison, CompareOptions, Comparison, Method, Settings, Side, Speedup, Verdict } from "./types.ts";
