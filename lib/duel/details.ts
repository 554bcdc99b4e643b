// What a duel knows beside the verdict: rates, and the host's time for a call.
import type { Comparison } from "../compare/types.ts";
import { groupBy } from "../core/collections.ts";
import type { Result } from "../core/process_record.ts";
import type { ResultSet } from "../core/result_set.ts";
import { right } from "../core/table.ts";
import { listSome } from "../core/text.ts";
import { formatMs, formatValue } from "../core/units.ts";
import { type Block, tableOf } from "../report/blocks.ts";
import type { Findings } from "../report/findings.ts";
import { summariseAlone } from "../report/pairs/baseline.ts";
import { formatTerminal } from "../report/terminal.ts";
import { type Measure, median } from "../stats/summary.ts";

/** What one call does, by `--flops` and `--bytes`. */
export interface Counts {
  flops?: number;
  bytes?: number;
}

/** One side of one case. */
export interface Detail {
  case: string;
  side: string;
  timeMs: number;
  /** Until the function returned, where the time is the GPU's alone. */
  hostMs?: number;
  flopsPerSecond?: number;
  bytesPerSecond?: number;
}

/** A function that waits for the GPU takes the host a little longer, and that is no news. */
const HOST_IS_LARGER = 1.1;
const PREFIXES = ["", "k", "M", "G", "T", "P"];

/** What is known of a duel beside its sets. */
export interface Known {
  results: readonly Result[];
  counts: ReadonlyMap<string, Counts>;
  /** Their times are of the rounds that gave each verdict, and those are the times to show. */
  comparisons: readonly Comparison[];
  measure?: Measure;
}

export function detailsOf(sets: readonly ResultSet[], { results, counts, comparisons, measure }: Known): Detail[] {
  const byPlace = groupBy(results, (result) => `${result.side}\n${result.case}`);
  const judged = comparisons.flatMap(({ cases }) =>
    cases.flatMap(({ reference, candidate }) => [reference, candidate])
  );
  const centres = new Map(judged.reverse().map((side) => [side?.result, side?.centre]));
  const details = sets.flatMap(({ label: side, cases }) =>
    cases.filter(({ observations }) => observations.length > 0).map((result) => {
      const { name } = result;
      const timeMs = centres.get(result) ?? summariseAlone(result, measure).centre ?? NaN;
      const hosts = (byPlace.get(`${side}\n${name}`) ?? []).flatMap(({ extra }) => Number(extra?.hostMs) || []);
      const { flops, bytes } = counts.get(name) ?? {};
      const [flopsPerSecond, bytesPerSecond] = [flops, bytes].map((count) => count && count * 1000 / timeMs);
      const hostMs = hosts.length > 0 ? median(hosts) : undefined;
      return { case: name, side, timeMs, hostMs, flopsPerSecond, bytesPerSecond };
    })
  );
  return [...groupBy(details, (detail) => detail.case).values()].flat();
}

function formatRate(rate: number | undefined, unit: string): string {
  if (!rate) return "";
  const power = Math.max(0, Math.min(Math.floor(Math.log10(rate) / 3), PREFIXES.length - 1));
  return formatValue(rate / 1000 ** power, PREFIXES[power] + unit);
}

function isHostBound({ hostMs = 0, timeMs }: Detail): boolean {
  return hostMs > timeMs * HOST_IS_LARGER;
}

function blocksOf(details: readonly Detail[]): Block[] {
  const shown = details.filter((detail) => detail.flopsPerSecond || detail.bytesPerSecond || isHostBound(detail));
  if (shown.length === 0) return [];
  const fields: [title: string, text: (detail: Detail) => string][] = [
    ["time", ({ timeMs }) => formatMs(timeMs)],
    ["operations", ({ flopsPerSecond }) => formatRate(flopsPerSecond, "FLOP/s")],
    ["bytes", ({ bytesPerSecond }) => formatRate(bytesPerSecond, "B/s")],
    ["host's time", ({ hostMs }) => hostMs === undefined ? "" : formatMs(hostMs)],
  ];
  const filled = fields.filter(([, text]) => shown.some(text));
  const columns = [
    { title: "case", wide: true },
    { title: "side", wide: true },
    ...filled.map(([title]) => right(title)),
  ];
  return [
    tableOf(columns, shown.map((detail) => [detail.case, detail.side, ...filled.map(([, text]) => text(detail))])),
  ];
}

function warningsOf(details: readonly Detail[]): string[] {
  const cases = [...new Set(details.filter(isHostBound).map((detail) => detail.case))];
  if (cases.length === 0) return [];
  const where = details.every((detail) => detail.case === details[0]?.case) ? "The" : `In ${listSome(cases)} the`;
  return [
    `${where} host takes longer for a call than the GPU does, so outside a graph that is the time that you will see. ` +
    "To judge it, give --timing launch.",
  ];
}

/** Adds the details to every report. */
export function withDetails(findings: Findings, details: readonly Detail[]): Findings {
  const blocks = blocksOf(details);
  const warnings = warningsOf(details);
  return {
    ...findings,
    warnings: [...findings.warnings, ...warnings],
    text: async (colour) =>
      [await findings.text(colour), ...blocks.length > 0 ? [formatTerminal(blocks, colour)] : []].join("\n"),
    async content() {
      const content = await findings.content();
      const added = [...warnings.map((text): Block => ({ kind: "warning", text })), ...blocks];
      return {
        ...content,
        blocks: (medium) => [...content.blocks(medium), ...added],
        json: () => ({ ...content.json(), calls: details }),
      };
    },
  };
}
