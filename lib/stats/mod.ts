/**
 * Two-sample tests whose p-values equal scipy's, corrections for many cases, and bootstrap intervals.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { bootstrapRatioInterval, studentTest } from "@wavekit/wavekit/stats";
 *
 * const before = [2.0, 2.1, 1.9, 2.0], after = [1.0, 1.1, 0.9, 1.0];
 * assert.ok(studentTest(before, after).p < 0.001);
 * assert.ok(bootstrapRatioInterval(before, after, "median").low > 1.5);
 * ```
 *
 * @module
 */
export { type Correction, significant } from "./corrections.ts";
export { bootstrapInterval, bootstrapRatioInterval, type Interval } from "./intervals.ts";
export { geometricMean, type Measure, median } from "./summary.ts";
export { mannWhitneyTest, moodsTest, studentTest, type TestResult } from "./tests.ts";
