import type { ResultSet } from "../../core/result_set.ts";
import { namesOfSets } from "../set_names.ts";
import { FONT, type Marker, type Option, styleOfSet } from "./style.ts";

/** The width at which charts are drawn for paper, in pixels. */
export const CHART_WIDTH = 720;

// The chart library cannot say beforehand how tall a legend is, so these sizes are generous.
const LEGEND = { marker: 12, gap: 15, letter: 7, wideLetter: 12, row: 22 } as const;

export interface LegendItem extends Marker {
  name: string;
}

/** A panel of a chart. */
export interface Grid extends Option {
  top: number;
}

/**
 * A chart of any width, without its legend: a page sets that as text, which wraps, and paper adds it with `forPaper`.
 * These things in its option are ours. A `formatter` may be the list of an axis's labels, and `entryIds` are the entries
 * that those name. `widthShare` is the share of the chart's width that a label may take. A point's third value is its
 * tooltip, as text or as the id of an entry.
 */
export interface Chart {
  option: Option & { grid: Grid[] };
  height: number;
  legend: readonly LegendItem[];
  /** The same data, laid out for a narrow screen. */
  narrow?: Chart;
}

export function chartOf(
  height: number,
  legend: readonly LegendItem[],
  parts: { grid: Grid[]; xAxis: Option[]; yAxis: Option[]; series: Option[] },
): Chart {
  const grid = parts.grid.map((panel) => ({ outerBoundsMode: "none", ...panel }));
  return { height, legend, option: { animation: false, ...parts, grid } };
}

export function legendOfSets(sets: readonly ResultSet[]): LegendItem[] {
  return namesOfSets(sets).map((name, index) => ({ name, ...styleOfSet(index, sets.length) }));
}

/** Cuts an axis's labels where they would take more than `share` of the chart's width. */
export function labelsWithin(share: number): Option {
  return { overflow: "truncate", width: share * CHART_WIDTH, widthShare: share };
}

function legendHeightOf(legend: readonly LegendItem[]): number {
  let rows = 0;
  let room = 0;
  for (const { name } of legend) {
    const wideLetters = name.replace(/[^MWmw\u2e80-\uffff]/g, "").length;
    const textWidth = wideLetters * LEGEND.wideLetter + (name.length - wideLetters) * LEGEND.letter;
    const width = LEGEND.marker + LEGEND.gap + textWidth;
    if (width > room) {
      rows++;
      room = CHART_WIDTH;
    }
    room -= width;
  }
  return rows * LEGEND.row;
}

/** The chart's height with its legend. */
export function heightOnPaper({ height, legend }: Chart): number {
  return height + legendHeightOf(legend);
}

/** The chart's option with its legend above it. */
export function forPaper({ option, legend }: Chart): Option {
  const shift = legendHeightOf(legend);
  return {
    ...option,
    grid: option.grid.map((panel) => ({ ...panel, top: panel.top + shift })),
    legend: {
      top: 0,
      left: 0,
      itemGap: 10,
      padding: 2,
      itemWidth: LEGEND.marker,
      itemHeight: 10,
      textStyle: FONT,
    },
  };
}
