import { failure, type Outcome } from "../core/measurement.ts";
import { parseNumber, sum } from "../core/numbers.ts";
import { lastWords, processFailure, type ProcessResult } from "../core/process_result.ts";
import { printable, shorten } from "../core/text.ts";
import type { Direction } from "./problem.ts";

// An `ok` outcome with a `detail` has a sound time, but something else in its process went wrong.

/** A process's output, in which to look for lines. */
class Printed {
  readonly #text: string;

  constructor({ stdout: all, stderr, signal }: ProcessResult) {
    // A kill can cut a number short.
    const stdout = signal ? all.slice(0, all.lastIndexOf("\n") + 1) : all;
    // deno-lint-ignore no-control-regex
    this.#text = `${stdout}\n${stderr}`.replace(/\x1b\[[\d;]*m/g, "");
  }

  /** The first group of the first match. */
  value(pattern: RegExp): string | undefined {
    return pattern.exec(this.#text)?.[1];
  }

  /** The first line that matches, fit for a message. */
  line(pattern: RegExp): string | undefined {
    const at = this.#text.search(pattern);
    if (at < 0) return undefined;
    const start = this.#text.lastIndexOf("\n", at) + 1;
    const end = this.#text.indexOf("\n", at);
    return printable(shorten(this.#text.slice(start, end < 0 ? undefined : end).trim(), 200));
  }

  /** A positive number of milliseconds. */
  time(pattern: RegExp): number | undefined {
    const value = parseNumber(this.value(pattern) ?? "") ?? 0;
    return value > 0 ? value : undefined;
  }
}

/** A process that never ran, or ran out of time. */
function cutOff(result: ProcessResult, checking: boolean): Outcome | undefined {
  const outcome = result.notStarted || result.timedOut ? processFailure(result) : undefined;
  return outcome && checking ? { ...outcome, detail: `${outcome.detail}, while verifying. Try --no-verify` } : outcome;
}

/** A wrapper script reports its program's signal as 128 and its number. */
function wasKilled({ signal, code }: ProcessResult): boolean {
  return signal !== undefined || (code > 128 && code <= 192);
}

function withoutTime(result: ProcessResult): Outcome {
  if (wasKilled(result)) return failure("crash", processFailure(result)!.detail!);
  const said = lastWords(result);
  return failure("no_time", processFailure(result)?.detail ?? `no kernel time was printed${said && `; last: ${said}`}`);
}

const USAGE =
  /(?:Long Name|Input Flag): \S* Not Found|Illegal input flag|Invalid Base Input Argument|ParseCmdLineArgs\(\) FAILED/;
const TITLES = { fwd: "Forward", bwd: "Backward Data", wrw: "Backward Weights" } as const;
const VERDICTS = { fwd: "Forward Convolution", bwd: "Backward Convolution Data", wrw: "Backward Convolution Weights" };

/** Both backward passes report in one line: the low 16 bits of its code are for data, the high ones for weights. */
function failedRun(printed: Printed, direction: Direction, hasTime: boolean): string | undefined {
  const pattern = direction === "fwd" ? /RunForwardGPU\(\) FAILED/ : /RunBackwardGPU\(\) FAILED/;
  const line = printed.line(pattern);
  const code = Number(printed.value(/RunBackwardGPU\(\) FAILED, rc = (\w+)/));
  const isOthers = direction !== "fwd" && hasTime && code > 0 &&
    (direction === "bwd" ? code & 0xffff : code >>> 16) === 0;
  return line === undefined || isOthers ? undefined : printed.line(/MIOpen Error:/) ?? line;
}

/** Judges one direction of a convolution by MIOpenDriver's output. Its exit status is often 0 after a failure. */
export function readConvOutput(result: ProcessResult, direction: Direction, verifies: boolean): Outcome {
  const printed = new Printed(result);
  const title = TITLES[direction];
  const verdict = VERDICTS[direction];
  const timeMs = printed.time(new RegExp(`GPU Kernel Time ${title} Conv\\. Elapsed: (\\S+) ms`));
  const solver = printed.value(new RegExp(`MIOpen ${title} Conv\\. Algorithm: -?\\d+, Solution: \\d+/(\\S+)`));
  const unchecked = timeMs !== undefined && verifies && !printed.line(new RegExp(`${verdict} Verifies`));
  const faults = {
    usage: printed.line(USAGE),
    run: failedRun(printed, direction, timeMs !== undefined),
    verify: printed.line(new RegExp(`${verdict} (?:FAILED|Failed)`)),
  };
  for (const [cause, line] of Object.entries(faults)) if (line) return { ...failure(cause, line), solver };
  const failed = cutOff(result, unchecked) ?? (timeMs === undefined ? withoutTime(result) : undefined);
  if (failed) return { ...failed, solver };
  const ending = processFailure(result)?.detail;
  if (ending && unchecked && !printed.line(/GPU\(\) FAILED/)) {
    return { ...failure("crash", `before its result was verified, ${ending}`), solver };
  }
  return { status: "ok", samples: [timeMs!], solver, detail: ending ?? printed.line(/Bias (?:FAILED|Failed)/) };
}

/** Judges an operation that is no convolution. Its time is the sum of its passes, and `extra` has each. */
export function readOtherOutput(result: ProcessResult): Outcome {
  const printed = new Printed(result);
  const extra = {
    fwd: printed.time(/GPU Kernel (?:Min )?Time (?!Backward)[^\n:]{0,80}Elapsed: (\S+) ms/),
    bwd: printed.time(/GPU Kernel (?:Min )?Time Backward[^\n:]{0,80}Elapsed: (\S+) ms/),
  };
  const faults = {
    usage: printed.line(USAGE),
    run: printed.line(/Run\w+GPU\(\) FAILED/),
    verify: printed.line(/(?<!\(\)) FAILED|Failed:|[Vv]erification [Ff]ailed/),
  };
  for (const [cause, line] of Object.entries(faults)) if (line) return failure(cause, line);
  const timeMs = sum([extra.fwd ?? 0, extra.bwd ?? 0]);
  // After a bad end, a second pass or a verdict may be missing.
  const failed = cutOff(result, false) ?? (timeMs === 0 || result.code !== 0 ? withoutTime(result) : undefined);
  return failed ?? { status: "ok", samples: [timeMs], extra };
}

/** Judges ckProfiler's output by its best instance, which it names even after a wrong result. */
export function readCkOutput(result: ProcessResult): Outcome {
  const printed = new Printed(result);
  const best = "Best configuration parameters:[\\s*]*name:";
  const name = printed.value(new RegExp(`${best}(.*)`));
  const solver = name?.replace(/\(instance -?\d+\)/, "").trim() || undefined;
  const timeMs = printed.time(new RegExp(`${best}.*\\r?\\n\\s*avg_time: *([\\d.e+-]+)(?=[\\s,m])`));
  const faults = {
    usage: printed.line(/arg1: tensor operation|cannot find operation/),
    unsupported: printed.line(/this (?:data_type & layout|indexing data type) is not implemented/),
    verify: printed.line(/Incorrect results|Fail info:|max err:|verification result is: ?fail/),
  };
  for (const [cause, line] of Object.entries(faults)) if (line) return { ...failure(cause, line), solver };
  const failed = cutOff(result, false) ??
    (name === undefined || wasKilled(result) && !timeMs ? withoutTime(result) : undefined);
  if (failed) return failed;
  if (!solver) return failure("no_instance", "no instance in this build supports the problem");
  if (!timeMs) return { ...withoutTime(result), solver };
  const ending = processFailure(result)?.detail;
  // Past its best block, ckProfiler exits with 1 only if a result was wrong.
  if (ending && !wasKilled(result)) return { ...failure("verify", ending), solver };
  return { status: "ok", samples: [timeMs], solver, detail: ending };
}

/** MIOpen's fallback, which is often a hundred times slower than a tuned solver. */
export function isNaive(solver: string | undefined): boolean {
  return solver?.startsWith("ConvDirectNaiveConv") ?? false;
}
