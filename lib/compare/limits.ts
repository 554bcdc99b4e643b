// What the tests share. docs/method.md gives the reasons for these constants.
import { LIMITS } from "../core/limits.ts";

export const DEFAULT_SIGNIFICANCE = 0.05;
/** Intervals are 95% intervals. */
export const INTERVAL_ALPHA = 0.05;
/** Without a threshold, `same` needs the whole interval within this fraction. */
export const SAME_WITHIN = 0.02;
/** An inconclusive case passes only below this slowdown. */
export const DEFAULT_RULE_OUT = 0.25;

/** The share of figures that is set aside at each end. */
export const TRIM = 0.1;
/** A coarse timer repeats itself exactly, so the noise between processes is taken to be at least this fraction. */
export const LEAST_NOISE = 0.001;
/** What a change must exceed with few processes. Unchanged code on an H200 differed by up to 1.10 and 2.09 times. */
export const BEYOND_NOISE = { factor: 1.4, shortFactor: 2.5, shortMs: 0.04 } as const;

/** The first number above `done` in 1, 2, ... 10, 15, 20, ... 100, 150, ... that is enough. At most 10,000. */
export function firstEnough(done: number, isEnough: (rounds: number) => boolean): number {
  let rounds = done;
  while (rounds < LIMITS.rounds) {
    const step = rounds < 10 ? 1 : 10 ** Math.floor(Math.log10(rounds)) / 2;
    rounds = (Math.floor(rounds / step) + 1) * step;
    if (isEnough(rounds)) break;
  }
  return rounds;
}
