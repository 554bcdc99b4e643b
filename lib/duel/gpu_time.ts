// The GPU's time for each call, from CUPTI's records.
import type { GpuRecord } from "../run/cupti/log.ts";

/** Memsets of these sizes stand before and after each call. wavekit_duel/timers.py makes them. */
const START_BYTES = 4036;
const END_BYTES = 4052;

/**
 * How long any stream was at work. A gap is the wait for a launch, and is left out. One that follows a copy to the host
 * counts, since the host was then working on the result.
 */
function busyNs(records: readonly GpuRecord[]): number {
  let total = 0;
  let reached = -Infinity;
  let hostHasData = false;
  for (const record of records) {
    const from = hostHasData ? reached : Math.max(reached, record.start);
    total += Math.max(0, record.end - from);
    reached = Math.max(reached, record.end);
    hostHasData = record.kind === "copy" && record.direction === "DtoH";
  }
  return total;
}

/** The records of each marked call, in order. A call that raised has no end mark, and gets none. */
export function recordsOfCalls(records: readonly GpuRecord[]): (GpuRecord[] | undefined)[] {
  const calls: (GpuRecord[] | undefined)[] = [];
  let within: GpuRecord[] | undefined;
  for (const record of [...records].sort((a, b) => a.start - b.start)) {
    const bytes = record.kind === "memset" ? record.bytes : 0;
    if (bytes === START_BYTES) {
      calls.push(undefined);
      within = [];
    } else if (bytes === END_BYTES && within) {
      calls[calls.length - 1] = within;
      within = undefined;
    } else within?.push(record);
  }
  return calls;
}

/** One figure for each marked call, which is NaN if it raised. */
export function timesOfCalls(records: readonly GpuRecord[]): number[] {
  return recordsOfCalls(records).map((own) => own ? busyNs(own) : NaN);
}
