import type { Json } from "../../core/json.ts";
import type { Entry } from "../pairs/types.ts";
import { intervalOf } from "../wording.ts";
import { rounded, type Scale, scaleOf } from "./axes.ts";
import type { LegendItem } from "./chart.ts";
import { colour, type Marker, markerOption, type Option } from "./style.ts";

const MARKERS = {
  slower: { shape: "down", colour: "red" },
  faster: { shape: "up", colour: "green" },
  same: { shape: "circle", colour: "muted" },
  inconclusive: { shape: "circle", colour: "amber", isHollow: true },
} as const satisfies Record<string, Marker>;

type Judged = keyof typeof MARKERS;

/** A compared case, at its place along the other axis. */
export interface Mark {
  id: number;
  at: number;
  verdict: Judged;
  speedup: number;
  /** The two ends of its interval, or none where it has none to show. */
  ends: number[];
}

function isMarked(verdict: string): verdict is Judged {
  return verdict in MARKERS;
}

export function markOf(entry: Entry | undefined, at: number): Mark[] {
  if (!entry?.judged) return [];
  const { verdict, speedup } = entry.judged;
  if (!isMarked(verdict) || speedup === undefined) return [];
  const interval = intervalOf(entry.judged);
  return [{ id: entry.id, at, verdict, speedup, ends: interval ? [interval.low, interval.high] : [] }];
}

function verdictsOf(marks: readonly Mark[]): Judged[] {
  return Object.keys(MARKERS).filter(isMarked).filter((verdict) => marks.some((mark) => mark.verdict === verdict));
}

export function verdictLegend(marks: readonly Mark[]): LegendItem[] {
  return verdictsOf(marks).map((name) => ({ name, ...MARKERS[name] }));
}

/** Always shows 5% to either side, so that noise does not fill the panel and pass for a change. */
export function speedupScale(marks: readonly Mark[]): Scale {
  const ends = marks.flatMap(({ speedup, ends }) => [speedup, ...ends]);
  return scaleOf([0.95, 1.05, ...ends.filter((end) => end > 0 && end < Infinity)], { most: 6 });
}

/** The speedups with their error bars, and a dashed line at 1 that runs the length of `along`. */
export function speedupSeries(
  marks: readonly Mark[],
  panel: number,
  along: Scale,
  direction: "across" | "down",
): Option[] {
  const point = (at: number, speedup: number): number[] =>
    direction === "across" ? [at, rounded(speedup)] : [rounded(speedup), at];
  const axes = { xAxisIndex: panel, yAxisIndex: panel };
  const line = (data: Json[], lineStyle: Option): Option => ({
    ...axes,
    type: "line",
    symbol: "none",
    silent: true,
    data,
    lineStyle,
  });
  const verdicts = verdictsOf(marks).flatMap((verdict): Option[] => {
    const own = marks.filter((mark) => mark.verdict === verdict);
    const marker = MARKERS[verdict];
    const bars = own.flatMap(({ at, ends }) => ends.length === 0 ? [] : [...ends.map((end) => point(at, end)), null]);
    const data = own.map(({ id, at, speedup }) => [...point(at, speedup), id]);
    const symbolSize = marker.shape === "circle" ? 7 : 10;
    return [
      line(bars, { color: colour(marker.colour), width: 1.2, opacity: 0.7 }),
      { ...axes, type: "scatter", name: verdict, z: 4, ...markerOption(marker), symbolSize, data },
    ];
  });
  return [
    line([point(along.min, 1), point(along.max, 1)], { color: colour("ink"), width: 1, type: "dashed" }),
    ...verdicts,
  ];
}
