// The verdicts of a run whose number of rounds was fixed beforehand.
import { zip } from "../core/collections.ts";
import { significant } from "../stats/corrections.ts";
import { studentCritical } from "../stats/distributions.ts";
import { type Evidence, leastP, loneAlpha, weigh } from "./evidence.ts";
import { findBeyondNoise, leastPWithinNoise } from "./few_processes.ts";
import { firstEnough, INTERVAL_ALPHA, SAME_WITHIN } from "./limits.ts";
import { settingsOfCase } from "./settings.ts";
import type { Finding, Settings, Speedup, Testable } from "./types.ts";

const USUAL_ROUNDS = 10;
/** Standard errors to spare, so that the advised rounds are enough four times in five. `same` can miss on two sides. */
const SPARE = { change: 0.84, same: 1.28 } as const;

const TOO_FEW = "so few processes can differ like this by chance";

/** Says which cases show a change, allowing for their number. `ps` has one for each. */
function findSignificant(all: readonly Evidence[], ps: readonly number[], settings: Settings): boolean[] {
  const { correction, significance } = settings;
  if (correction !== "bh-by-direction") return significant(ps, significance, correction);
  // The directions are kept apart, so that many real gains cannot lower the bar for calling a loss.
  const inDirection = (direction: number): boolean[] =>
    significant(ps.map((p, i) => all[i]?.test?.direction === direction ? p : NaN), significance, "bh");
  const up = inDirection(1);
  return inDirection(-1).map((isDown, i) => isDown || up[i] === true);
}

/** The test's p, but no less than the chance that noise of two levels made the change. */
function guardedP({ reference, candidate }: Testable, { test, beyondNoise }: Evidence, { by }: Settings): number {
  if (!test) return NaN;
  if (by === "sample" || beyondNoise) return test.p;
  return Math.max(test.p, leastPWithinNoise(reference.values.length, candidate.values.length));
}

function speedupOf({ ratio, interval: { low, high } }: Evidence, higherIsBetter: boolean): Speedup {
  return higherIsBetter ? { speedup: 1 / ratio, low: 1 / high, high: 1 / low } : { speedup: ratio, low, high };
}

function logMargin({ margin = SAME_WITHIN }: Settings): number {
  return Math.log1p(margin);
}

function verdictOf(
  evidence: Evidence,
  { isSignificant, higherIsBetter }: { isSignificant: boolean; higherIsBetter: boolean },
  settings: Settings,
): Finding["verdict"] {
  const { test, beyondNoise } = evidence;
  const { speedup, low, high } = speedupOf(evidence, higherIsBetter);
  const change = Math.log(speedup);
  // The test gives the direction, since centres can be equal where the ranks are not.
  const gain = isSignificant && test ? test.direction * (higherIsBetter ? 1 : -1) : Math.sign(change);
  const beyondThreshold = settings.threshold === 0 || gain * change > Math.log1p(settings.threshold);
  if ((isSignificant || beyondNoise) && beyondThreshold) return gain > 0 ? "faster" : "slower";
  const reach = Math.max(-Math.log(low), Math.log(high));
  return test && reach <= logMargin(settings) ? "same" : "inconclusive";
}

/** About how many rounds would show the change, or show that there is none, if the estimates hold. */
function roundsToSettle(evidence: Evidence, size: { rounds: number; cases: number }, settings: Settings): number {
  const { shift } = evidence;
  if (!shift) return USUAL_ROUNDS;
  const change = Math.abs(Math.log(evidence.ratio));
  const deviation = shift.standardError * Math.sqrt(size.rounds);
  const alpha = loneAlpha(settings, size.cases);
  const canBeCalled = change > Math.log1p(settings.threshold);
  return firstEnough(size.rounds, (rounds) => {
    const error = deviation / Math.sqrt(rounds);
    // Whole degrees of freedom are near enough for advice, and their critical values are remembered.
    const df = Math.round(shift.df * (rounds - 1) / (size.rounds - 1));
    const standsOut = canBeCalled && change > (studentCritical(alpha, df) + SPARE.change) * error;
    const leastPossible = (): number =>
      Math.max(leastP(settings.method, rounds, rounds), leastPWithinNoise(rounds, rounds));
    if (standsOut && leastPossible() < alpha) return true;
    return change + (studentCritical(INTERVAL_ALPHA, df) + SPARE.same) * error < logMargin(settings);
  });
}

/** Tests the cases together, since they share `settings.significance`, and gives each with its finding. */
export function* testFixedRounds<Item extends Testable>(
  items: readonly Item[],
  settings: Settings,
  { intervals }: { intervals: boolean },
): Generator<[Item, Finding]> {
  const beyondNoise = findBeyondNoise(settings.by === "process" ? items : [], settings.significance);
  const all = items.map((item) => weigh(item, settings, { intervals, beyondNoise: beyondNoise.has(item) }));
  const ps = zip(items, all).map(([item, evidence]) => guardedP(item, evidence, settings));
  const areSignificant = findSignificant(all, ps, settings);
  const alpha = loneAlpha(settings, items.length);
  for (const [i, [item, evidence]] of zip(items, all).entries()) {
    const { reference, candidate, higherIsBetter } = item;
    const own = settingsOfCase(settings, item);
    const verdict = verdictOf(evidence, { isSignificant: areSignificant[i] === true, higherIsBetter }, own);
    const { speedup, low, high } = speedupOf(evidence, higherIsBetter);
    const finding: Finding = { verdict, speedup, low, high, p: evidence.test?.p };
    if (verdict === "inconclusive") {
      const rounds = Math.min(reference.values.length, candidate.values.length);
      finding.roundsNeeded = roundsToSettle(evidence, { rounds, cases: items.length }, own);
      const isWithheld = !areSignificant[i] && (finding.p ?? 1) < alpha && (ps[i] ?? 0) >= alpha;
      if (isWithheld) finding.remark = TOO_FEW;
    }
    const processes = Math.min(reference.observations.length, candidate.observations.length);
    if (processes < 2) finding.noiseUnknown = true;
    yield [item, finding];
  }
}
