import type { Command } from "./command_line.ts";
import type { Convolution, Direction } from "./problem.ts";

/** A command where it stands in a file. Lines that read alike share one `command`, so work on it can be kept. */
export interface Listed {
  command: Command;
  line: number;
  /** How many calls the line stands for: 0 for a search, and NaN if its count cannot be read. */
  calls: number;
  /** MIOpen's logger wrote it. */
  logged: boolean;
  /** An old library logs no `-F`, but names the function that was called. */
  called?: Direction;
  /** Text before the program that is no tag or count, and may have been meant to run. */
  launcher?: string;
  /** It stands behind a shell's prompt, or the `+` of `set -x`. */
  prompted?: boolean;
}

/** What a file held beside its commands. */
export interface Tally {
  /** Lines that are no command, comment, header or blank. */
  noise: number;
  /** The first line that exports a variable. */
  exportLine?: number;
}

/** Why a logged convolution may not be the one that the model ran. */
export function loggerDoubt({ logged, command }: Listed, conv: Convolution): string | undefined {
  if (logged && !command.words.includes("-t")) {
    return "the line lacks the logger's closing -t 1, so it may be cut short. What it omits is taken as the default.";
  }
  if (!logged || !conv.transposed || conv.groups === 1) return undefined;
  return "MIOpen logs -k per group for a transposed convolution, but the driver reads a total, as is done here. " +
    `For the model's own problem, multiply -k by ${conv.groups}.`;
}
