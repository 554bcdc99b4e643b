import { slowerPartsOf } from "../compare/gate.ts";
import { VERDICTS } from "../compare/order.ts";
import { settingsOfCase } from "../compare/settings.ts";
import type { CaseComparison, Comparison, Settings, Side, Speedup, Verdict } from "../compare/types.ts";
import type { AppliedRule } from "../core/case_rule.ts";
import { distinct } from "../core/collections.ts";
import type { ResultSet, Scale } from "../core/result_set.ts";
import { listSome } from "../core/text.ts";
import { formatPercent, formatValue } from "../core/units.ts";

// The sentences and figures that every report shares.

/** A fraction as a percentage, without needless zeros: `2%`, `0.5%`. */
export function formatPlainPercent(fraction: number): string {
  return `${Number((100 * fraction).toPrecision(3))}%`;
}

/** A stopping rule ends a case as soon as it is within the margin, so there `same` says no more than that. */
export function withinMargin({ rule, margin }: Settings): string {
  return rule && margin !== undefined ? `, within ${formatPlainPercent(margin)}` : "";
}

export function nameOfVerdict(verdict: Verdict, settings: Settings): string {
  return verdict === "same" ? `same${withinMargin(settings)}` : verdict;
}

/** The settings, without their margin if a rule gives another to a case that is the same. */
export function settingsOfSame({ cases, settings }: Comparison): Settings {
  const hasOwn = cases.some(({ verdict, rule }) => verdict === "same" && rule?.threshold !== undefined);
  return hasOwn ? { ...settings, margin: undefined } : settings;
}

export function describeCounts(comparison: Comparison): string {
  const { counts } = comparison;
  const settings = settingsOfSame(comparison);
  const found = VERDICTS.filter((verdict) => counts[verdict] > 0);
  const parts = found.map((verdict) => `${counts[verdict]} ${nameOfVerdict(verdict, settings)}`);
  return parts.join(parts.some((part) => part.includes(",")) ? "; " : ", ");
}

export function formatRatio(ratio: number): string {
  if (ratio < 0.1) return ratio.toPrecision(3);
  if (ratio >= 100) return ratio.toFixed(0);
  return ratio.toFixed(ratio >= 10 ? 2 : 3);
}

export function formatInterval({ low, high }: Pick<Speedup, "low" | "high">): string {
  return `${formatRatio(low)} to ${formatRatio(high)}`;
}

export function formatP(p: number | undefined): string {
  if (p === undefined || Number.isNaN(p)) return "";
  return p >= 0.001 ? p.toFixed(3) : p === 0 ? "0" : p.toExponential(0);
}

/** A case's 95% interval, if it has one that people may trust. With one process a side it has none. */
export function intervalOf({ low, high, noiseUnknown }: CaseComparison): Pick<Speedup, "low" | "high"> | undefined {
  if (noiseUnknown || low === undefined || high === undefined) return undefined;
  return low > 0 && high < Infinity ? { low, high } : undefined;
}

/** Empty where there is no interval to show. */
export function formatCaseInterval(item: CaseComparison): string {
  const interval = intervalOf(item);
  return interval ? formatInterval(interval) : "";
}

/** Empty where there is no interval to show. */
export function formatGeomeanInterval({ geomean, noiseUnknown }: Comparison): string {
  return geomean && !noiseUnknown ? formatInterval(geomean) : "";
}

function describeSpeedup(speedup: number, interval: string): string {
  return `speedup ${formatRatio(speedup)}${interval && ` (95% interval ${interval})`}`;
}

export function describeGeomean(comparison: Comparison): string | undefined {
  const { geomean } = comparison;
  return geomean && `geometric mean ${describeSpeedup(geomean.speedup, formatGeomeanInterval(comparison))}`;
}

/** Rounds up, so that the words never rule out more than the data does. */
function roundUp(value: number, decimals: number): number {
  return Math.ceil(value * 10 ** decimals - 1e-9) / 10 ** decimals;
}

/** What the data of an inconclusive case does rule out, such as `no change above 6%`. */
export function describeLimit({ changeAtMost }: Pick<CaseComparison, "changeAtMost">): string | undefined {
  if (changeAtMost === undefined || !Number.isFinite(changeAtMost)) return undefined;
  const percent = 100 * changeAtMost;
  if (percent < 99) return `no change above ${roundUp(percent, percent < 5 ? 1 : 0)}%`;
  return `no change above ${roundUp(1 + changeAtMost, changeAtMost < 9 ? 1 : 0)}×`;
}

/** The rule of a case, as in `rule ^tiny: threshold 10%`. */
export function describeRule(rule: AppliedRule | undefined): string | undefined {
  if (!rule) return undefined;
  const { matches, threshold, higherIsBetter, gate } = rule;
  const effects = distinct([
    threshold === undefined ? undefined : `threshold ${formatPlainPercent(threshold)}`,
    higherIsBetter === undefined ? undefined : `${higherIsBetter ? "higher" : "lower"} is better`,
    gate === undefined ? undefined : gate ? "in the gate" : "outside the gate",
  ]);
  return `${matches.length > 1 ? "rules" : "rule"} ${matches.join(" and ")}: ${effects.join(", ")}`;
}

