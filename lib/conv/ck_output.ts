import { failure, type Outcome } from "../core/process_record.ts";
import { processFailure, type ProcessResult } from "../core/process_result.ts";
import { cutOff, firstFault, Printed, readTime, wasKilled, withoutTime } from "./printed.ts";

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
