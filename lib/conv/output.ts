import { parseNumber, sum } from "../core/numbers.ts";
import { failure, type Outcome } from "../core/process_record.ts";
import { lastWords, processFailure, type ProcessResult } from "../core/process_result.ts";
import { printable, shorten, withoutColour } from "../core/text.ts";
import type { Direction } from "./problem.ts";

/** A positive number of milliseconds. */
function readTime(text: string | undefined): number | undefined {
  const value = parseNumber(text ?? "") ?? 0;
  return value > 0 ? value : undefined;
}

/** A process's output, in which to look for lines. */
class Printed {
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
function firstFault(lines: Readonly<Record<string, string | undefined>>): Outcome | undefined {
  for (const [cause, line] of Object.entries(lines)) if (line) return failure(cause, line);
  return undefined;
}

/** The failure of a process that never ran, or ran out of time. */
function cutOff(result: ProcessResult): Outcome | undefined {
  return result.notStarted || result.timedOut ? processFailure(result) : undefined;
}

/** A wrapper script reports its program's signal as 128 and its number. */
function wasKilled({ signal, code }: ProcessResult): boolean {
  return signal !== undefined || (code > 128 && code <= 192);
}

function withoutTime(result: ProcessResult): Outcome {
  const ending = processFailure(result)?.detail;
  if (ending !== undefined) return failure(wasKilled(result) ? "crash" : "no_time", ending);
  const said = lastWords(result);
  return failure("no_time", `no kernel time was printed${said && `; last: ${said}`}`);
}

// An `ok` outcome with a `detail` has a sound time, but something else in its process went wrong.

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
  const timeMs = readTime(printed.value(new RegExp(`GPU Kernel Time ${title} Conv\\. Elapsed: (\\S+) ms`)));
  const solver = printed.value(new RegExp(`MIOpen ${title} Conv\\. Algorithm: -?\\d+, Solution: \\d+/(\\S+)`));
  const unchecked = timeMs !== undefined && verifies && !printed.line(new RegExp(`${verdict} Verifies`));
  const fault = firstFault({
    usage: printed.line(USAGE),
    run: failedRun(printed, direction, timeMs !== undefined),
    verify: printed.line(new RegExp(`${verdict} (?:FAILED|Failed)`)),
  });
  if (fault) return { ...fault, solver };
  const stopped = cutOff(result);
  if (stopped && unchecked) {
    return { ...stopped, detail: `${stopped.detail}, while verifying. Try --no-verify`, solver };
  }
  if (stopped || timeMs === undefined) return { ...stopped ?? withoutTime(result), solver };
  const ending = processFailure(result)?.detail;
  if (ending && unchecked && !printed.line(/GPU\(\) FAILED/)) {
    return { ...failure("crash", `before its result was verified, ${ending}`), solver };
  }
  return { status: "ok", samples: [timeMs], solver, detail: ending ?? printed.line(/Bias (?:FAILED|Failed)/) };
}

/** A line with a kernel time, or the heading under which an RNN prints one that has no title of its own. */
const TIME_LINE =
  /^(.{0,80}) RNN time results:|GPU (?:Fused )?Kernel (?:Min )?Time ([^\n:]{0,80})Elapsed: *(\S+ ms)?/gm;

function passOf(title: string): Direction {
  if (/Backwards? Weights/.test(title)) return "wrw";
  return /Backward|Bwd/.test(title) ? "bwd" : "fwd";
}

/** Each pass that the driver speaks of, with its time if that can be read. */
function passTimes(printed: Printed): Map<Direction, number | undefined> {
  const times = new Map<Direction, number | undefined>();
  let lastHeading = "";
  for (const [, heading, title, time] of printed.text.matchAll(TIME_LINE)) {
    lastHeading = heading ?? lastHeading;
    const pass = passOf(title || lastHeading);
    times.set(pass, times.get(pass) ?? readTime(time?.replace(" ms", "")));
  }
  return times;
}

