import type { Verdict } from "../../compare/types.ts";
import type { Json } from "../../core/json.ts";

/** A part of an ECharts option. It is plain JSON, so that a page can carry it. */
export type Option = { readonly [key: string]: Json | undefined };

/**
 * A chart of any width. Two things in its option are ours: a `formatter` may be the list of an axis's labels, and a
 * point's third value is its tooltip, as text or as the id of an entry.
 */
export interface Chart {
  option: Option;
  height: number;
}

/** Each colour on a light and on a dark ground. Charts are made in the first, and the page swaps them. */
export const PALETTE = {
  paper: ["#ffffff", "#14181f"],
  panel: ["#f4f6f9", "#1d232c"],
  rule: ["#dfe3e9", "#303845"],
  ink: ["#1c2430", "#e6eaf0"],
  muted: ["#5b6675", "#9ba6b5"],
  grey: ["#8a94a3", "#7d8898"],
  red: ["#c0263a", "#ff7b86"],
  green: ["#12753f", "#56cf8a"],
  amber: ["#946000", "#e8b44c"],
  blue: ["#2160d4", "#6ea8ff"],
  purple: ["#8a3fc7", "#c79bf5"],
  teal: ["#0a8494", "#4fd0df"],
  pink: ["#c2408f", "#f58fcb"],
} as const;

export type Colour = keyof typeof PALETTE;

export function colour(name: Colour): string {
  return PALETTE[name][0];
}

export const TONES: Readonly<Record<Verdict, Colour>> = {
  slower: "red",
  failed: "red",
  faster: "green",
  inconclusive: "amber",
  same: "muted",
  skipped: "muted",
  unmatched: "muted",
};

/** A colour thinned with white, as a ground for text in that colour. */
export function tint(name: Colour): string {
  return colour(name).replace(/[0-9a-f]{2}/g, (hex) => Math.round(255 - (255 - parseInt(hex, 16)) * 0.09).toString(16));
}

const RUN_COLOURS = ["blue", "purple", "teal", "pink"] as const;
const RUN_SYMBOLS = ["diamond", "rect", "roundRect", "pin"];

/** The look of a run. The reference, at index 0, is grey, hollow and dashed, unless it is alone. */
export function runStyle(
  run: number,
  runs: number,
): { color: string; symbol: string; itemStyle: Option; dash: string } {
  const index = runs === 1 ? 1 : run;
  if (index === 0) return { color: colour("grey"), symbol: "circle", itemStyle: hollow("grey"), dash: "dashed" };
  const color = colour(RUN_COLOURS[(index - 1) % RUN_COLOURS.length]!);
  const symbol = RUN_SYMBOLS[(index - 1) % RUN_SYMBOLS.length]!;
  return { color, symbol, itemStyle: { color, opacity: 1 }, dash: index > RUN_COLOURS.length ? "dotted" : "solid" };
}

export function hollow(name: Colour): Option {
  return { color: colour("paper"), borderColor: colour(name), borderWidth: 1.4, opacity: 1 };
}

export const FONT = { fontFamily: "sans-serif", fontSize: 11, color: colour("muted") } as const;

/** Completes an option. The legend lists the series that have a name. */
export function chartOf(
  height: number,
  parts: { grid: Option[]; xAxis: Option[]; yAxis: Option[]; series: Option[] },
): Chart {
  const legend = {
    top: 0,
    left: 0,
    itemGap: 10,
    padding: 2,
    itemWidth: 12,
    itemHeight: 10,
    selectedMode: false,
    textStyle: FONT,
  };
  const grid = parts.grid.map((panel) => ({ ...panel, outerBoundsMode: "none" }));
  return { height, option: { animation: false, legend, ...parts, grid } };
}

/** Room for a legend, which takes two lines on a narrow screen. */
export const LEGEND_HEIGHT = 30;
