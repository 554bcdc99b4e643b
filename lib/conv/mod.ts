/**
 * Reads MIOpenDriver's convolution commands, and converts them to ckProfiler's arguments.
 *
 * @module
 */
export type { CkVersion } from "./ck_builds.ts";
export type { ConvCommand } from "./miopen.ts";
export { parseMiopenCommand } from "./command_line.ts";
export { type ConvCause, ConvError, type Convolution, type DataType, type Direction } from "./problem.ts";
export { type CkConversion, type CkOptions, type LayoutChoice, toCkProfiler } from "./to_ck.ts";
