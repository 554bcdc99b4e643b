import { isJudged } from "../../compare/compare.ts";
import type { Json } from "../../core/json.ts";
import type { Entry } from "../document/types.ts";
import { rounded, type Scale, scaleOf } from "./axes.ts";
import { colour, hollow, type Option, TONES } from "./style.ts";

/** A compared case, at its place along the other axis. */
export interface Mark {
  entry: Entry;
  at: number;
}

const MARKERS = {
  slower: { symbol: "path://M0 0H10L5 9Z", symbolSize: 10 },
  faster: { symbol: "triangle", symbolSize: 10 },
  same: { symbol: "circle", symbolSize: 6 },
  inconclusive: { symbol: "circle", symbolSize: 6, itemStyle: hollow("amber") },
} as const;

export function markOf(entry: Entry | undefined, at: number): Mark[] {
  return entry?.judged && isJudged(entry.judged) ? [{ entry, at }] : [];
}

/** Always shows 5% to either side, so that noise does not fill the panel and pass for a change. */
export function speedupScale(marks: readonly Mark[]): Scale {
  const ends = marks.flatMap(({ entry: { judged } }) => [judged!.low!, judged!.speedup!, judged!.high!]);
  return scaleOf([0.95, 1.05, ...ends.filter((end) => end > 0 && end < Infinity)], { most: 6 });
}

/** The speedups with their error bars, and a dashed line at 1 that runs the length of `along`. */
export function speedupSeries(marks: readonly Mark[], panel: number, along: Scale, runs: "across" | "down"): Option[] {
  const point = (at: number, speedup: number): number[] =>
    runs === "across" ? [at, rounded(speedup)] : [rounded(speedup), at];
  const axes = { xAxisIndex: panel, yAxisIndex: panel };
  const line = (data: Json[], lineStyle: Option): Option => ({
    ...axes,
    type: "line",
    symbol: "none",
    silent: true,
    data,
    lineStyle,
  });
  const verdicts = Object.entries(MARKERS).flatMap(([verdict, marker]): Option[] => {
    const own = marks.filter(({ entry }) => entry.judged!.verdict === verdict);
    if (own.length === 0) return [];
    const color = colour(TONES[verdict as keyof typeof MARKERS]);
    const bars = own.flatMap(({ entry: { judged }, at }) => [point(at, judged!.low!), point(at, judged!.high!), null]);
    const data = own.map(({ entry, at }) => [...point(at, entry.judged!.speedup!), entry.id]);
    return [
      line(bars, { color, width: 1.2, opacity: 0.7 }),
      { ...axes, type: "scatter", name: verdict, z: 4, itemStyle: { color, opacity: 1 }, ...marker, data },
    ];
  });
  return [
    line([point(along.min, 1), point(along.max, 1)], { color: colour("ink"), width: 1, type: "dashed" }),
    ...verdicts,
  ];
}
