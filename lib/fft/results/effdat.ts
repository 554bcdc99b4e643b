import { groupBy } from "../../core/collections.ts";
import { formatPythonFloat } from "../../core/numbers.ts";
import type { Result } from "../../core/process_record.ts";
import { median } from "../../stats/summary.ts";
import { isKernelLaunch, type KernelLaunch } from "../profile_log.ts";
import { formatMetaTable, type Meta } from "./dat.ts";

/** The stem of the summary's file, which no tag may take. */
export const SUMMARY = "median_values";

/** The medians of all launches of one kernel of one problem. */
export interface KernelSummary {
  token: string;
  index: number;
  scheme: string;
  durationMs: number;
  /** NaN where no launch has one. */
  efficiencyPercent: number;
}

function launchesOf(results: readonly Result[]): { token: string; launch: KernelLaunch }[] {
  return results.flatMap(({ name, case: id, extra }) => {
    const launches: readonly unknown[] = Array.isArray(extra?.launches) ? extra.launches : [];
    return launches.filter(isKernelLaunch).map((launch) => ({ token: name ?? id, launch }));
  });
}

/** A tag's `.effdat`, with a row for each launch, or `undefined` if there is none. */
function formatEffdat(meta: Meta, results: readonly Result[]): string | undefined {
  const rows = launchesOf(results).map(({ token, launch }) => [token, ...launch]);
  return rows.length > 0 ? formatMetaTable(meta, rows) : undefined;
}

function medianOf(cells: readonly string[]): number {
  const values = cells.map(Number).filter(Number.isFinite);
  return values.length > 0 ? median(values) : NaN;
}

export function summariseKernels(results: readonly Result[]): KernelSummary[] {
  const launches = launchesOf(results).map(({ token, launch: [scheme, duration, efficiency, index] }) => {
    return { token, scheme, duration, efficiency, index };
  });
  const kernels = groupBy(launches, ({ token, index, scheme }) => `${token} ${index} ${scheme}`);
  return [...kernels.values()].map((ofKernel) => {
    const [first] = ofKernel;
    const durationMs = medianOf(ofKernel.map(({ duration }) => duration));
    const efficiencyPercent = medianOf(ofKernel.map(({ efficiency }) => efficiency));
    return { token: first.token, index: Number(first.index), scheme: first.scheme, durationMs, efficiencyPercent };
  });
}

/** `median_values.effdat`, or `undefined` if there is no launch. */
function formatMedianValues(results: readonly Result[]): string | undefined {
  const rows = summariseKernels(results).map(({ token, index, scheme, durationMs, efficiencyPercent }) => {
    return [token, String(index), scheme, formatPythonFloat(durationMs), formatPythonFloat(efficiencyPercent)];
  });
  return rows.length > 0 ? formatMetaTable({ title: "median values" }, rows) : undefined;
}

/** The text of each tag's file and of the summary, by name. It is `undefined` where the file would have no row. */
export function effdatFilesOf(
  results: readonly Result[],
  metaByTag: ReadonlyMap<string, Meta>,
): Map<string, string | undefined> {
  const byTag = groupBy(results, ({ group }) => group);
  const files = new Map<string, string | undefined>();
  for (const [tag, meta] of metaByTag) files.set(`${tag}.effdat`, formatEffdat(meta, byTag.get(tag) ?? []));
  return files.set(`${SUMMARY}.effdat`, formatMedianValues(results));
}
