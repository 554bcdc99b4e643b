import { parseNumber } from "../core/numbers.ts";
import { failure, type Outcome } from "../core/process_record.ts";
import { lastWords, processFailure, type ProcessResult } from "../core/process_result.ts";
import { plural, printable, quoted, shorten, splitLines } from "../core/text.ts";
import type { Spread } from "./bricks.ts";
import type { Transform } from "./problem.ts";
import { type Timing, TIMINGS } from "./timing.ts";

/** What every call of a program that speaks rocfft-bench's protocol has. */
export interface BenchSetup {
  /** The program and any arguments of its own. */
  bench: readonly string[];
  libraries: readonly string[];
  /** The order of several libraries' trials. */
  sequence?: number;
  /** Whether a failed HIP call skips the problem rather than fails it. */
  hipskip: boolean;
  trials: number;
  verbose: boolean;
}

/** A call for one problem. */
export interface BenchCall extends BenchSetup {
  transform: Transform;
  spread?: Spread;
  /** Sent in place of the transform and its grids. */
  token?: string;
  /** The command that starts ranks. Present whenever the bench is an MPI worker. */
  launcher?: readonly string[];
}

type Words = readonly (string | number)[];

function option(flag: string, value: string | number | Words | undefined): Words {
  return value === undefined ? [] : [flag, value].flat();
}

function gridArguments({ ranks, ingrid, outgrid }: Spread): Words {
  return [
    ...option(ranks > 1 ? "--imgrid" : "--ingrid", ingrid),
    ...option(ranks > 1 ? "--omgrid" : "--outgrid", outgrid),
  ];
}

function typeArguments({ real, direction }: Transform): Words {
  if (!real) return ["-t", direction < 0 ? 0 : 1];
  return direction < 0 ? ["-t", 2, "--itype", 2, "--otype", 3] : ["-t", 3, "--itype", 3, "--otype", 2];
}

function problemArguments({ transform, trials }: BenchCall, spread: Spread, device: Words): Words {
  return [
    option("--length", transform.length),
    spread.slabs ? [] : gridArguments(spread),
    spread.gpus > 1 ? ["--ngpus", spread.gpus] : [],
    ["-N", trials, "-b", transform.batch],
    transform.inplace ? [] : "-o",
    ["--precision", transform.precision],
    device,
    spread.slabs ? gridArguments(spread) : [],
    typeArguments(transform),
    ...(["istride", "ostride", "idist", "odist"] as const).map((name) =>
      option(`--${name}`, transform[name] || undefined)
    ),
  ].flat();
}

function programArguments({ bench, libraries, sequence }: BenchSetup): Words {
  const loads = libraries.flatMap((library) => ["--lib", library]);
  return [...bench, ...loads, ...option("--sequence", libraries.length > 1 ? sequence : undefined)];
}

function failureFlag({ hipskip }: BenchSetup): string {
  return hipskip ? "--ignore_runtime_failures" : "--no-ignore_runtime_failures";
}

/** The command line, in the original driver's order. */
export function benchArguments(call: BenchCall, device: string | undefined): string[] {
  const { token, launcher, spread = { ranks: 1, gpus: 1 } } = call;
  const hasRanks = spread.ranks > 1;
  const deviceWords = hasRanks ? [] : option("--device", device);
  const problem = token === undefined
    ? problemArguments(call, spread, deviceWords)
    : ["--token", token, "-N", call.trials, ...deviceWords];
  // The benches' flag takes a level, and the MPI worker's takes none.
  const verbose = launcher ? ["--verbose"] : ["--verbose", 1];
  return [
    hasRanks ? [...launcher ?? [], "-n", spread.ranks] : [],
    programArguments(call),
    hasRanks ? [] : failureFlag(call),
    problem,
    call.verbose ? verbose : [],
    hasRanks ? "--benchmark" : [],
  ].flat().map(String);
}

/** The command line of fft_bench for a list of problems. */
export function listArguments(setup: BenchSetup, tokens: readonly string[], device: string | undefined): string[] {
  return [
    programArguments(setup),
    [failureFlag(setup), "-N", setup.trials],
    option("--device", device),
    setup.verbose ? ["--verbose", 1] : [],
    tokens.flatMap((token) => ["--token", token]),
  ].flat().map(String);
}

type Expected = Pick<BenchSetup, "libraries" | "trials" | "hipskip">;

/** Begins the line with which a bench opens its answer to a problem. */
export const TOKEN_MARK = "Token: ";

interface TimesLine {
  text: string;
  timing: Timing | undefined;
}

