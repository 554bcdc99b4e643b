import { groupBy } from "../core/collections.ts";
import type { Measurement } from "../core/measurement.ts";
import { formatPythonFloat } from "../core/numbers.ts";
import { isKernelLaunch, type KernelLaunch } from "../fft/profile_log.ts";
import { median } from "../stats/summary.ts";
import { formatMetaTable, type Meta } from "./dat.ts";

/** The medians of all launches of one kernel of one problem. */
export interface KernelSummary {
  token: string;
  index: number;
  scheme: string;
  durationMs: number;
  /** NaN where no launch has one. */
  efficiencyPercent: number;
}

function launchesOf(measurements: readonly Measurement[]): { token: string; launch: KernelLaunch }[] {
  return measurements.flatMap(({ name, case: id, extra }) => {
    const launches: readonly unknown[] = Array.isArray(extra?.launches) ? extra.launches : [];
    return launches.filter(isKernelLaunch).map((launch) => ({ token: name ?? id, launch }));
  });
}

/** A tag's `.effdat`, with a row for each launch, or `undefined` if there is none. */
export function formatEffdat(meta: Meta, measurements: readonly Measurement[]): string | undefined {
  const rows = launchesOf(measurements).map(({ token, launch }) => [token, ...launch]);
  return rows.length > 0 ? formatMetaTable(meta, rows) : undefined;
}

export function summariseKernels(measurements: readonly Measurement[]): KernelSummary[] {
  const kernels = groupBy(
    launchesOf(measurements),
    ({ token, launch: [scheme, , , index] }) => `${token} ${index} ${scheme}`,
  );
  return [...kernels.values()].map((launches) => {
    const { token, launch: [scheme, , , index] } = launches[0]!;
    const middle = (column: 1 | 2): number => {
      const values = launches.map(({ launch }) => Number(launch[column])).filter(Number.isFinite);
      return values.length > 0 ? median(values) : NaN;
    };
    return { token, index: Number(index), scheme, durationMs: middle(1), efficiencyPercent: middle(2) };
  });
}

/** `median_values.effdat`, or `undefined` if there is no launch. */
export function formatMedianValues(measurements: readonly Measurement[]): string | undefined {
  const rows = summariseKernels(measurements).map(({ token, index, scheme, durationMs, efficiencyPercent }) => [
    ...[token, String(index), scheme],
    ...[durationMs, efficiencyPercent].map(formatPythonFloat),
  ]);
  return rows.length > 0 ? formatMetaTable({ title: "median values" }, rows) : undefined;
}
