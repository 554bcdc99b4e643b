import type { CaseComparison } from "../../compare/types.ts";
import { groupBy } from "../../core/collections.ts";
import { plural } from "../../core/text.ts";
import { axisOf, type Scale, titleBelow } from "./axes.ts";
import { type Chart, chartOf, type LegendItem } from "./chart.ts";
import { colour, FONT, markerOption, type Option } from "./style.ts";

// Percent. Fixed edges keep one wild case from squeezing the rest into a single bin.
const EDGES = [-100, -50, -20, -10, -5, -2, 0, 2, 5, 10, 20, 50, 100];
const TOP = 8;
const HEIGHT = 130;

const LEGEND: readonly LegendItem[] = [
  { name: "slower", shape: "rect", colour: "red" },
  { name: "faster", shape: "rect", colour: "green" },
  { name: "same", shape: "rect", colour: "grey" },
  { name: "inconclusive", shape: "rect", colour: "amber", isHollow: true },
];

function binOf({ speedup = 1, verdict }: CaseComparison): number {
  const percent = 100 * (speedup >= 1 ? speedup - 1 : 1 - 1 / speedup);
  return EDGES.filter((edge) => edge < percent || (edge === percent && verdict !== "slower")).length;
}

function describeBin(bin: number): string {
  const isFaster = bin > EDGES.length / 2;
  const near = Math.abs(EDGES[isFaster ? bin - 1 : bin] ?? 0);
  const far = EDGES[isFaster ? bin : bin - 1];
  const size = far === undefined ? `over ${near}%` : `${near} to ${Math.abs(far)}%`;
  return `measured ${size} ${isFaster ? "faster" : "slower"}`;
}

/** How many of the judged cases changed by how much, stacked by verdict. */
export function histogramChart(cases: readonly CaseComparison[]): Chart {
  const byBin = groupBy(cases, binOf);
  const bins = Array.from({ length: EDGES.length + 1 }, (_, bin): CaseComparison[] => byBin.get(bin) ?? []);
  const across: Scale = { isLog: false, min: 0, max: bins.length, ticks: EDGES.map((_, i) => i + 1) };
  const up: Scale = { isLog: false, min: 0, max: Math.max(...bins.map(({ length }) => length)) * 1.15, ticks: [0] };
  const edgeLabel = (tick: number): string => String(Math.abs(EDGES[tick - 1] ?? 0));

  // Stacked by hand, tallest first: ECharts stacks only along an axis of categories.
  const legend = LEGEND.filter(({ name }) => cases.some(({ verdict }) => verdict === name));
  const verdicts = legend.map(({ name }) => name);
  const stacks = legend.map(({ name: verdict, ...marker }, layer): Option => {
    const data = bins.map((bin, i) => {
      const own = bin.filter((item) => item.verdict === verdict).length;
      const top = bin.filter((item) => verdicts.indexOf(item.verdict) <= layer).length;
      return own === 0 ? [i + 0.5, null] : [i + 0.5, top, `${plural(own, `${verdict} case`)}, ${describeBin(i)}`];
    });
    return {
      type: "bar",
      name: verdict,
      z: 9 - layer,
      barGap: "-100%",
      barWidth: "86%",
      itemStyle: markerOption(marker).itemStyle,
      cursor: "default",
      data,
    };
  });
  const totals = {
    type: "scatter",
    silent: true,
    symbolSize: 1,
    itemStyle: { color: "transparent", opacity: 1 },
    label: { ...FONT, color: colour("ink"), show: true, position: "top", distance: 3, formatter: "{@[1]}" },
    data: bins.flatMap(({ length }, i) => length > 0 ? [[i + 0.5, length]] : []),
  };
  const title = titleBelow("← slower        change in %        faster →", across);
  return chartOf(TOP + HEIGHT + 44, legend, {
    grid: [{ left: 4, right: 4, top: TOP, height: HEIGHT }],
    xAxis: [axisOf(across, 0, edgeLabel, { ...title, containShape: false })],
    yAxis: [axisOf(up, 0)],
    series: [...stacks, totals],
  });
}
