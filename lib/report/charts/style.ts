import type { Verdict } from "../../compare/types.ts";
import type { Json } from "../../core/json.ts";

/** A part of an ECharts option. It is plain JSON, so that a page can carry it. */
export type Option = { readonly [key: string]: Json | undefined };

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

/** The outlines of the markers, in a square of 10. */
export const SHAPES = {
  circle: "M0 5a5 5 0 1 0 10 0a5 5 0 1 0-10 0Z",
  diamond: "M5 0L10 5L5 10L0 5Z",
  rect: "M1 1H9V9H1Z",
  plus: "M3 0H7V3H10V7H7V10H3V7H0V3H3Z",
  up: "M0 9H10L5 0Z",
  down: "M0 0H10L5 9Z",
} as const;

/** The shapes that the chart library has under the same name, and draws faster. */
const BUILT_IN_SHAPES: readonly string[] = ["circle", "diamond", "rect"];

/** What the points of a series look like. */
export interface Marker {
  shape: keyof typeof SHAPES;
  colour: Colour;
  isHollow?: boolean;
}

export function markerOption({ shape, colour: name, isHollow }: Marker): { symbol: string; itemStyle: Option } {
  const symbol = BUILT_IN_SHAPES.includes(shape) ? shape : `path://${SHAPES[shape]}`;
  const hollow = { color: colour("paper"), borderColor: colour(name), borderWidth: 1.4, opacity: 1 };
  return { symbol, itemStyle: isHollow ? hollow : { color: colour(name), opacity: 1 } };
}

const SET_COLOURS = ["blue", "purple", "teal", "pink"] as const;
const SET_SHAPES = ["diamond", "rect", "plus", "circle"] as const;

/** The look of a set. The reference, at index 0, is grey, hollow and dashed, unless it is alone. 16 others differ. */
export function styleOfSet(index: number, setCount: number): Marker & { dash: string } {
  if (index === 0 && setCount > 1) return { shape: "circle", colour: "grey", isHollow: true, dash: "dashed" };
  const candidate = Math.max(0, index - 1);
  const lap = Math.floor(candidate / SET_COLOURS.length);
  return {
    shape: SET_SHAPES[(candidate + lap) % SET_SHAPES.length] ?? "diamond",
    colour: SET_COLOURS[candidate % SET_COLOURS.length] ?? "blue",
    dash: lap > 0 ? "dotted" : "solid",
  };
}

export const FONT = { fontFamily: "sans-serif", fontSize: 11, color: colour("muted") } as const;
