/**
 * FFT problems, and the tokens by which rocFFT names them.
 *
 * ```ts
 * import assert from "node:assert/strict";
 * import { formatToken, parseToken, type Transform } from "./mod.ts";
 *
 * const cube: Transform = { length: [8, 8, 8], batch: 1, direction: 1, real: true, inplace: false, precision: "single" };
 * assert.deepEqual(parseToken(formatToken(cube))?.istride, [40, 5, 1]);
 * ```
 *
 * @module
 */
export type { Precision, SuiteProblem, Transform } from "./problem.ts";
export { type Brick, describeToken, formatToken, type ParsedToken, parseToken } from "./token.ts";
