import { failure, type Outcome } from "../core/measurement.ts";
import { parseNumber } from "../core/numbers.ts";
import { lastWords, processFailure, type ProcessResult } from "../core/process_result.ts";
import { plural, printable, quoted, shorten, splitLines } from "../core/text.ts";
import type { BenchCall } from "./bench_arguments.ts";

type Expected = Pick<BenchCall, "libraries" | "trials" | "hipskip">;

function readTimes(text: string, trials: number): Outcome {
  const words = text.trim().split(/\s+/);
  if (words.pop() !== "ms") return failure("bad_output", "a line of times does not end in ms");
  const samples = words.map(parseNumber);
  const odd = samples.indexOf(undefined);
  if (odd >= 0) return failure("bad_output", `${quoted(words[odd]!)} is not a time`);
  if (samples.length !== trials) {
    return failure("bad_output", `printed ${plural(samples.length, "time")}, not ${trials}`);
  }
  return { status: "ok", samples: samples as number[] };
}

function readOutcomes(
  result: ProcessResult,
  lines: readonly string[],
  { libraries, trials, hipskip }: Expected,
): Outcome[] {
  const failed = processFailure(result);
  if (failed) return [failed];
  const from = (marker: string): string | undefined => {
    const line = lines.find((text) => text.includes(marker));
    return line && printable(shorten(line.slice(line.indexOf(marker)), 200));
  };
  const skip = from("SKIPPED");
  const hipError = from("HIP_V_THROWERROR");
  if (skip) return [{ status: "skipped", samples: [], cause: "skipped", detail: skip }];
  if (hipError) return [{ status: hipskip ? "skipped" : "failed", samples: [], cause: "hip", detail: hipError }];
  const timed = lines.flatMap((line) => /(?:Execution gpu time|Max rank time):(.*)/.exec(line)?.[1] ?? []);
  const wanted = Math.max(1, libraries.length);
  if (timed.length === wanted) return timed.map((text) => readTimes(text, trials));
  if (timed.length > 0) {
    return [failure("bad_output", `printed ${plural(timed.length, "line")} of times, not ${wanted}`)];
  }
  const said = lastWords(result);
  return [failure("no_time", said === "" ? "printed nothing" : `printed no times; its last line was ${quoted(said)}`)];
}

/** What a bench's process says: an outcome for each library, or one for all. The name is the bench's token. */
export function readBenchOutput(result: ProcessResult, expected: Expected): Outcome[] {
  const lines = splitLines(result.stdout);
  const name = printable(lines.findLast((line) => line.startsWith("Token: "))?.slice("Token: ".length).trim() ?? "");
  return readOutcomes(result, lines, expected).map((outcome) => name === "" ? outcome : { ...outcome, name });
}