/** What a case's row says beside its figures. */
export function remarkOf(item: CaseComparison): string {
  return [describeLimit(item), item.note, describeRule(item.rule)].filter(Boolean).join("; ");
}

/** The verdict with the size of the change, such as `15.0% slower`. Twice the time is `2.0× slower`. */
export function describeChange({ verdict, speedup = 1, nowFails }: CaseComparison): string {
  if (nowFails) return "now fails";
  const factor = verdict === "faster" ? speedup : verdict === "slower" ? 1 / speedup : 1;
  if (factor <= 1) return verdict;
  return `${factor < 1.9995 ? formatPercent(factor - 1) : `${factor.toFixed(factor < 100 ? 1 : 0)}×`} ${verdict}`;
}

/** A side's figure. `unit` is its set's, which the case's own replaces. */
export function formatSide(side: Side | undefined, unit: string): string {
  return side?.centre === undefined ? "-" : formatValue(side.centre, side.result.unit ?? unit);
}

/** What the sets tell a reader that is no reason for doubt, each sentence once. */
export function notesOf(sets: readonly ResultSet[]): string[] {
  return distinct(sets.flatMap(({ notes = [] }) => notes));
}

/** A whole case in one sentence. */
export function describeCase(item: CaseComparison, { reference, candidate, settings }: Comparison): string {
  const { verdict, speedup } = item;
  const sides = `${formatSide(item.reference, reference.unit)} to ${formatSide(item.candidate, candidate.unit)}`;
  const figures = speedup !== undefined && `${sides}, ${describeSpeedup(speedup, formatCaseInterval(item))}`;
  const change = verdict === "same" ? nameOfVerdict(verdict, settingsOfCase(settings, item)) : describeChange(item);
  const slower = slowerPartsOf(item).map((part) => `${part.label} is ${describeChange(part)}`);
  return [change, figures, remarkOf(item), listSome(slower)].filter(Boolean).join("; ");
}

/** The solver of a side, or all of them where its rounds differ. */
export function solverOf(side: Side | undefined): string | undefined {
  return distinct(side?.result.observations.map(({ solver }) => solver) ?? []).sort().join(" or ") || undefined;
}

const METHODS = {
  "log-t": "a trimmed t test on logarithms",
  moods: "Mood's median test",
  ttest: "Student's t test",
  mwu: "the Mann-Whitney U test",
} as const;

const CORRECTIONS = {
  "bh-by-direction": "Benjamini-Hochberg in each direction",
  bh: "Benjamini-Hochberg",
  holm: "Holm's correction",
  bonferroni: "Bonferroni's correction",
  none: "no correction",
} as const;

function describeTest({ method, rule }: Settings): string {
  return rule ? `the stopping rule ${rule.name}, which is valid wherever the run stops` : METHODS[method];
}

export function describeMethod(settings: Settings): string {
  const { by, correction, significance, threshold, margin, candidates } = settings;
  const shared = candidates !== undefined && correction !== "none" ? `, shared by ${candidates} candidates` : "";
  const parts = [
    `One ${by} is one observation`,
    `${describeTest(settings)}, with ${CORRECTIONS[correction]} at ${significance}${shared}`,
  ];
  if (threshold > 0) parts.push(`changes within ${formatPercent(threshold)} are not called`);
  if (margin !== undefined && margin !== threshold) parts.push(`same means within ${formatPlainPercent(margin)}`);
  return `${parts.join("; ")}.`;
}

/** What the verdicts of one run mean, for the terminal, which leaves the method to the reports. */
export function explainVerdicts(comparisons: readonly Comparison[]): string {
  const [first] = comparisons;
  if (!first) return "";
  const { by, threshold, margin } = first.settings;
  const size = threshold > 0 ? ` of more than ${formatPlainPercent(threshold)}` : "";
  const noise = by === "sample" ? "the scatter of the samples" : "noise";
  const parts = [`Slower or faster means a change${size} that ${noise} is unlikely to explain`];
  if (margin !== undefined) parts.push(`same means within ${formatPlainPercent(margin)}`);
  if (comparisons.some(({ counts }) => counts.inconclusive > 0)) parts.push("inconclusive means too soon to tell");
  return `${parts.join("; ")}.`;
}

/** Says in which units a higher figure is better. Nothing where lower always is. */
export function describeDirections(scales: readonly Scale[]): string | undefined {
  const higher = distinct(scales.filter(({ higherIsBetter }) => higherIsBetter).map(({ unit }) => unit));
  const lower = distinct(scales.filter(({ higherIsBetter }) => !higherIsBetter).map(({ unit }) => unit));
  if (higher.length === 0) return undefined;
  if (lower.length === 0) return "Higher is better.";
  if (higher.some((unit) => lower.includes(unit))) return "Higher is better in some cases, and lower in others.";
  const units = higher.map((unit) => unit || "figures without a unit").join(", ");
  return `Higher is better in ${units}, and lower in the rest.`;
}
