import { UserError } from "../../core/errors.ts";
import { product } from "../../core/numbers.ts";
import { joinLines, plural } from "../../core/text.ts";
import { note, print, printText, warn } from "../../system/terminal.ts";
import { type Backend, CannotHold, RuntimeFailure, Skipped } from "../backends/backend.ts";
import { PLANS } from "../backends/names.ts";
import { backendOpener, type BackendSource, copiesToGpu, findSources, isOnGpu } from "../backends/open.ts";
import type { Transform } from "../problem.ts";
import { type BenchOptions, usageError } from "./arguments.ts";
import { checkLayout, checkSize, measure, type MeasureOptions, type Times } from "./measure.ts";
import { type Request, requestFromFlags, requestFromToken } from "./request.ts";

function checkSource(source: BackendSource, { plan, timing }: BenchOptions): void {
  const plans = PLANS[source.kind];
  if (plan && !plans.includes(plan)) {
    throw usageError(`--plan ${plan} is not for ${source.kind}, which has ${plans.join(", ") || "only one plan"}`);
  }
  if (timing === "cold" && !isOnGpu(source)) throw usageError(`--timing cold is for a GPU, not for ${source.kind}`);
  if (copiesToGpu(source)) warn(`${source.path} wraps a GPU library, so its times include the copies to the GPU.`);
}

/** Six digits, with no exponent from a nanosecond up: the original driver drops a line that holds one. */
function formatAll(values: readonly number[]): string {
  return values.map((value) => Number(value.toPrecision(6))).join(" ");
}

function linesOf({ length, batch, real }: Transform, { timesMs, timing }: Times): string[] {
  const points = product(length);
  const operations = (real ? 2.5 : 5) * batch * points * Math.log2(points);
  const gflops = timesMs.map((timeMs) => operations / (1e6 * timeMs));
  const lines = [`Execution gpu time: ${formatAll(timesMs)} ms`, `Execution gflops: ${formatAll(gflops)}`];
  return timing ? [`Timing: ${timing}`, ...lines] : lines;
}

/** The reasons for which the stream could not be held, each of which is told once. */
const told = new Set<string>();

/** Times a problem in the way asked for, or where the stream cannot be held, with the launch. */
function measureSomehow(transform: Transform, backends: readonly Backend[], options: MeasureOptions): Times[] {
  try {
    return measure(transform, backends, options);
  } catch (error) {
    if (!(error instanceof CannotHold)) throw error;
    if (options.timing === "cold") {
      throw new UserError(`Cannot time a cold cache: ${error.message}. Use --timing launch.`);
    }
    if (!told.has(error.message)) warn(`the times include the launch, because ${error.message}.`);
    told.add(error.message);
    return measure(transform, backends, { ...options, timing: "launch" });
  }
}

/** Reads each token only when its turn comes, so that a bad one does not cost the results of those before it. */
function* requestsOf(options: BenchOptions): Generator<Request> {
  if (options.tokens.length === 0) yield requestFromFlags(options);
  for (const token of options.tokens) yield requestFromToken(token, options.benchmark);
}

function reportFailure({ call, code, message }: RuntimeFailure, { ignoreFailures }: BenchOptions): void {
  if (!ignoreFailures) throw new UserError(`${call} failed: ${message} (error ${code}). Check the GPU's state.`);
  print(`HIP_V_THROWERROR< ${code} > (${call}): ${message}`);
}

/** Times the problems in order, and answers for each as rocfft-bench does. The first that fails ends the process. */
export async function runBench(options: BenchOptions): Promise<number> {
  const sources = findSources(options.backend, options.libraries);
  for (const source of sources) checkSource(source, options);
  const openBackends = backendOpener(sources, options);
  let isFirst = true;
  let left = options.tokens.length;
  for (const { token, transform, unsupported } of requestsOf(options)) {
    print(`Token: ${token}`);
    left--;
    try {
      if (unsupported) throw new Skipped(`fft_bench does not do ${unsupported}`);
      const backends = await openBackends(transform);
      for (const { title } of backends) print(`Back end: ${title}`);
      checkSize(transform, backends, options.verify);
      checkLayout(transform);
      const times = measureSomehow(transform, backends, { ...options, isFirst });
      isFirst = false;
      printText(joinLines(times.flatMap((ofBackend) => linesOf(transform, ofBackend))));
    } catch (error) {
      if (error instanceof Skipped) {
        print(`SKIPPED: ${error.message}.`);
        continue;
      }
      if (!(error instanceof RuntimeFailure)) throw error;
      reportFailure(error, options);
      // A GPU that has faulted fails every later call of this process.
      if (left > 0) note(`Stopping, with ${plural(left, "problem")} not started.`);
      break;
    }
  }
  return 0;
}
