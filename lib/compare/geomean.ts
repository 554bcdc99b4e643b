import { studentCritical } from "../stats/distributions.ts";
import { shiftMargin } from "../stats/shift.ts";
import { geometricMean, variance } from "../stats/summary.ts";
import { INTERVAL_ALPHA, logShift } from "./evidence.ts";
import { pairRounds } from "./pairing.ts";
import type { CaseComparison, Settings, Side, Speedup } from "./types.ts";

/** One figure a round, over all cases, so that drift which they share counts as noise. */
function byRound(sides: readonly Side[]): number[] | undefined {
  const rounds = sides[0]!.values.length;
  if (rounds < 2 || sides.some(({ values }) => values.length !== rounds)) return undefined;
  return Array.from({ length: rounds }, (_, round) => geometricMean(sides.map(({ values }) => values[round]!)));
}

function marginOf(judged: readonly CaseComparison[], { by }: Settings): number {
  const references = judged.map(({ reference }) => reference!);
  const candidates = judged.map(({ candidate }) => candidate!);
  const a = by === "process" && byRound(references);
  const b = a && byRound(candidates);
  if (a && b) {
    const pairs = pairRounds(references[0]!.result.observations, candidates[0]!.result.observations);
    return shiftMargin(logShift(a, b, pairs), INTERVAL_ALPHA);
  }
  // Without whole rounds, the spread between cases is the only sign of the noise between processes.
  const spread = variance(judged.map(({ speedup }) => Math.log(speedup!)));
  return studentCritical(INTERVAL_ALPHA, judged.length - 1) * Math.sqrt(spread / judged.length);
}

/** The geometric mean of the judged cases' speedups. */
export function geomeanOf(judged: readonly CaseComparison[], settings: Settings): Speedup | undefined {
  const [first, second] = judged;
  if (!first) return undefined;
  if (!second) return { speedup: first.speedup!, low: first.low!, high: first.high! };
  const speedup = geometricMean(judged.map((item) => item.speedup!));
  const reach = Math.exp(marginOf(judged, settings));
  return { speedup, low: speedup / reach, high: speedup * reach };
}
