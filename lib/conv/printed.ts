import { failure, type Outcome } from "../core/process_record.ts";
import { parseNumber } from "../core/numbers.ts";
import { lastWords, processFailure, type ProcessResult } from "../core/process_result.ts";
import { printable, shorten, withoutColour } from "../core/text.ts";

/** A positive number of milliseconds. */
export function readTime(text: string | undefined): number | undefined {
  const value = parseNumber(text ?? "") ?? 0;
  return value > 0 ? value : undefined;
}

/** A process's output, in which to look for lines. */
export class Printed {
  readonly text: string;

  constructor({ stdout: all, stderr, signal }: ProcessResult) {
    // A kill can cut a number short.
    const stdout = signal ? all.slice(0, all.lastIndexOf("\n") + 1) : all;
    this.text = withoutColour(`${stdout}\n${stderr}`);
  }

  /** The first group of the first match. */
  value(pattern: RegExp): string | undefined {
    return pattern.exec(this.text)?.[1];
  }

  /** The first line that matches, fit for a message. */
  line(pattern: RegExp): string | undefined {
    const at = this.text.search(pattern);
    if (at < 0) return undefined;
    const start = this.text.lastIndexOf("\n", at) + 1;
    const end = this.text.indexOf("\n", at);
    return printable(shorten(this.text.slice(start, end < 0 ? undefined : end).trim(), 200));
  }
}

/** The failure of the first cause for which a line was found. */
export function firstFault(lines: Readonly<Record<string, string | undefined>>): Outcome | undefined {
  for (const [cause, line] of Object.entries(lines)) if (line) return failure(cause, line);
  return undefined;
}

/** The failure of a process that never ran, or ran out of time. */
export function cutOff(result: ProcessResult): Outcome | undefined {
  return result.notStarted || result.timedOut ? processFailure(result) : undefined;
}

/** A wrapper script reports its program's signal as 128 and its number. */
export function wasKilled({ signal, code }: ProcessResult): boolean {
  return signal !== undefined || (code > 128 && code <= 192);
}

export function withoutTime(result: ProcessResult): Outcome {
  const ending = processFailure(result)?.detail;
  if (ending !== undefined) return failure(wasKilled(result) ? "crash" : "no_time", ending);
  const said = lastWords(result);
  return failure("no_time", `no kernel time was printed${said && `; last: ${said}`}`);
}
