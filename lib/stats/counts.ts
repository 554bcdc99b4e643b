import { logGamma } from "./distributions.ts";

/** How often something happened, of how many tries. */
export interface Share {
  count: number;
  of: number;
}

function logChoose(all: number, some: number): number {
  return logGamma(all + 1) - logGamma(some + 1) - logGamma(all - some + 1);
}

/** Fisher's exact test, one-sided: the chance that `b` gets this many of the events or more, if the rates are equal. */
export function moreOftenP(a: Share, b: Share): number {
  const events = a.count + b.count;
  const logWays = logChoose(a.of + b.of, events);
  let p = 0;
  for (let inB = b.count; inB <= Math.min(events, b.of); inB++) {
    p += Math.exp(logChoose(b.of, inB) + logChoose(a.of, events - inB) - logWays);
  }
  return Math.min(1, p);
}
