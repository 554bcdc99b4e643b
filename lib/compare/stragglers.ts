// Trimming hides a side on which a few processes take far longer than the rest. This finds such a side.
import { median } from "../stats/summary.ts";

/** A straggler takes at least this many times as long as its side's median. */
const STRAGGLES_FROM = 1.5;
/** A busy machine makes stragglers on both sides. One side is blamed only where they cost it this many times more. */
const LOPSIDED_FROM = 3;

/** Fewer can be bad luck. */
export const MANY_STRAGGLERS = 3;

/** The stragglers of one side. */
export interface Stragglers {
  side: "reference" | "candidate";
  count: number;
  /** How many processes the side has. */
  of: number;
  /** How many times as long as the median the slowest took. */
  worst: number;
  /** What they add to the side's mean time, as a fraction. */
  cost: number;
}

function stragglersOf(side: Stragglers["side"], values: readonly number[], higherIsBetter: boolean): Stragglers {
  const found = { side, count: 0, of: values.length, worst: 1, cost: 0 };
  const usual = median(values);
  for (const value of values) {
    const times = higherIsBetter ? usual / value : value / usual;
    if (times < STRAGGLES_FROM) continue;
    found.count++;
    found.worst = Math.max(found.worst, times);
    found.cost += (times - 1) / values.length;
  }
  return found;
}

/** The stragglers that put one side's mean time more than `margin` behind the other's, if there are any. */
export function findStragglers(
  reference: readonly number[],
  candidate: readonly number[],
  { margin, higherIsBetter }: { margin: number; higherIsBetter: boolean },
): Stragglers | undefined {
  const first = stragglersOf("reference", reference, higherIsBetter);
  const second = stragglersOf("candidate", candidate, higherIsBetter);
  if (second.cost > margin + LOPSIDED_FROM * first.cost) return second;
  if (first.cost > margin + LOPSIDED_FROM * second.cost) return first;
  return undefined;
}

export function describeStragglers({ count, of, worst }: Stragglers, label: string): string {
  const times = `${count > 1 ? "up to " : ""}${worst.toFixed(worst < 10 ? 1 : 0)} times`;
  return `${count} of ${of} processes in ${label} took ${times} as long as the rest`;
}