/** Each line of times, with the way of timing that fft_bench names just above it. */
function findTimes(lines: readonly string[]): TimesLine[] {
  return lines.flatMap((line, index) => {
    const text = /(?:Execution gpu time|Max rank time):(.*)/.exec(line)?.[1];
    if (text === undefined) return [];
    return { text, timing: TIMINGS.find((way) => lines[index - 1] === `Timing: ${way}`) };
  });
}

function readTimes({ text, timing }: TimesLine, trials: number): Outcome {
  const words = text.trim().split(/\s+/);
  if (words.pop() !== "ms") return failure("bad_output", "a line of times does not end in ms");
  const samples: number[] = [];
  for (const word of words) {
    const sample = parseNumber(word);
    if (sample === undefined) return failure("bad_output", `${quoted(word)} is not a time`);
    samples.push(sample);
  }
  if (samples.length !== trials) {
    return failure("bad_output", `printed ${plural(samples.length, "time")}, not ${trials}`);
  }
  return timing ? { status: "ok", samples, timing } : { status: "ok", samples };
}

/** The first line that holds a marker, from there on. */
function findMarked(lines: readonly string[], marker: string): string | undefined {
  const line = lines.find((text) => text.includes(marker));
  return line && printable(shorten(line.slice(line.indexOf(marker)), 200));
}

/** What some lines say of one problem, or `undefined` if they hold neither times nor a reason for having none. */
function readAnswer(lines: readonly string[], { libraries, trials, hipskip }: Expected): Outcome[] | undefined {
  const skip = findMarked(lines, "SKIPPED");
  if (skip) return [{ status: "skipped", samples: [], cause: "skipped", detail: skip }];
  const hipError = findMarked(lines, "HIP_V_THROWERROR");
  if (hipError) return [{ status: hipskip ? "skipped" : "failed", samples: [], cause: "hip", detail: hipError }];
  const timed = findTimes(lines);
  if (timed.length === 0) return undefined;
  const wanted = Math.max(1, libraries.length);
  if (timed.length === wanted) return timed.map((line) => readTimes(line, trials));
  return [failure("bad_output", `printed ${plural(timed.length, "line")} of times, not ${wanted}`)];
}

function noTimes(result: ProcessResult): Outcome {
  const said = lastWords(result);
  return failure("no_time", said === "" ? "printed nothing" : `printed no times; its last line was ${quoted(said)}`);
}

function tokenIn(line: string | undefined): string {
  return printable(line?.slice(TOKEN_MARK.length).trim() ?? "");
}

/** What a bench's process says: an outcome for each library, or one for all. The name is the bench's token. */
export function readBenchOutput(result: ProcessResult, expected: Expected): Outcome[] {
  const lines = splitLines(result.stdout);
  const name = tokenIn(lines.findLast((line) => line.startsWith(TOKEN_MARK)));
  const failed = processFailure(result);
  const outcomes = failed ? [failed] : readAnswer(lines, expected) ?? [noTimes(result)];
  return name === "" ? outcomes : outcomes.map((outcome) => ({ ...outcome, name }));
}

/** The lines of each answer, by its problem's place in the list. A token may stand in the list twice. */
function splitAnswers(stdout: string, tokens: readonly string[]): Map<number, string[]> {
  const answers = new Map<number, string[]>();
  let current: string[] = [];
  let next = 0;
  for (const line of splitLines(stdout)) {
    if (line.startsWith(TOKEN_MARK)) {
      current = [];
      const place = tokens.indexOf(tokenIn(line), next);
      if (place >= 0) answers.set(place, current);
      next = Math.max(next, place + 1);
    }
    current.push(line);
  }
  return answers;
}

/**
 * What a process says of a list of problems, by their place in the list. The problems that it did not reach are left
 * out. If the process failed, that is the failure of the problem that it was working on, and of no other.
 */
export function readListOutput(
  result: ProcessResult,
  tokens: readonly string[],
  expected: Expected,
): Map<number, Outcome[]> {
  const failed = processFailure(result);
  const answers = splitAnswers(result.stdout, tokens);
  const last = [...answers.keys()].at(-1);
  if (last === undefined) {
    const unnamed = failure("bad_output", "it named none of the list's tokens. Try --per-process 1");
    return new Map([[0, [failed ?? unnamed]]]);
  }

  const outcomes = new Map<number, Outcome[]>();
  for (const [place, lines] of answers) outcomes.set(place, readAnswer(lines, expected) ?? [noTimes(result)]);
  // After a whole answer the fault lies with the next problem, which will show it as the first of a new process.
  const isWhole = outcomes.get(last)?.every(({ status, cause }) => status === "ok" || cause === "skipped");
  const hasMovedOn = isWhole && last < tokens.length - 1;
  if (failed && !hasMovedOn) outcomes.set(last, [failed]);
  return outcomes;
}
