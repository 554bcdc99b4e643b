import { inputError, type Place } from "./errors.ts";

const MIB = 2 ** 20;

/** Bounds on input, far above real use, so that a wrong file is refused before it exhausts the machine. */
export const LIMITS = {
  /** A file that is read whole. V8 holds no string above 512 MiB. */
  fileBytes: 500 * MIB,
  lineLength: 16 * MIB,
  /** A journal's line holds every sample of a process. */
  journalLineLength: 400 * MIB,
  /** Depth of JSON and YAML. */
  nesting: 100,
  /** Problems in a suite, or cases in a run. */
  cases: 1_000_000,
  rounds: 10_000,
  /** What is kept of each output stream of a process. */
  outputBytes: 8 * MIB,
} as const;

export function checkLineLength(length: number, place: Place, limit: number = LIMITS.lineLength): void {
  if (length <= limit) return;
  throw inputError(
    place,
    `the line is longer than the limit of ${limit / MIB} MiB`,
    "Check the file's name",
  );
}
