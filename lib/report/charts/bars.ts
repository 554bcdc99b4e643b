import type { ResultSet } from "../../core/result_set.ts";
import { figureAt } from "../pairs/entries.ts";
import type { Track } from "../pairs/types.ts";
import { axisOf, rounded, type Scale, scaleOf, titleBelow, valueLabel } from "./axes.ts";
import { NAME_ROOM, namesWithin } from "./case_names.ts";
import { type Chart, chartOf, labelsWithin, legendOfSets } from "./chart.ts";
import { markOf, speedupScale, speedupSeries, verdictLegend } from "./speedups.ts";
import { colour, FONT, markerOption, type Option } from "./style.ts";

// In pixels, which are also the units of the vertical axes.
const TOP = 6;
const NAME_HEIGHT = 20;
const BAR_PITCH = 9;
const BOTTOM = 44;

interface Axis {
  unit: string;
  title: string;
}

function layOut(
  tracks: readonly Track[],
  sets: readonly ResultSet[],
  { unit, title }: Axis,
  labels: readonly string[],
): Chart {
  const rowHeight = NAME_HEIGHT + BAR_PITCH * sets.length + 2;
  const height = rowHeight * tracks.length + 4;
  const placeOf = (row: number, index: number): number => row * rowHeight + NAME_HEIGHT + BAR_PITCH * (index + 0.5);
  const down: Scale = { isLog: false, min: 0, max: height, ticks: tracks.map((_, row) => row * rowHeight + 11) };
  const values = scaleOf(tracks.flatMap(({ bySet }) => bySet.flatMap(({ value }) => value ?? [])), { fromZero: true });
  const marks = tracks.flatMap(({ bySet }, row) =>
    bySet.flatMap(({ entry }, index) => index > 0 ? markOf(entry, placeOf(row, index)) : [])
  );
  const ratios = speedupScale(marks);
  const hasSpeedups = marks.length > 0;

  const legend = legendOfSets(sets);
  const bars = legend.flatMap(({ name, ...marker }, index): Option[] => {
    const color = colour(marker.colour);
    const ends = tracks.flatMap((track, row) => {
      const figure = figureAt(track, index);
      return figure ? [[rounded(figure.value), placeOf(row, index), figure.entry.id] as const] : [];
    });
    const data = ends.flatMap(([value, at]) => [[values.min, at], [value, at], null]);
    return [
      { type: "line", symbol: "none", silent: true, lineStyle: { color, width: BAR_PITCH - 3, opacity: 0.55 }, data },
      { type: "scatter", name, z: 4, ...markerOption(marker), symbolSize: BAR_PITCH, data: ends },
    ];
  });
  const names = {
    ...FONT,
    color: colour("ink"),
    inside: true,
    margin: 0,
    ...labelsWithin(0.93),
    customValues: down.ticks,
    formatter: labels,
  };
  const entryIds = tracks.map(({ entry }) => entry.id);
  const size = { top: TOP, height };
  const shaded = { show: true, backgroundColor: colour("panel"), borderWidth: 0 };
  const borders = { ...down, ticks: tracks.map((_, row) => (row + 1) * rowHeight + 2) };
  // A label at the very edge would be cut off.
  const ticks = values.ticks.filter((tick) => !values.isLog || tick > values.min * (values.max / values.min) ** 0.08);
  const panels = [
    { ...size, left: 6, right: hasSpeedups ? "44%" : 20 },
    { ...size, ...shaded, left: "64%", right: 14 },
  ];
  const count = hasSpeedups ? 2 : 1;
  return chartOf(TOP + height + BOTTOM, [...legend, ...verdictLegend(marks)], {
    grid: panels.slice(0, count),
    xAxis: [
      axisOf({ ...values, ticks }, 0, (tick) => valueLabel(tick, unit), titleBelow(title, values)),
      axisOf(ratios, 1, String, titleBelow("speedup", ratios)),
    ].slice(0, count),
    yAxis: [
      axisOf(down, 0, undefined, {
        inverse: true,
        z: 5,
        axisLabel: names,
        triggerEvent: true,
        entryIds,
        splitLine: { show: false },
      }),
      axisOf(borders, 1, undefined, { inverse: true }),
    ].slice(0, count),
    series: [...bars, ...(hasSpeedups ? speedupSeries(marks, 1, down, "down") : [])],
  });
}

/** For each case its name, under it a bar for each set, and beside each bar its speedup. The tracks share a unit. */
export function barsChart(tracks: readonly Track[], sets: readonly ResultSet[], axis: Axis): Chart {
  const entries = tracks.map(({ entry }) => entry);
  const wide = namesWithin(entries, NAME_ROOM.wide);
  const narrow = namesWithin(entries, NAME_ROOM.narrow);
  const chart = layOut(tracks, sets, axis, wide);
  return narrow.every((name, i) => name === wide[i]) ? chart : { ...chart, narrow: layOut(tracks, sets, axis, narrow) };
}
