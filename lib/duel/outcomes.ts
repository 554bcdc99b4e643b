// Decides what the times of one side of one case are worth.
import { failure, type Outcome, WRONG } from "../core/process_record.ts";
import type { Facts } from "../kernels/facts.ts";
import { mean, median } from "../stats/summary.ts";
import type { Method } from "./job.ts";
import type { Call, Timed } from "./messages.ts";
import { findLoweredPrecision } from "./tolerance.ts";

/** The GPU's time for each marked call, and why some may be lacking. */
export interface GpuTimes {
  ns: readonly number[];
  fault?: string;
  /** What a call launched, where that is to be stored. */
  kernelsOf?(window: number): Facts[];
}

const NS_IN_MS = 1e6;
/** So many of the slowest calls may be the machine's doing. */
const SHARE_OF_STRAYS = 0.1;
const MOST_SKEW = 1.25;

function nsOf(call: Call, gpu: GpuTimes): number {
  return call.window === undefined ? call.eventNs ?? call.wallNs : gpu.ns[call.window] ?? NaN;
}

/** A shortcut that a check of the values may miss. */
function findShortcut(timed: Timed, side: number, calls: readonly Call[], { rtol }: Method): string | undefined {
  if (side === 0) return undefined;
  const lowered = findLoweredPrecision(timed.settings[side] ?? {});
  const isAllowed = rtol !== undefined || findLoweredPrecision(timed.settings[0] ?? {}) !== undefined;
  if (lowered && !isAllowed && timed.dtypes.includes("float32")) {
    return `it lowers the precision with ${lowered}, which the reference does not. To allow that, give --rtol`;
  }
  // A pool starts its threads once.
  if (calls.filter(({ leftThread }) => leftThread).length <= calls.length / 2) return undefined;
  return "it returns while a thread that it started still runs, so its work may not be done";
}

/** Why the checks cannot show that a side does the reference's work, and what would let them. */
function findUnproven({ hasFixedOutputs, unseen, views }: Timed, side: number): string | undefined {
  if (side === 0) return undefined;
  if (hasFixedOutputs) {
    return "A result of the reference stays within the tolerance from call to call, so a stored answer would pass. " +
      "Let the inputs be random values that it depends on, with no generator of their own.";
  }
  const [view] = views[side] ?? [];
  if (view) {
    return `Its ${view} is only a view, which the reference writes out. Let both return a copy, or both a view.`;
  }
  if (!unseen[side]) return undefined;
  return `The reference's model updates ${unseen[side]}, and no tensor of this one does the same. ` +
    "Keep it with the same shape and first values, under any name.";
}

/** A median would hide a cost that only every few calls pay. Every call is then charged their mean. */
function withRecurringCosts(times: readonly number[]): readonly number[] {
  const usual = [...times].sort((a, b) => a - b).slice(0, -Math.ceil(times.length * SHARE_OF_STRAYS));
  return mean(usual) > median(times) * MOST_SKEW ? times.map(() => mean(times)) : times;
}

export function outcomeOf(timed: Timed, side: number, { method, gpu }: { method: Method; gpu: GpuTimes }): Outcome {
  const calls = timed.calls.filter((call) => call.side === side);
  const shortcut = findShortcut(timed, side, calls, method);
  if (shortcut) return failure(WRONG, shortcut);

  const times = calls.map((call) => nsOf(call, gpu) / NS_IN_MS);
  if (timed.timer === "records" && (gpu.fault !== undefined || times.some(Number.isNaN))) {
    const why = gpu.fault ?? "CUPTI's records lack some calls, as when a side runs a profiler itself";
    return failure("records", `${why}. --timing launch needs none`);
  }
  if (times.includes(0)) {
    return failure("idle", "a call gave the GPU no work. To time it anyway, give --timing launch");
  }
  const samples = withRecurringCosts(times);
  const unproven = findUnproven(timed, side);
  if (timed.timer === "clock") return { status: "ok", samples, unproven, timing: "launch" };
  const hostMs = median(calls.map(({ hostNs }) => hostNs)) / NS_IN_MS;
  const kernels = gpu.kernelsOf?.(calls.at(-1)?.window ?? NaN);
  return { status: "ok", samples, unproven, kernels, timing: method.timing, extra: { hostMs } };
}

export function doubtsOf(timed: Timed, { timing }: Method): string[] {
  if (!timed.onGpu || timed.timer !== "clock" || timing === "launch") return [];
  return ["The times include the launch, since CUPTI or a C compiler is absent. Set WAVEKIT_CUPTI to libcupti.so."];
}
