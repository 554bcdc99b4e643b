// What the way in which a figure was printed allows a verdict to claim. A rounded figure counts no finer than its step,
// a count is exact, and the median of different problems says nothing of most of them.
import { sum } from "../core/numbers.ts";
import type { CaseResult } from "../core/result_set.ts";
import { isCounted, unitOf } from "../core/unit_table.ts";
import { formatValue } from "../core/units.ts";
import { median } from "../stats/summary.ts";
import { LEAST_NOISE, SAME_WITHIN } from "./limits.ts";
import type { CaseComparison, Finding, Settings, Testable } from "./types.ts";

/** Tests work on logarithms, so there a count of zero stands as half of the least count above it. */
export function aboveZero(value: number, { step, unit = "" }: Pick<CaseResult, "step" | "unit">): number {
  return value > 0 ? value : (step ?? 1 / (unitOf(unit)?.size ?? 1)) / 2;
}

function blurOfSide({ step, observations: [first] }: CaseResult): number {
  if (step === undefined || !first) return 0;
  return -Math.log1p(-step / 2 / Math.max(step, median(first.samples)));
}

/** By how much rounding can have moved the logarithm of a figure, or of a ratio. No number of rounds makes it less. */
export function blurOf(...sides: readonly CaseResult[]): number {
  return sum(sides.map(blurOfSide));
}

/** Whether rounding alone keeps a speedup from being called a change or the same, however well it is measured. */
export function isLostInBlur(speedup: number, blur: number, threshold: number, margin: number): boolean {
  const size = Math.abs(Math.log(speedup));
  const reach = blur + 2 * LEAST_NOISE;
  return blur > 0 && size - reach <= Math.log1p(threshold) && size + reach > Math.log1p(margin);
}

/** The figure of a count or a size that every sample of every process agrees on. */
export function exactFigure({ unit, step, observations }: CaseResult): number | undefined {
  if (step !== undefined || !isCounted(unit)) return undefined;
  const figure = observations[0]?.samples[0];
  return observations.every(({ samples }) => samples.every((value) => value === figure)) ? figure : undefined;
}

export function areExact(reference: CaseResult, candidate: CaseResult): boolean {
  return exactFigure(reference) !== undefined && exactFigure(candidate) !== undefined;
}

/** The finding for two exact figures, which need no test. With a zero on one side there is no ratio to give. */
export function judgeExact(
  { reference, candidate, higherIsBetter }: Testable,
  { threshold }: Settings,
): (Pick<Finding, "verdict"> & Partial<Finding>) | undefined {
  const before = exactFigure(reference.result);
  const after = exactFigure(candidate.result);
  if (before === undefined || after === undefined) return undefined;
  const speedup = before === after ? 1 : higherIsBetter ? after / before : before / after;
  // Turning KiB into MB leaves a rounding error.
  const isSame = Math.abs(Math.log(speedup)) <= Math.log1p(threshold) + 1e-12;
  const verdict = isSame ? "same" : speedup < 1 ? "slower" : "faster";
  return speedup > 0 && speedup < Infinity ? { verdict, speedup, low: speedup, high: speedup } : { verdict };
}

/** A test's finding, with its interval widened by the rounding and without a verdict that the figures cannot bear. */
export function asPrinted(
  { reference, candidate, unit }: Testable,
  finding: Finding,
  { threshold, margin = SAME_WITHIN }: Settings,
): Finding & Pick<CaseComparison, "unclear"> {
  if ((reference.result.mixed || candidate.result.mixed) && finding.verdict !== "slower") {
    const remark = "its samples are plainly different problems";
    return { ...finding, verdict: "inconclusive", roundsNeeded: undefined, unclear: "mixed", remark };
  }
  if (candidate.result.unproven && finding.verdict === "faster") {
    const remark = "it may skip work unseen";
    return { ...finding, verdict: "inconclusive", roundsNeeded: undefined, unclear: "unproven", remark };
  }
  const blur = blurOf(reference.result, candidate.result);
  if (blur === 0) return finding;
  const low = finding.low / Math.exp(blur);
  const high = finding.high * Math.exp(blur);
  const stands = {
    slower: high < 1 && finding.speedup * Math.exp(blur) < 1 / (1 + threshold),
    faster: low > 1 && finding.speedup / Math.exp(blur) > 1 + threshold,
    same: Math.max(high, 1 / low) <= 1 + margin,
    inconclusive: false,
  }[finding.verdict];
  const widened: Finding = { ...finding, low, high, verdict: stands ? finding.verdict : "inconclusive" };
  if (stands || !isLostInBlur(finding.speedup, blur, threshold, margin)) return widened;
  const step = formatValue(Math.max(reference.result.step ?? 0, candidate.result.step ?? 0), unit).replace(
    /\.0+ /,
    " ",
  );
  const remark = `printed in steps of ${step}; print more digits, or a smaller unit`;
  return { ...widened, roundsNeeded: undefined, unclear: "coarse", remark };
}
