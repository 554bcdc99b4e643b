import type { Entry } from "../pairs/types.ts";
import { axisOf, type Scale, titleBelow } from "./axes.ts";
import { type Chart, chartOf, labelsWithin } from "./chart.ts";
import { markOf, speedupScale, speedupSeries, verdictLegend } from "./speedups.ts";
import { colour, FONT, type Option } from "./style.ts";

const TOP = 8;
const BOTTOM = 44;
/** The height of the horizontal axis's labels, which the panel makes room for itself. */
const TICKS_HEIGHT = 18;

/** Where a name stands. `nameAt` and `markAt` are shares of a row's height, from its top. */
interface Layout {
  rowHeight: number;
  nameAt: number;
  markAt: number;
  names: Option;
  axis: Option;
}

const NAMES_BESIDE: Layout = {
  rowHeight: 19,
  nameAt: 0.5,
  markAt: 0.5,
  names: labelsWithin(0.45),
  axis: { splitLine: { lineStyle: { color: colour("panel") } } },
};
const NAMES_ABOVE: Layout = {
  rowHeight: 30,
  nameAt: 0.3,
  markAt: 0.72,
  names: { ...labelsWithin(0.93), inside: true, margin: 0, backgroundColor: colour("paper") },
  // The names hide the line at 1, which could strike out the very digit that differs.
  axis: { z: 5, splitLine: { show: false } },
};

function layOut(entries: readonly Entry[], labels: readonly string[], layout: Layout): Chart {
  const marks = entries.flatMap((entry, row) => markOf(entry, row + layout.markAt));
  const ratios = speedupScale(marks);
  const rowsAt = (share: number): number[] => entries.map((_, row) => row + share);
  const down: Scale = { isLog: false, min: 0, max: entries.length, ticks: rowsAt(layout.markAt) };
  const names = {
    ...FONT,
    ...layout.names,
    color: colour("ink"),
    customValues: rowsAt(layout.nameAt),
    formatter: labels,
  };
  // The panel takes the width that the names leave.
  const besideNames = { outerBoundsMode: "same", outerBoundsContain: "axisLabel" };
  return chartOf(TOP + layout.rowHeight * entries.length + BOTTOM, verdictLegend(marks), {
    grid: [{ top: TOP, bottom: BOTTOM - TICKS_HEIGHT, left: 2, right: 14, ...besideNames }],
    xAxis: [axisOf(ratios, 0, String, titleBelow("speedup", ratios))],
    yAxis: [axisOf(down, 0, undefined, {
      inverse: true,
      axisLabel: names,
      triggerEvent: true,
      entryIds: entries.map(({ id }) => id),
      ...layout.axis,
    })],
    series: speedupSeries(marks, 0, down, "down"),
  });
}

/** A line for each judged entry, slowest first: its name, then its speedup and interval on the axis that all share. */
export function intervalsChart(judged: readonly Entry[], namesOf: (entries: readonly Entry[]) => string[]): Chart {
  const entries = judged.toSorted((a, b) => (a.judged?.speedup ?? 1) - (b.judged?.speedup ?? 1));
  const labels = namesOf(entries);
  return { ...layOut(entries, labels, NAMES_BESIDE), narrow: layOut(entries, labels, NAMES_ABOVE) };
}
