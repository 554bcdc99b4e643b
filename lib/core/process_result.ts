import { failure, type Outcome } from "./process_record.ts";
import { printable, shorten } from "./text.ts";
import { formatDuration } from "./units.ts";

/** How a process ended and what it printed. Bytes that are not UTF-8 read as U+FFFD. */
export interface ProcessResult {
  /** 128 plus the signal's number after a signal. */
  code: number;
  signal?: string;
  timedOut: boolean;
  /** The program could not be started; `stderr` says why. */
  notStarted?: boolean;
  stdout: string;
  stderr: string;
  /** A stream was longer than the limit, and its middle is left out. */
  isCut?: boolean;
  wallMs: number;
}

/** The last line that a process printed, stderr first: most often the reason for its failure. */
export function lastWords({ stdout, stderr }: ProcessResult): string {
  const text = stderr.trim() || stdout.trim();
  return printable(shorten(text.slice(text.lastIndexOf("\n") + 1), 200));
}

/** The failure of a process that did not exit with 0: `start`, `timeout`, `crash` or `exit`. */
export function processFailure(result: ProcessResult): Outcome | undefined {
  if (result.notStarted) return failure("start", lastWords(result));
  if (result.timedOut) return failure("timeout", `killed at the time limit, after ${formatDuration(result.wallMs)}`);
  if (result.code === 0) return undefined;
  const said = lastWords(result);
  const suffix = said === "" ? "" : `: ${said}`;
  return result.signal
    ? failure("crash", `killed by ${result.signal}${suffix}`)
    : failure("exit", `exit status ${result.code}${suffix}`);
}
