import { plural } from "../core/text.ts";
import type { Command } from "./command_line.ts";
import type { Direction } from "./problem.ts";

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
  /** The first line that exports each variable. */
  exports?: Map<string, number>;
}

export function describeNoise({ noise }: Tally): string {
  return noise > 0 ? ` (${plural(noise, "other line")} passed over)` : "";
}

// MIOpenDriver starts by printing its own command. In a saved terminal each run therefore stands twice.

/** What only a driver that is running prints. */
const DRIVER_OUTPUT =
  /PRNG seed|Timestamp: |MIOpen(?:\(\w+\)| Error| Forward| Backward)|Time .*Elapsed|RNN time results|Conv solutions|Verifies|FAILED/;
/** How many lines, such as a library's warnings, may lie between a command and its echo or output. */
const MOST_LINES_BETWEEN = 20;

function hasColon({ command }: Listed): boolean {
  return command.text.startsWith("MIOpenDriver:");
}

function mayEcho(listed: Listed, typed: Listed): boolean {
  const { command, prompted, logged, calls } = listed;
  if (prompted || logged || calls !== 1 || !/^MIOpenDriver:? /.test(command.text)) return false;
  const { words } = typed.command;
  return command.words.length === words.length && command.words.every((word, i) => word === words[i]);
}

/** Drops the echoes. A line that a list merely repeats is kept: an echo needs a prompt, a colon, or output after it. */
export class EchoFilter {
  /** The last command, until its echo or its output has come. */
  #typed: Listed | undefined;
  /** A repeat of it, which what comes next will show to be an echo or not. */
  #held: Listed | undefined;

  /** Whether the next line must be shown to {@link pass}, even if it is noise. */
  get isWatching(): boolean {
    return this.#typed !== undefined;
  }

  /** Takes a line with the commands found in it, and gives those that are now known to be no echo. */
  pass(found: readonly Listed[], text: string, line: number): readonly Listed[] {
    const typed = this.#typed;
    const [listed] = found;
    if (typed && (!listed || listed.logged) && DRIVER_OUTPUT.test(text)) {
      this.#typed = undefined;
      this.#held = undefined;
      return found;
    }
    if (!listed) return typed && line - typed.line > MOST_LINES_BETWEEN ? this.finish() : found;
    const released = this.finish();
    const repeats = typed !== undefined && found.length === 1 && !hasColon(typed) && mayEcho(listed, typed);
    if (repeats && (typed.prompted || hasColon(listed))) return released;
    if (!listed.logged && listed.command.program !== undefined) this.#typed = listed;
    if (!repeats) return released.length === 0 ? found : [...released, ...found];
    this.#held = listed;
    return released;
  }

  /** Stops watching, and gives the command that was held back, if any. */
  finish(): readonly Listed[] {
    const held = this.#held;
    this.#typed = undefined;
    this.#held = undefined;
    return held ? [held] : [];
  }
}
