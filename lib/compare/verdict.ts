import { significant } from "../stats/corrections.ts";
import { studentCritical } from "../stats/distributions.ts";
import { type Evidence, INTERVAL_ALPHA, leastP, loneAlpha } from "./evidence.ts";
import type { Settings, Speedup, Verdict } from "./types.ts";

/** `same` needs the whole interval within this share, or within a larger threshold. */
const SAME_WITHIN = 0.02;
const USUAL_ROUNDS = 10;
// Standard errors to spare, for a four in five chance that the advised rounds are enough. `same` can miss on two sides.
const SPARE = { change: 0.84, same: 1.28 } as const;

/** Says which cases show a change, allowing for their number. */
export function findSignificant(all: readonly Evidence[], { correction, significance }: Settings): boolean[] {
  const tests = all.map(({ test }) => test ?? { p: NaN, direction: 0 });
  if (correction !== "bh-by-direction") return significant(tests.map(({ p }) => p), significance, correction);
  // Apart, so that many real gains cannot lower the bar for calling a loss.
  const [down, up] = [-1, 1].map((way) =>
    significant(tests.map(({ p, direction }) => direction === way ? p : NaN), significance, "bh")
  );
  return tests.map((_, i) => down![i]! || up![i]!);
}

/** The evidence as a speedup, where above 1 is better. */
export function speedupOf(evidence: Evidence, higherIsBetter: boolean): Speedup {
  const { ratio, interval: { low, high } } = evidence;
  return higherIsBetter ? { speedup: 1 / ratio, low: 1 / high, high: 1 / low } : { speedup: ratio, low, high };
}

function sameMargin({ threshold }: Settings): number {
  return Math.log1p(Math.max(SAME_WITHIN, threshold));
}

export function judge(
  evidence: Evidence,
  found: Speedup & { isSignificant: boolean; higherIsBetter: boolean },
  settings: Settings,
): Verdict {
  const change = Math.log(found.speedup);
  // The test gives the direction, since centres can be equal where the ranks are not.
  const gain = found.isSignificant ? evidence.test!.direction * (found.higherIsBetter ? 1 : -1) : Math.sign(change);
  const beyondThreshold = settings.threshold === 0 || gain * change > Math.log1p(settings.threshold);
  if ((found.isSignificant || evidence.beyondNoise) && beyondThreshold) return gain > 0 ? "faster" : "slower";
  const reach = Math.max(-Math.log(found.low), Math.log(found.high));
  return evidence.test && reach <= sameMargin(settings) ? "same" : "inconclusive";
}

/** About how many rounds would show the change, or show that there is none, if the estimates hold. */
export function roundsToSettle(
  evidence: Evidence,
  size: { rounds: number; cases: number },
  settings: Settings,
): number {
  const { shift } = evidence;
  if (!shift) return USUAL_ROUNDS;
  const change = Math.abs(Math.log(evidence.ratio));
  const deviation = shift.standardError * Math.sqrt(size.rounds);
  const alpha = loneAlpha(settings, size.cases);
  const canBeCalled = change > Math.log1p(settings.threshold);
  let rounds = size.rounds;
  while (rounds < 10_000) {
    const step = rounds < 10 ? 1 : 10 ** Math.floor(Math.log10(rounds)) / 2;
    rounds = (Math.floor(rounds / step) + 1) * step;
    const error = deviation / Math.sqrt(rounds);
    const df = shift.df * (rounds - 1) / (size.rounds - 1);
    const standsOut = canBeCalled && change > (studentCritical(alpha, df) + SPARE.change) * error;
    if (standsOut && leastP(settings.method, rounds, rounds) < alpha) break;
    if (change + (studentCritical(INTERVAL_ALPHA, df) + SPARE.same) * error < sameMargin(settings)) break;
  }
  return rounds;
}
