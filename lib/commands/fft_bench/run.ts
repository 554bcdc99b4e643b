import {
  type Backend,
  type Floats,
  requireMemory,
  RuntimeFailure,
  Skipped,
  type Stage,
} from "../../backends/backend.ts";
import { bufferBytes, bufferLengths, gridOf, overlaps, overwritesInput } from "../../backends/geometry.ts";
import { freeHostBytes } from "../../backends/host.ts";
import { makeInput } from "../../backends/input.ts";
import { PLANS } from "../../backends/names.ts";
import { copiesToGpu, findSources, openBackend, type Source } from "../../backends/open.ts";
import { accuracyOf } from "../../backends/reference.ts";
import { UserError } from "../../core/errors.ts";
import { product, sum } from "../../core/numbers.ts";
import type { Transform } from "../../fft/problem.ts";
import { print, warn } from "../../system/terminal.ts";
import { type Options, usageError } from "./arguments.ts";
import { readRequest } from "./request.ts";
import { trialOrder, warmUp } from "./trials.ts";

/** The longest typed array of the oldest runtime that we support. */
const MAX_BUFFER_LENGTH = 2 ** 32 - 1;

/** A back end that is ready to run the transform. */
interface Contender {
  backend: Backend;
  stage: Stage;
  execute(): void;
}

function checkSources(sources: readonly Source[], { plan }: Options): void {
  for (const source of sources) {
    const plans = PLANS[source.kind];
    if (plan && !plans.includes(plan)) {
      throw usageError(`--plan ${plan} is not for ${source.kind}, which has ${plans.join(", ") || "only one plan"}`);
    }
    if (copiesToGpu(source)) warn(`${source.path} wraps a GPU library, so its times include the copies to the GPU.`);
  }
}

function checkSize(transform: Transform, backends: readonly Backend[], verify: boolean): void {
  const lengths = bufferLengths(transform);
  const bytes = bufferBytes(transform);
  const longest = Math.max(lengths.input, lengths.output, transform.batch * product(transform.length));
  if (longest > MAX_BUFFER_LENGTH) {
    throw new Skipped(`Problem size (${longest} numbers) is not below the limit of 2^32`);
  }
  const forVerify = verify ? bytes.output + 32 * sum(transform.length) : 0;
  const needed = bytes.input + forVerify + sum(backends.map((backend) => backend.hostBytes(transform)));
  requireMemory(needed, freeHostBytes(), "the host");
}

/** Inputs that are only read may overlap, as sliding windows do. */
function checkLayout(transform: Transform): void {
  for (const end of overwritesInput(transform) ? ["input", "output"] as const : ["output"] as const) {
    if (!overlaps(gridOf(transform, end))) continue;
    throw new UserError(`Elements of the ${end} share an address. Check --${end[0]}stride and --${end[0]}dist.`);
  }
}

function prepare(transform: Transform, backends: readonly Backend[]): { contenders: Contender[]; input: Floats } {
  const stages = new Map<string, Stage>();
  try {
    const contenders = backends.map((backend) => {
      const stage = stages.get(backend.place) ?? backend.createStage(transform);
      stages.set(backend.place, stage);
      return { backend, stage, execute: backend.plan(transform, stage) };
    });
    const input = makeInput(transform);
    for (const stage of stages.values()) stage.load(input);
    return { contenders, input };
  } catch (error) {
    if (!(error instanceof RangeError && /allocation failed/i.test(error.message))) throw error;
    throw new Skipped("Problem size is too large: the host refused the memory");
  }
}

function timeAll(contenders: readonly Contender[], { trials, sequence, warmupMs, verbose = "0" }: Options): number[][] {
  const order = trialOrder(contenders.length, trials, sequence, Math.random);
  const timers = contenders.map(({ stage, execute }) => () => stage.time(execute));
  const times = contenders.map((): number[] => []);
  const now = (): number => performance.now();
  const runs = contenders.map(({ backend }, i) => warmUp(timers[i]!, warmupMs ?? backend.warmupMs, now));
  // A loop's first passes cost microseconds more, so a transform that is quick enough to show it gets a run-up.
  const runUp = Math.min(...runs) > 2 ? trialOrder(contenders.length, 3, 1, Math.random) : [];
  for (const i of runUp.concat(order)) times[i]!.push(timers[i]!());
  if (verbose !== "0") print(`Warm-up runs: ${runs.join(" ")}`);
  return times.map((timesMs) => timesMs.slice(-trials));
}

function verify(transform: Transform, input: Floats, { backend, stage, execute }: Contender): void {
  const { error, tolerance, checked, points } = accuracyOf(transform, input, stage.outputOf(execute));
  const finding = `relative error ${error.toExponential(1)} (limit ${tolerance.toExponential()})` +
    ` at ${checked} of ${points} points`;
  if (error <= tolerance) return print(`Verified: ${finding}`);
  throw new UserError(`Wrong output from ${backend.title}: ${finding}. Its times are withheld.`);
}

/** Six digits, with no exponent from a nanosecond up: the original driver drops a line that holds one. */
function formatAll(values: readonly number[]): string {
  return values.map((value) => Number(value.toPrecision(6))).join(" ");
}

function printTimes({ length, batch, real }: Transform, timesMs: readonly number[]): void {
  const points = product(length);
  const operations = (real ? 2.5 : 5) * batch * points * Math.log2(points);
  print(`Execution gpu time: ${formatAll(timesMs)} ms`);
  print(`Execution gflops: ${formatAll(timesMs.map((timeMs) => operations / (1e6 * timeMs)))}`);
}

async function measure(transform: Transform, sources: readonly Source[], options: Options): Promise<void> {
  const backends: Backend[] = [];
  for (const source of sources) backends.push(await openBackend(source, { ...options, transform }));
  for (const { title } of backends) print(`Back end: ${title}`);
  checkSize(transform, backends, options.verify);
  checkLayout(transform);
  const { contenders, input } = prepare(transform, backends);
  const times = timeAll(contenders, options);
  // After the trials, so that it also shows that they left the input as it was.
  if (options.verify) { for (const contender of contenders) verify(transform, input, contender); }
  for (const timesMs of times) printTimes(transform, timesMs);
}

/** Times one problem, and answers as rocfft-bench does. */
export async function runBench(options: Options): Promise<number> {
  const { token, transform, unsupported } = readRequest(options);
  const sources = findSources(options.backend, options.libraries);
  checkSources(sources, options);
  print(`Token: ${token}`);
  try {
    if (unsupported) throw new Skipped(`fft_bench does not do ${unsupported}`);
    await measure(transform, sources, options);
  } catch (error) {
    if (error instanceof Skipped) print(`SKIPPED: ${error.message}.`);
    else if (!(error instanceof RuntimeFailure)) throw error;
    else if (options.ignoreFailures) print(`HIP_V_THROWERROR< ${error.code} > (${error.call}): ${error.message}`);
    else throw new UserError(`${error.call} failed: ${error.message} (error ${error.code}). Check the GPU's state.`);
  }
  return 0;
}
