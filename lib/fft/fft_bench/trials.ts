import { type Random, shuffled } from "../../core/random.ts";

/** Which library runs in each trial: 0 shuffled, 1 alternating, 2 one library after another. */
export function trialOrder<T>(libraries: readonly T[], trials: number, sequence: 0 | 1 | 2, random: Random): T[] {
  if (sequence === 2) return libraries.flatMap((library) => Array<T>(trials).fill(library));
  const alternating = Array.from({ length: trials }, () => libraries).flat();
  return sequence === 0 ? shuffled(alternating, random) : alternating;
}

/** A time counts as a new best only below this share of the last one. A smaller gain may be mere noise. */
const GAIN = 0.95;

/** Repeats a trial until its best time has stood for `steadyMs` of the clock. Gives the number of runs. */
export function warmUp(trial: () => number, steadyMs: number, now: () => number): number {
  let best = Infinity;
  let since = 0;
  let runs = 0;
  do {
    const timeMs = trial();
    runs++;
    if (timeMs < GAIN * best) {
      best = timeMs;
      since = now();
    }
  } while (now() - since < steadyMs);
  return runs;
}
