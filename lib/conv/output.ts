import { failure, type Outcome } from "../core/process_record.ts";
import { sum } from "../core/numbers.ts";
import { processFailure, type ProcessResult } from "../core/process_result.ts";
import { cutOff, firstFault, Printed, readTime, withoutTime } from "./printed.ts";
import type { Direction } from "./problem.ts";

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
