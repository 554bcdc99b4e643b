// How a total's change builds up, step by step.
import { sum } from "../../core/numbers.ts";
import { shortNames } from "../../core/short_names.ts";
import type { Step } from "../parts/steps.ts";
import { axisOf, linearTicks, rounded, type Scale, titleBelow, valueLabel } from "./axes.ts";
import { type Chart, chartOf, labelsWithin } from "./chart.ts";
import { colour, FONT, type Option, TONES } from "./style.ts";

const TOP = 4;
const BOTTOM = 44;
/** A name stands above its bar, which suits a phone too. The places are shares of a row's height. */
const ROW = { height: 32, nameAt: 0.25, barAt: 0.7, barWidth: 11 } as const;

function line(data: readonly (readonly number[] | null)[], color: string, width: number): Option {
  return { type: "line", symbol: "none", silent: true, lineStyle: { color, width }, data };
}

/** Each bar starts where the one above it ends. The last runs from zero, and is the whole change. */
export function waterfallChart(steps: readonly Step[], formatAdded: (ms: number) => string): Chart {
  let reached = 0;
  const bars = steps.map(({ label, addedMs, tone = "same" }) => {
    return { label, from: reached, to: reached += addedMs, color: colour(TONES[tone]) };
  });
  bars.push({ label: "in all", from: 0, to: sum(steps.map(({ addedMs }) => addedMs)), color: colour("blue") });

  const ends = [0, ...bars.map(({ to }) => to)];
  const room = 0.04 * (Math.max(...ends) - Math.min(...ends)) || 1e-3;
  const min = Math.min(...ends) - room;
  const max = Math.max(...ends) + room;
  const times: Scale = { isLog: false, min, max, ticks: linearTicks(min, max, 5) };
  const down: Scale = { isLog: false, min: 0, max: bars.length, ticks: bars.map((_, row) => row + ROW.nameAt) };
  const labels = shortNames(bars.map(({ label }) => label), 60);
  const names = {
    ...FONT,
    ...labelsWithin(0.93),
    color: colour("ink"),
    backgroundColor: colour("paper"),
    inside: true,
    margin: 0,
    customValues: down.ticks,
    formatter: bars.map(({ from, to }, row) => `${formatAdded(to - from)}  ${labels[row]}`),
  };
  const point = (time: number, row: number): number[] => [rounded(time), row + ROW.barAt];
  const links = bars.slice(0, -1).flatMap(({ to }, row) => [point(to, row), point(to, row + 1), null]);
  const signed = (tick: number): string => (tick < 0 ? "-" : tick > 0 ? "+" : "") + valueLabel(Math.abs(tick), "ms");
  return chartOf(TOP + ROW.height * bars.length + BOTTOM, [], {
    grid: [{ top: TOP, height: ROW.height * bars.length, left: 6, right: 20 }],
    xAxis: [axisOf(times, 0, signed, titleBelow("added time", times))],
    yAxis: [axisOf(down, 0, undefined, { inverse: true, z: 5, axisLabel: names, splitLine: { show: false } })],
    series: [
      line(links, colour("grey"), 1),
      ...bars.map(({ from, to, color }, row) => line([point(from, row), point(to, row)], color, ROW.barWidth)),
    ],
  });
}
