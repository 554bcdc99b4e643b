import { groupBy } from "../../core/collections.ts";
import type { Json } from "../../core/json.ts";
import type { ResultSet } from "../../core/result_set.ts";
import { plural } from "../../core/text.ts";
import { formatPercent } from "../../core/units.ts";
import type { Track } from "../document/entries.ts";
import { runNames } from "../run_names.ts";
import { axisOf, countLabel, countScale, rounded, scaleOf, titleAbove, titleBelow, valueLabel } from "./axes.ts";
import { type Chart, chartOf, runLegend } from "./chart.ts";
import { markOf, speedupScale, speedupSeries, verdictLegend } from "./speedups.ts";
import { colour, markerOption, type Option, runStyle } from "./style.ts";

/** A case at its place on the horizontal axis. */
export interface Placed {
  track: Track;
  x: number;
  /** The cases of one family share a line. */
  family: string;
}

const TOP = 28;
const FIRST_PANEL = 150;
const SPEEDUP_PANEL = 90;
const GAP = 32;
const BOTTOM = 44;
const SIDES = { left: 56, right: 14 } as const;

function valuesOf(points: readonly Placed[]): number[] {
  return points.flatMap(({ track }) => track.runs.flatMap(({ value }) => value ?? []));
}

function runSeries(
  points: readonly Placed[],
  sets: readonly ResultSet[],
  tip: (point: Placed, run: number) => Json,
): Option[] {
  const families = [...groupBy(points, ({ family }) => family).values()];
  return runNames(sets).map((name, run) => {
    const data = families.flatMap((family) => {
      // A line through several cases of one size would only zigzag.
      const isJoined = new Set(family.map(({ x }) => x)).size === family.length;
      return [
        ...family.flatMap((point) => {
          const { value } = point.track.runs[run]!;
          const item = value === undefined ? null : [point.x, rounded(value), tip(point, run)];
          return isJoined ? [item] : [item, null];
        }),
        null,
      ];
    });
    const style = runStyle(run, sets.length);
    const symbolSize = points.length > 60 ? 4 : run === 0 ? 8 : 7;
    return {
      type: "line",
      name,
      ...markerOption(style),
      symbolSize,
      lineStyle: { color: colour(style.colour), width: 1.5, type: style.dash },
      data,
    };
  });
}

/** A line of times for each run, over a panel of speedups for each comparison. `points` are in the order of x. */
export function linesChart(points: readonly Placed[], sets: readonly ResultSet[], title: string): Chart {
  const across = countScale(points.map(({ x }) => x));
  const times = scaleOf(valuesOf(points), { most: 7 });
  const marks = sets.slice(1).map((_, i) => points.flatMap(({ track, x }) => markOf(track.runs[i + 1]!.entry, x)));
  const ratios = speedupScale(marks.flat());
  const last = marks.length;
  const bottomOf = (panel: number): number => TOP + FIRST_PANEL + panel * (GAP + SPEEDUP_PANEL);
  const speedupTitle = (i: number): string => last > 1 ? `speedup of ${runNames(sets)[i + 1]}` : "speedup";
  return chartOf(bottomOf(last) + BOTTOM, [...runLegend(sets), ...verdictLegend(marks.flat())], {
    grid: [
      { ...SIDES, top: TOP, height: FIRST_PANEL },
      ...marks.map((_, i) => ({ ...SIDES, top: bottomOf(i) + GAP, height: SPEEDUP_PANEL })),
    ],
    xAxis: sets.map((_, i) =>
      i === last ? axisOf(across, i, countLabel, titleBelow(title, across)) : axisOf(across, i)
    ),
    yAxis: [
      axisOf(times, 0, (tick) => valueLabel(tick, "ms"), titleAbove("time", times)),
      ...marks.map((_, i) => axisOf(ratios, i + 1, String, titleAbove(speedupTitle(i), ratios))),
    ],
    series: [
      ...runSeries(points, sets, ({ track }, run) => track.runs[run]!.entry!.id),
      ...marks.flatMap((own, i) => speedupSeries(own, i + 1, across, "across")),
    ],
  });
}

/** Efficiency against the number of devices. The tracks hold efficiencies for figures. */
export function efficiencyChart(points: readonly Placed[], sets: readonly ResultSet[]): Chart {
  const across = countScale(points.map(({ x }) => x));
  const shares = scaleOf([1, ...valuesOf(points)], { fromZero: true, most: 6 });
  const tip = ({ track, x }: Placed, run: number): string =>
    `${sets[run]!.label}: ${formatPercent(track.runs[run]!.value!)} on ${plural(x, "device")}`;
  const ideal = {
    type: "line",
    symbol: "none",
    silent: true,
    data: [[across.min, 1], [across.max, 1]],
    lineStyle: { color: colour("ink"), width: 1, type: "dotted" },
  };
  return chartOf(TOP + FIRST_PANEL + BOTTOM, runLegend(sets), {
    grid: [{ ...SIDES, top: TOP, height: FIRST_PANEL }],
    xAxis: [axisOf(across, 0, countLabel, titleBelow("devices", across))],
    yAxis: [axisOf(shares, 0, (tick) => `${rounded(tick * 100)}%`, titleAbove("efficiency", shares))],
    series: [...runSeries(points, sets, tip), ideal],
  });
}
