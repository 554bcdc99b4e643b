// What a figure was measured on and how, and where that changed.
import { distinct } from "../../core/collections.ts";
import type { CaseResult, ResultSet } from "../../core/result_set.ts";
import { knownSpecsOf } from "../machines.ts";

/** Facts by name, such as `GPU model` or `timing`. A fact that is not known is absent. */
export type Setup = Readonly<Record<string, string>>;

/** One fact of the setup that took a new value. */
export interface SetupChange {
  fact: string;
  from: string;
  to: string;
}

const SPEC_NAMES: ReadonlyMap<string, string> = new Map([["device", "GPU model"], ["cpu info", "CPU"]]);
const DRIVER_SPEC = /driver|^(rocm|cuda) version$/i;
// How many figures on each side of a new value must agree, so that a pool of machines does not pass for a change.
const STEADY_FIGURES = 5;

/** The facts that hold for every case of a set. */
export function setupOfSet(set: ResultSet): Setup {
  const facts: Record<string, string> = {};
  for (const [name, value] of knownSpecsOf(set)) {
    const fact = DRIVER_SPEC.test(name) ? name : SPEC_NAMES.get(name);
    if (fact !== undefined) facts[fact] = value;
  }
  return facts;
}

/** The facts of one case. A program that begins to state its way of timing has most likely changed it. */
export function setupOfCase({ observations, timing = "not stated" }: CaseResult): { timing: string; GPU?: string } {
  if (observations.every(({ gpu }) => gpu === undefined)) return { timing };
  const gpus = distinct(observations.map(({ gpu }) => gpu)).sort();
  return { timing, GPU: gpus.join(" and ") };
}

/** Whether figures from before and after these changes measure different things, so that a step says nothing of the code. */
export function breaksComparison(changes: readonly SetupChange[]): boolean {
  return changes.some(({ fact }) => fact === "GPU model" || fact === "timing");
}

/** The facts that had one value up to `setups[at]`, and have another from it on. `bounds` limit how far that is checked. */
export function setupChangesAt(
  setups: readonly Setup[],
  at: number,
  bounds: { start: number; end: number } = { start: 0, end: setups.length },
): SetupChange[] {
  if (setups[at - 1] === setups[at]) return [];
  const earlier = setups.slice(Math.max(bounds.start, at - STEADY_FIGURES), at);
  const later = setups.slice(at, Math.min(bounds.end, at + STEADY_FIGURES));
  return Object.entries(setups[at] ?? {}).flatMap(([fact, to]) => {
    const from = earlier.at(-1)?.[fact];
    if (from === undefined || from === to) return [];
    const isSteady = earlier.every((setup) => setup[fact] === from) && later.every((setup) => setup[fact] === to);
    return isSteady ? { fact, from, to } : [];
  });
}
