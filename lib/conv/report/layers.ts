import { zip } from "../../core/collections.ts";
import { sum } from "../../core/numbers.ts";
import { formatPercent, formatValue } from "../../core/units.ts";
import type { Block, Column } from "../../report/blocks.ts";
import { barsChart } from "../../report/charts/bars.ts";
import { figureAt, tracksOf } from "../../report/pairs/entries.ts";
import { tableBySet } from "../../report/pairs/tables.ts";
import type { Lineup, SubjectBlocks, Track } from "../../report/pairs/types.ts";
import { namesOfSets } from "../../report/set_names.ts";

const LAYERS_SHOWN = 12;

/** One count serves all sides, so that a total changes only where a time does. */
function callsOf({ entry }: Track): number {
  return entry.sides.map((side) => side?.result.calls).find((calls) => calls !== undefined) ?? 1;
}

function weighted(track: Track): Track {
  const calls = callsOf(track);
  return { ...track, bySet: track.bySet.map(({ value, entry }) => ({ value: value && value * calls, entry })) };
}

function costOf({ bySet }: Track): number {
  return Math.max(...bySet.map(({ value = 0 }) => value));
}

/** Where the workload's time goes: each layer's time, multiplied by its calls. */
function timeByLayer({ sets, entries }: Lineup): Block[] {
  const { unit } = sets[0];
  const all = tracksOf(entries, sets).map(weighted).filter((track) => costOf(track) > 0);
  if (all.length === 0) return [];
  const top = all.sort((a, b) => costOf(b) - costOf(a)).slice(0, LAYERS_SHOWN);
  const shared = all.filter(({ bySet }) => bySet.every(({ value }) => value !== undefined));
  const totals = sets.map((_, i) => sum(shared.map((track) => figureAt(track, i)?.value ?? 0)));
  const figuresOf = (track: Track): string[][] =>
    zip(track.bySet, totals).map(([{ value }, total]) => {
      if (value === undefined) return ["-", ""];
      return [formatValue(value, unit), shared.includes(track) ? formatPercent(value / total) : ""];
    });
  const scope = shared.length < all.length
    ? `, over the ${shared.length} of ${all.length} cases that all sides timed`
    : "";
  const total = zip(namesOfSets(sets), totals).map(([name, value]) => `${formatValue(value, unit)} in ${name}`).join(
    ", ",
  );
  const which = top.length < all.length ? `, for the ${top.length} costliest of ${all.length} cases` : "";
  const caption = `Calls × time${which}.`;
  const columns: Column[] = [{ title: "Layer", wide: true }, { title: "Calls", align: "right" }];
  const rows = top.map((track) => ({
    id: track.entry.id,
    cells: [track.entry.label, String(callsOf(track))],
    figures: figuresOf(track),
  }));
  return [
    { kind: "heading", level: 3, text: "Time by layer, weighted by calls" },
    { kind: "chart", name: "layers", caption, chart: barsChart(top, sets, { unit, title: "calls × time" }) },
    ...(shared.length > 0 ? [{ kind: "text", text: `In all: ${total}${scope}.` } as const] : []),
    tableBySet(sets, { columns, rows }, (title = "Time") => [
      { title, align: "right", labelled: true },
      { title: "Share", align: "right", minor: true },
    ]),
  ];
}

export const convBlocks: SubjectBlocks = { kind: "conv", summary: timeByLayer };
