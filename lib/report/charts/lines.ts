import { groupBy } from "../../core/collections.ts";
import type { Json } from "../../core/json.ts";
import type { ResultSet } from "../../core/result_set.ts";
import { plural } from "../../core/text.ts";
import { formatPercent } from "../../core/units.ts";
import { figureAt } from "../pairs/entries.ts";
import type { Figure, Track } from "../pairs/types.ts";
import { namesOfSets } from "../set_names.ts";
import { axisOf, countLabel, countScale, rounded, scaleOf, titleAbove, titleBelow, valueLabel } from "./axes.ts";
import { type Chart, chartOf, legendOfSets } from "./chart.ts";
import { markOf, speedupScale, speedupSeries, verdictLegend } from "./speedups.ts";
import { colour, markerOption, type Option, styleOfSet } from "./style.ts";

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
  return points.flatMap(({ track }) => track.bySet.flatMap(({ value }) => value ?? []));
}

function seriesOfSets(
  points: readonly Placed[],
  sets: readonly ResultSet[],
  tip: (figure: Figure, point: Placed, index: number) => Json,
): Option[] {
  const families = [...groupBy(points, ({ family }) => family).values()];
  return namesOfSets(sets).map((name, index) => {
    const data = families.flatMap((family) => {
      // A line through several cases of one size would only zigzag.
      const isJoined = new Set(family.map(({ x }) => x)).size === family.length;
      return [
        ...family.flatMap((point) => {
          const figure = figureAt(point.track, index);
          const item = figure ? [point.x, rounded(figure.value), tip(figure, point, index)] : null;
          return isJoined ? [item] : [item, null];
        }),
        null,
      ];
    });
    const style = styleOfSet(index, sets.length);
    const symbolSize = points.length > 60 ? 4 : index === 0 ? 8 : 7;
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

/** A line of times for each set, over a panel of speedups for each comparison. `points` are in the order of x. */
export function linesChart(points: readonly Placed[], sets: readonly ResultSet[], title: string): Chart {
  const across = countScale(points.map(({ x }) => x));
  const times = scaleOf(valuesOf(points), { most: 7 });
  const marks = sets.slice(1).map((_, i) => points.flatMap(({ track, x }) => markOf(track.bySet[i + 1]?.entry, x)));
  const ratios = speedupScale(marks.flat());
  const last = marks.length;
  const bottomOf = (panel: number): number => TOP + FIRST_PANEL + panel * (GAP + SPEEDUP_PANEL);
  const speedupTitle = (i: number): string => last > 1 ? `speedup of ${namesOfSets(sets)[i + 1]}` : "speedup";
  return chartOf(bottomOf(last) + BOTTOM, [...legendOfSets(sets), ...verdictLegend(marks.flat())], {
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
      ...seriesOfSets(points, sets, ({ entry }) => entry.id),
      ...marks.flatMap((own, i) => speedupSeries(own, i + 1, across, "across")),
    ],
  });
}

/** Efficiency against the number of devices. The tracks hold efficiencies for figures. */
export function efficiencyChart(points: readonly Placed[], sets: readonly ResultSet[]): Chart {
  const across = countScale(points.map(({ x }) => x));
  const shares = scaleOf([1, ...valuesOf(points)], { fromZero: true, most: 6 });
  const tip = ({ value }: Figure, { x }: Placed, index: number): string =>
    `${sets[index]?.label}: ${formatPercent(value)} on ${plural(x, "device")}`;
  const ideal = {
    type: "line",
    symbol: "none",
    silent: true,
    data: [[across.min, 1], [across.max, 1]],
    lineStyle: { color: colour("ink"), width: 1, type: "dotted" },
  };
  return chartOf(TOP + FIRST_PANEL + BOTTOM, legendOfSets(sets), {
    grid: [{ ...SIDES, top: TOP, height: FIRST_PANEL }],
    xAxis: [axisOf(across, 0, countLabel, titleBelow("devices", across))],
    yAxis: [axisOf(shares, 0, (tick) => `${rounded(tick * 100)}%`, titleAbove("efficiency", shares))],
    series: [...seriesOfSets(points, sets, tip), ideal],
  });
}
