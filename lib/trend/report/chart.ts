// The time chart of one case, as plain SVG. A page holds a thousand of them, which a chart library would be slow to draw.
import type { Figure } from "../../compare/trend/history.ts";
import type { CaseTrend, Trend } from "../../compare/trend/types.ts";
import { shorten } from "../../core/text.ts";
import { formatValue } from "../../core/units.ts";
import { type Scale, scaleOf } from "../../report/charts/axes.ts";
import { TONES } from "../../report/charts/style.ts";
import { element, escapeMarkup } from "../../report/markup.ts";
import { toneOf } from "./blocks.ts";
import { dayOfSet, labelOfSet } from "./wording.ts";

const WIDTH = 500;
const HEIGHT = 150;
const LEFT = 66;
const RIGHT = WIDTH - 8;
const TOP = 8;
const BOTTOM = HEIGHT - 22;
// With more sets than this, a dot for each figure would hide the line.
const MOST_DOTS = 70;
const LABEL_LENGTH = 22;

/** Where a set and a value are drawn. */
interface Frame {
  scale: Scale;
  x(set: number): number;
  y(value: number): number;
}

function toTenths(value: number): number {
  return Math.round(value * 10) / 10;
}

/** Outliers are drawn at the edge, since one of them could flatten all the rest. */
function frameOf({ series, outliers, changes }: CaseTrend, { sets, settings }: Trend): Frame {
  const odd = new Set(outliers);
  const ordinary = series.figures.filter(({ set }) => !odd.has(set)).map(({ value }) => value);
  // Without room for a step of the threshold, slight noise would fill the chart and look alarming.
  const room = ordinary.slice(0, 1).flatMap((
    value,
  ) => [value * (1 + settings.threshold), value / (1 + settings.threshold)]);
  const scale = scaleOf([...ordinary, ...room, ...changes.map(({ after }) => after)], { most: 4 });
  const position = scale.isLog ? Math.log : (value: number): number => value;
  const span = position(scale.max) - position(scale.min);
  return {
    scale,
    x: (set) => toTenths(LEFT + (RIGHT - LEFT) * set / (sets.length - 1)),
    y: (value) => {
      const height = Math.min(1, Math.max(0, (position(value) - position(scale.min)) / span));
      return toTenths(BOTTOM - (BOTTOM - TOP) * height);
    },
  };
}

function path(className: string, moves: readonly string[]): string {
  return moves.length === 0 ? "" : element("path", { class: className, d: moves.join("") });
}

function text(x: number, y: number, anchor: string, content: string): string {
  return element("text", { x, y, "text-anchor": anchor }, escapeMarkup(content));
}

/** The end of a long label, which is where paths differ. */
function axisLabel(trend: Trend, set: number): string {
  const isOneDay = dayOfSet(trend, 0) === dayOfSet(trend, trend.sets.length - 1);
  const label = isOneDay ? labelOfSet(trend, set) : dayOfSet(trend, set) ?? labelOfSet(trend, set);
  return label.length <= LABEL_LENGTH ? label : `…${label.slice(1 - LABEL_LENGTH)}`;
}

function axes({ scale, x, y }: Frame, unit: string, trend: Trend): string[] {
  const last = trend.sets.length - 1;
  const middle = last >> 1;
  const labelled: [set: number, anchor: string][] = [[0, "start"], [last, "end"]];
  if (last >= 6) labelled.push([middle, "middle"]);
  // Other units than times can be long, so the caption names them.
  const tickUnit = unit === "ms" ? unit : "";
  return [
    path("grid", scale.ticks.map((tick) => `M${LEFT} ${y(tick)}H${RIGHT}`)),
    ...scale.ticks.map((tick) => text(LEFT - 6, y(tick) + 4, "end", shorten(formatValue(tick, tickUnit), 10))),
    ...labelled.map(([set, anchor]) => text(x(set), HEIGHT - 5, anchor, axisLabel(trend, set))),
  ];
}

/** Each level as a line, in the colour of the change that led to it. */
function levels({ series: { figures }, changes }: CaseTrend, { x, y }: Frame): string[] {
  const confirmed = changes.filter((change) => change.confirmed);
  const [first] = confirmed;
  if (!first) return [];
  const start = x(figures[0]?.set ?? 0);
  const end = x(figures.at(-1)?.set ?? 0);
  const steps = confirmed.map((change, index) => {
    const next = confirmed[index + 1];
    const move = `M${x(change.at - 0.5)} ${y(change.before)}V${y(change.after)}H${next ? x(next.at - 0.5) : end}`;
    return path(`level ${TONES[toneOf(change)]}`, [move]);
  });
  return [path("level", [`M${start} ${y(first.before)}H${x(first.at - 0.5)}`]), ...steps];
}

/** The line through the figures, which breaks where sets lack the case. */
function figureLine(figures: readonly Figure[], { x, y }: Frame): string {
  const moves = figures.map(({ set, value }, index) => {
    const place = `${x(set)} ${y(value)}`;
    return figures[index - 1]?.set === set - 1 ? ` ${place}` : `M${place}L${place}`;
  });
  return path("figures", moves);
}

function marks({ series, outliers, changes }: CaseTrend, { x, y }: Frame, { sets }: Trend): string[] {
  const odd = new Set(outliers);
  const unconfirmedAt = changes.find(({ confirmed }) => !confirmed)?.at;
  const dotted = sets.length > MOST_DOTS ? [] : series.figures.filter(({ set }) => !odd.has(set));
  const rings = series.figures.filter(({ set }) => odd.has(set)).map(({ set, value }) =>
    element("circle", { class: set === unconfirmedAt ? "amber" : undefined, cx: x(set), cy: y(value), r: 3.5 })
  );
  const crosses = series.failures.map(({ set }) => `M${toTenths(x(set) - 3)} ${BOTTOM - 6}l6 6m0 -6l-6 6`);
  return [
    path("dots", dotted.map(({ set, value }) => `M${x(set)} ${y(value)}h0`)),
    ...rings,
    path("failures", crosses),
  ];
}

/** The page's script reads the `data-` attributes to name the figure under the pointer. */
export function chartSvg(caseTrend: CaseTrend, trend: Trend): string {
  const { series } = caseTrend;
  const frame = frameOf(caseTrend, trend);
  const shown = new Array<string>(trend.sets.length).fill("");
  for (const { set } of series.failures) shown[set] = "failed";
  for (const { set, value } of series.figures) shown[set] = formatValue(value, series.unit === "ms" ? "ms" : "");
  const content = [
    ...axes(frame, series.unit, trend),
    path("setup", trend.setupChanges.map(({ at }) => `M${frame.x(at - 0.5)} ${TOP}V${BOTTOM}`)),
    ...levels(caseTrend, frame),
    figureLine(series.figures, frame),
    ...marks(caseTrend, frame, trend),
  ];
  const attributes = {
    viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
    role: "img",
    "aria-label": `Chart: ${series.label}`,
    "data-left": LEFT / WIDTH,
    "data-right": RIGHT / WIDTH,
    "data-figures": shown.join(","),
  };
  return element("svg", attributes, content.join(""));
}
