import { isJudged } from "../../compare/order.ts";
import type { Comparison } from "../../compare/types.ts";
import { distinct } from "../../core/collections.ts";
import type { Block } from "../blocks.ts";
import { NAME_ROOM, namesWithin } from "../charts/case_names.ts";
import { histogramChart } from "../charts/histogram.ts";
import { intervalsChart } from "../charts/intervals.ts";
import { namerOf } from "../set_names.ts";
import { intervalOf } from "../wording.ts";
import type { Entry } from "./types.ts";

/** More lines than this no longer fit a screen or a page, and a histogram stands for them. */
const MOST_INTERVALS = 50;

/** Leaves room for the case's name after it. */
const SET_LETTERS = 20;

/** Each line is named for its case, its candidate or both, whichever differ. */
function namesOfLines(entries: readonly Entry[]): string[] {
  const candidates = distinct(entries.map(({ sets }) => sets[1]));
  if (candidates.length === 1) return namesWithin(entries, NAME_ROOM.narrow);
  const isOneCase = distinct(entries.map(({ label }) => label)).length === 1;
  const nameOfSet = namerOf(candidates, isOneCase ? undefined : SET_LETTERS);
  const runs = entries.map(({ sets: [reference, candidate = reference] }) => nameOfSet(candidate));
  return isOneCase ? runs : namesWithin(entries, NAME_ROOM.narrow, runs.map((run) => `${run}: `));
}

/** Each case's speedup and interval on one axis. Nothing where the cases are too many. */
export function intervalBlocks(entries: readonly Entry[]): Block[] {
  const judged = entries.filter((entry) => entry.judged && isJudged(entry.judged));
  if (judged.length === 0 || judged.length > MOST_INTERVALS) return [];
  const hasIntervals = judged.some((entry) => entry.judged && intervalOf(entry.judged));
  const caption = hasIntervals ? "Each speedup with its 95% interval." : "Each speedup as it was measured.";
  return [{ kind: "chart", name: "speedups", caption, chart: intervalsChart(judged, namesOfLines) }];
}

export function histogramBlocks(comparison: Comparison): Block[] {
  const judged = comparison.cases.filter(isJudged);
  if (judged.length < 2) return [];
  const caption = `How many of the ${judged.length} compared cases changed by how much. The outer bins are wider.`;
  return [
    { kind: "heading", level: 3, text: "Histogram of changes" },
    { kind: "chart", name: "histogram", caption, chart: histogramChart(judged) },
  ];
}
