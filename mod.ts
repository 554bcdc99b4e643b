/**
 * Parsers, statistics and comparisons for GPU benchmarks, the MIOpen to CK converter, and the AMDGPU descriptor patcher.
 * All are pure, and need no permission. Each subject is also an export of its own, such as `@wavekit/wavekit/stats`.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { compareSets, parseResults } from "@wavekit/wavekit";
 *
 * const read = async (times: number[]) =>
 *   (await parseResults(JSON.stringify({ results: [{ command: "./gemm", times }] }), "hyperfine.json"))[0]!;
 * const comparison = compareSets(await read([2.0, 2.1, 1.9, 2.0]), await read([1.0, 1.1, 0.9, 1.0]));
 * assert.equal(comparison.overall, "faster");
 * ```
 *
 * @module
 */
export { UserError } from "./lib/core/errors.ts";
export * from "./lib/asm/mod.ts";
export * from "./lib/compare/mod.ts";
export * from "./lib/conv/mod.ts";
export * from "./lib/fft/mod.ts";
export * from "./lib/results/mod.ts";
export * from "./lib/stats/mod.ts";