/** Judges an operation that is no convolution. Its time is the sum of its passes, and `extra` has each. */
export function readOtherOutput(result: ProcessResult): Outcome {
  const printed = new Printed(result);
  const fault = firstFault({
    usage: printed.line(USAGE),
    run: printed.line(/Run\w+GPU\(\) FAILED/),
    verify: printed.line(/(?<!\(\)) FAILED|Failed:|[Vv]erification [Ff]ailed/),
  }) ?? cutOff(result);
  if (fault) return fault;
  const passes = passTimes(printed);
  // After a bad end, a second pass or a verdict may be missing.
  if (passes.size === 0 || result.code !== 0) return withoutTime(result);
  const extra: Record<string, number> = {};
  for (const [pass, timeMs] of passes) {
    if (timeMs === undefined) return failure("no_time", `the time of its ${TITLES[pass]} pass is 0, or cannot be read`);
    extra[pass] = timeMs;
  }
  return { status: "ok", samples: [sum(Object.values(extra))], extra };
}

/** MIOpen's fallback, which is often a hundred times slower than a tuned solver. */
export function isNaive(solver: string | undefined): boolean {
  return solver?.startsWith("ConvDirectNaiveConv") ?? false;
}

/** What ckProfiler says of its best instance. */
interface Best {
  name: string | undefined;
  timeMs: number | undefined;
  /** No instance ran, so the name and the time are still those that the search started with. */
  isEmpty: boolean;
}

/** Some operations start their search from the largest 32-bit float, and others from 0. */
const NO_TIME_YET_MS = 3.4e38;

/** Convolutions end in a block of lines. */
function readBestBlock(printed: Printed): Best | undefined {
  const block = /Best configuration parameters:[\s*]*name:(.*)(?:\r?\n\s*avg_time: *([\d.e+-]+)(?=[\s,m]))?/;
  const [, written, time] = block.exec(printed.text) ?? [];
  if (written === undefined) return undefined;
  const name = written.replace(/\(instance -?\d+\)/, "").trim() || undefined;
  return { name, timeMs: readTime(time), isEmpty: name === undefined };
}

/** GEMMs, normalisations, pooling and reductions end in one line. A reduction's names no instance. */
function readBestLine(printed: Printed): Best | undefined {
  const line = printed.value(/best perf(.*)/i);
  const [, time, rest] = /[\s:=]([^\s:=]+) ms,(.*)/.exec(line ?? "") ?? [];
  if (rest === undefined) return undefined;
  const name = /GB\/s, *([^\s,].*)/.exec(rest)?.[1]?.trim();
  const isEmpty = name === undefined && (Number(time) === 0 || Number(time) >= NO_TIME_YET_MS);
  return { name, timeMs: readTime(time), isEmpty };
}

function noInstance(): Outcome {
  return failure("no_instance", "no instance in this build supports the problem");
}

/** Judges ckProfiler's output by its best instance, which it names even after a wrong result. */
export function readCkOutput(result: ProcessResult): Outcome {
  const printed = new Printed(result);
  const best = readBestBlock(printed) ?? readBestLine(printed);
  const solver = best?.name;
  const fault = firstFault({
    usage: printed.line(/arg1: tensor operation|cannot find operation/),
    unsupported: printed.line(/(?:data_type & layout|indexing data type).* is not implemented/),
    verify: printed.line(
      /Error: Incorrect|Incorrect results|Fail [Ii]nfo:|max err:|failed verification|verification result is: ?fail|Verification.*FAIL/,
    ),
    no_instance: printed.line(/No kernel is (?:applicable|tested)|[Nn]o device \w+ instance found/),
  });
  if (fault) return { ...fault, solver };
  const stopped = cutOff(result);
  if (stopped) return stopped;
  if (wasKilled(result) && best?.timeMs === undefined) return withoutTime(result);
  if (!best) {
    const noneRan = printed.line(/does not support this problem/) && !printed.line(/Perf:/) && result.code === 0;
    return noneRan ? noInstance() : withoutTime(result);
  }
  if (best.isEmpty) return noInstance();
  if (best.timeMs === undefined || best.timeMs >= NO_TIME_YET_MS) return { ...withoutTime(result), solver };
  const ending = processFailure(result)?.detail;
  // Once it has named the best instance, ckProfiler exits with 1 only if a result was wrong.
  if (ending && !wasKilled(result)) return { ...failure("verify", ending), solver };
  return { status: "ok", samples: [best.timeMs], solver, detail: ending };
}
