/**
 * Parsers, statistics and comparisons for GPU benchmarks.
 *
 * @module
 */
export { UserError } from "./lib/core/errors.ts";
