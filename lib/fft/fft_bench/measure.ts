import { UserError } from "../../core/errors.ts";
import { product, sum } from "../../core/numbers.ts";
import { print } from "../../system/terminal.ts";
import { type Backend, type Floats, type Plan, requireMemory, Skipped, type Stage } from "../backends/backend.ts";
import { bufferBytes, bufferLengths, gridOf, overlaps, overwritesInput } from "../backends/geometry.ts";
import { freeFloats, freeHostBytes } from "../backends/host.ts";
import { makeInput } from "../backends/input.ts";
import { accuracyOf } from "../backends/reference.ts";
import type { Transform } from "../problem.ts";
import type { Timing } from "../timing.ts";
import type { BenchOptions } from "./arguments.ts";
import { trialOrder, warmUp } from "./trials.ts";

/** The longest typed array of the oldest runtime that we support. */
const MAX_BUFFER_LENGTH = 2 ** 32 - 1;

/** The plain DFT's sines and cosines. */
const REFERENCE_BYTES_PER_POINT = 32;

/** Skips a problem that the host cannot hold. */
export function checkSize(transform: Transform, backends: readonly Backend[], verify: boolean): void {
  const lengths = bufferLengths(transform);
  const longest = Math.max(lengths.input, lengths.output, transform.batch * product(transform.length));
  if (longest > MAX_BUFFER_LENGTH) {
    throw new Skipped(`Problem size (${longest} numbers) is not below the limit of 2^32`);
  }
  const bytes = bufferBytes(transform);
  const forBackends = sum(backends.map((backend) => backend.hostBytes(transform)));
  const forVerify = bytes.input + bytes.output + REFERENCE_BYTES_PER_POINT * sum(transform.length);
  requireMemory(forBackends + (verify ? forVerify : 0), freeHostBytes(), "the host");
}

/** Refuses a layout in which two values would be written to one address. Inputs that are only read may overlap. */
export function checkLayout(transform: Transform): void {
  const written = overwritesInput(transform) ? ["input", "output"] as const : ["output"] as const;
  for (const end of written) {
    if (!overlaps(gridOf(transform, end))) continue;
    throw new UserError(`Elements of the ${end} share an address. Check --${end[0]}stride and --${end[0]}dist.`);
  }
}

/** The times of one back end. */
export interface Times {
  timesMs: readonly number[];
  timing?: Timing;
}

export interface MeasureOptions extends BenchOptions {
  /** No problem has been timed in this process yet. */
  isFirst: boolean;
}

/** A back end that is ready to run the transform. */
interface Planned {
  backend: Backend;
  stage: Stage;
  plan: Plan;
  timesMs: number[];
}

/** A loop's first passes cost microseconds more, so the trials begin with a few whose times are dropped. */
const RUN_UP = 3;

/** Above this, those microseconds are not worth the further runs. */
const RUN_UP_LIMIT_MS = 10;

/** Plans the transform on each back end. What must be freed afterwards is added to `held`, in order. */
function planAll(
  transform: Transform,
  backends: readonly Backend[],
  timing: Timing,
  held: (Stage | Plan)[],
): Planned[] {
  const stages = new Map<string, Stage>();
  return backends.map((backend) => {
    let stage = stages.get(backend.place);
    if (!stage) {
      stage = backend.createStage(transform, timing);
      stages.set(backend.place, stage);
      held.push(stage);
    }
    const plan = backend.plan(transform, stage);
    held.push(plan);
    return { backend, stage, plan, timesMs: [] };
  });
}

function runTrials(all: readonly Planned[], options: MeasureOptions): void {
  const { trials, sequence, warmupMs, isFirst, verbose = "0" } = options;
  const order = trialOrder(all, trials, sequence, Math.random);
  const runs = all.map(({ backend: { warmup }, plan, timesMs }) => {
    const steadyMs = warmupMs ?? (isFirst ? warmup.firstMs : warmup.laterMs);
    const trial = (): number => timesMs[0] = plan.time();
    return warmUp(trial, steadyMs, () => performance.now());
  });
  const isQuick = all.every(({ timesMs: [latestMs = 0] }) => latestMs < RUN_UP_LIMIT_MS);
  const runUp = isQuick ? trialOrder(all, RUN_UP, 1, Math.random) : [];
  for (const { plan, timesMs } of runUp.concat(order)) timesMs.push(plan.time());
  if (verbose !== "0") print(`Warm-up runs: ${runs.join(" ")}`);
}

function verify(transform: Transform, input: Floats, { backend, stage, plan }: Planned): void {
  const { error, tolerance, checked, points } = accuracyOf(transform, input, stage.outputOf(plan));
  const finding = `relative error ${error.toExponential(1)} (limit ${tolerance.toExponential()})` +
    ` at ${checked} of ${points} points`;
  if (error <= tolerance) return print(`Verified: ${finding}`);
  throw new UserError(`Wrong output from ${backend.title}: ${finding}. Its times are withheld.`);
}

function isRefusedMemory(error: unknown): boolean {
  return error instanceof RangeError && /allocation failed/i.test(error.message);
}

/** Times one transform on each back end, and frees all that it took for that. */
export function measure(transform: Transform, backends: readonly Backend[], options: MeasureOptions): Times[] {
  const held: (Stage | Plan)[] = [];
  try {
    const all = planAll(transform, backends, options.timing, held);
    const input = options.verify ? makeInput(transform) : undefined;
    for (const stage of new Set(all.map(({ stage }) => stage))) {
      if (input) stage.load(input);
      else stage.loadNoise();
    }
    runTrials(all, options);
    if (input) {
      // After the trials, so that it also shows that they left the input as it was.
      for (const planned of all) verify(transform, input, planned);
      freeFloats(input);
    }
    return all.map(({ stage, timesMs }) => ({ timesMs: timesMs.slice(-options.trials), timing: stage.timing }));
  } catch (error) {
    throw isRefusedMemory(error) ? new Skipped("Problem size is too large: the host refused the memory") : error;
  } finally {
    for (const item of held.reverse()) item.free();
  }
}
