/**
 * Readers of stored results. Each takes a file's text and its name, which appears in errors.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { parseDat, parseResults } from "@wavekit/wavekit/results";
 *
 * const [set] = await parseResults('{"results": [{"command": "./gemm", "times": [0.5, 0.25]}]}', "hyperfine.json");
 * assert.deepEqual(set?.cases[0]?.observations, [{ samples: [500] }, { samples: [250] }]);
 * assert.deepEqual(parseDat("# title: tag\ntoken\t2\t0.5\t0.6\n", "tag.dat").rows[0]?.timesMs, [0.5, 0.6]);
 * ```
 *
 * @module
 */
export { type Dat, type DatRow, parseDat } from "../fft/results/dat.ts";
export { parseResults } from "../subjects/readers.ts";
export type { ParseOptions } from "./detect.ts";
export type { ReadOptions } from "./formats/reader.ts";
export { type Reading, readProgramOutput } from "./program_output.ts";
