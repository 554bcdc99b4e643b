import type { ResultSet } from "../../core/result_set.ts";
import { shorten } from "../../core/text.ts";
import type { Track } from "../document/entries.ts";
import { legible } from "../markup.ts";
import { runNames } from "../run_names.ts";
import { axisOf, rounded, type Scale, scaleOf, titleBelow, valueLabel } from "./axes.ts";
import { markOf, speedupScale, speedupSeries } from "./speedups.ts";
import { type Chart, chartOf, colour, FONT, LEGEND_HEIGHT, type Option, runStyle } from "./style.ts";

// In pixels, which are also the units of the vertical axes.
const NAME_WIDTH = 670;
const NAME_HEIGHT = 20;
const BAR_PITCH = 9;
const BOTTOM = 44;

function valueTitle({ unit, higherIsBetter }: ResultSet): string {
  return (unit === "ms" ? "time" : unit) + (higherIsBetter ? " (higher is better)" : "");
}

/** For each case its name, a bar for each run, and beside each bar its speedup. Names stand above, so any length fits. */
export function barsChart(tracks: readonly Track[], sets: readonly ResultSet[], title = valueTitle(sets[0]!)): Chart {
  const rowHeight = NAME_HEIGHT + BAR_PITCH * sets.length + 2;
  const height = rowHeight * tracks.length + 4;
  const placeOf = (row: number, run: number): number => row * rowHeight + NAME_HEIGHT + BAR_PITCH * (run + 0.5);
  const down: Scale = { isLog: false, min: 0, max: height, ticks: tracks.map((_, row) => row * rowHeight + 11) };
  const values = scaleOf(tracks.flatMap(({ runs }) => runs.flatMap(({ value }) => value ?? [])), { fromZero: true });
  const marks = tracks.flatMap(({ runs }, row) =>
    runs.flatMap(({ entry }, run) => run > 0 ? markOf(entry, placeOf(row, run)) : [])
  );
  const ratios = speedupScale(marks);
  const hasSpeedups = marks.length > 0;

  const bars = runNames(sets).flatMap((name, run): Option[] => {
    const { color, symbol, itemStyle } = runStyle(run, sets.length);
    const ends = tracks.flatMap(({ runs }, row) => {
      const { value, entry } = runs[run]!;
      return value === undefined ? [] : [[rounded(value), placeOf(row, run), entry!.id] as const];
    });
    const data = ends.flatMap(([value, at]) => [[values.min, at], [value, at], null]);
    return [
      { type: "line", symbol: "none", silent: true, lineStyle: { color, width: BAR_PITCH - 3, opacity: 0.55 }, data },
      { type: "scatter", name, z: 4, symbol, symbolSize: BAR_PITCH, itemStyle, data: ends },
    ];
  });
  const names = {
    ...FONT,
    color: colour("ink"),
    inside: true,
    margin: 0,
    width: NAME_WIDTH,
    overflow: "truncate",
    customValues: down.ticks,
    formatter: tracks.map(({ entry }) => shorten(legible(entry.label), 200)),
  };
  const size = { top: LEGEND_HEIGHT, height };
  const shaded = { show: true, backgroundColor: colour("panel"), borderWidth: 0 };
  const borders = { ...down, ticks: tracks.map((_, row) => (row + 1) * rowHeight + 2) };
  // A label at the very edge would be cut off.
  const ticks = values.ticks.filter((tick) => !values.isLog || tick > values.min * (values.max / values.min) ** 0.08);
  const count = hasSpeedups ? 2 : 1;
  return chartOf(LEGEND_HEIGHT + height + BOTTOM, {
    grid: [{ ...size, left: 6, right: hasSpeedups ? "44%" : 20 }, { ...size, ...shaded, left: "64%", right: 14 }].slice(
      0,
      count,
    ),
    xAxis: [
      axisOf({ ...values, ticks }, 0, (tick) => valueLabel(tick, sets[0]!.unit), titleBelow(title, values)),
      axisOf(ratios, 1, String, titleBelow("speedup", ratios)),
    ].slice(0, count),
    yAxis: [
      axisOf(down, 0, undefined, { inverse: true, z: 5, axisLabel: names, splitLine: { show: false } }),
      axisOf(borders, 1, undefined, { inverse: true }),
    ].slice(0, count),
    series: [...bars, ...(hasSpeedups ? speedupSeries(marks, 1, down, "down") : [])],
  });
}
