// The time chart of one case, as plain SVG. A page holds a thousand of them, which a chart library would be slow to draw.
import type { Figure } from "../../compare/trend/history.ts";
import type { CaseTrend, Trend } from "../../compare/trend/types.ts";
import { distinct } from "../../core/collections.ts";
import { shortNames } from "../../core/short_names.ts";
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
const LABEL_LENGTH = 18;
/** The width of an outlier's figure. */
const FIGURE_WIDTH = 80;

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

function text(x: number, y: number, anchor: string, content: string, className?: string): string {
  return element("text", { class: className, x, y, "text-anchor": anchor }, escapeMarkup(content));
}

function axisLabel(trend: Trend, set: number): string {
  const isOneDay = dayOfSet(trend, 0) === dayOfSet(trend, trend.sets.length - 1);
  return isOneDay ? labelOfSet(trend, set) : dayOfSet(trend, set) ?? labelOfSet(trend, set);
}

/** Other units than times can be long, so the caption names them. */
function formatFigure(value: number, unit: string): string {
  return formatValue(value, unit === "ms" ? unit : "");
}

function axes({ scale, x, y }: Frame, unit: string, trend: Trend): string[] {
  const last = trend.sets.length - 1;
  const middle = last >> 1;
  const labelled: [set: number, anchor: string][] = [[0, "start"], [last, "end"]];
  if (last >= 6) labelled.push([middle, "middle"]);
  const labels = labelled.map(([set]) => axisLabel(trend, set));
  const different = distinct(labels);
  const names = shortNames(different, LABEL_LENGTH);
  const nameAt = (i: number): string => names[different.indexOf(labels[i] ?? "")] ?? "";
  return [
    path("grid", scale.ticks.map((tick) => `M${LEFT} ${y(tick)}H${RIGHT}`)),
    ...scale.ticks.map((tick) => text(LEFT - 6, y(tick) + 4, "end", shorten(formatFigure(tick, unit), 10))),
    ...labelled.map(([set, anchor], i) => text(x(set), HEIGHT - 5, anchor, nameAt(i))),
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

/** The true figure of each outlier that stands at an edge. Where two would overlap, the farther one has the place. */
function pinnedFigures({ series: { figures, unit } }: CaseTrend, { scale, x }: Frame): string[] {
  const edges = [
    { arrow: "↑", y: TOP + 4, beyond: (value: number): number => value - scale.max },
    { arrow: "↓", y: BOTTOM + 2, beyond: (value: number): number => scale.min - value },
  ];
  return edges.flatMap(({ arrow, y, beyond }) => {
    const pinned = figures.filter(({ value }) => beyond(value) > 0).sort((a, b) => beyond(b.value) - beyond(a.value));
    const taken: number[] = [];
    return pinned.flatMap(({ set, value }) => {
      const side = x(set) + FIGURE_WIDTH < WIDTH ? 1 : -1;
      const middle = x(set) + side * FIGURE_WIDTH / 2;
      if (taken.some((other) => Math.abs(other - middle) < FIGURE_WIDTH)) return [];
      taken.push(middle);
      const figure = `${arrow} ${formatFigure(value, unit)}`;
      return text(toTenths(x(set) + 7 * side), y, side > 0 ? "start" : "end", figure, "beyond");
    });
  });
}

/** The page's script reads the `data-` attributes to name the figure under the pointer. */
export function chartSvg(caseTrend: CaseTrend, trend: Trend): string {
  const { series } = caseTrend;
  const frame = frameOf(caseTrend, trend);
  const shown = new Array<string>(trend.sets.length).fill("");
  for (const { set } of series.failures) shown[set] = "failed";
  for (const { set, value } of series.figures) shown[set] = formatFigure(value, series.unit);
  const content = [
    ...axes(frame, series.unit, trend),
    path("setup", trend.setupChanges.map(({ at }) => `M${frame.x(at - 0.5)} ${TOP}V${BOTTOM}`)),
    ...levels(caseTrend, frame),
    figureLine(series.figures, frame),
    ...marks(caseTrend, frame, trend),
    ...pinnedFigures(caseTrend, frame),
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
