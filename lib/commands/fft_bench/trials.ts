import { type Random, shuffled } from "../../core/random.ts";

/** Which library runs in each trial: 0 shuffled, 1 alternating, 2 one library after another. */
export function trialOrder(libraries: number, trials: number, sequence: 0 | 1 | 2, random: Random): number[] {
  const order = Array.from(
    { length: libraries * trials },
    (_, i) => sequence === 2 ? Math.floor(i / trials) : i % libraries,
  );
  return sequence === 0 ? shuffled(order, random) : order;
}

/** A gain smaller than this is noise, not warming. */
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
