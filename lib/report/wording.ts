import type { CaseComparison, Comparison, Settings, Side, Speedup } from "../compare/types.ts";
import { VERDICTS } from "../compare/compare.ts";
import { distinct } from "../core/collections.ts";
import type { ResultSet } from "../core/result_set.ts";
import { plural } from "../core/text.ts";
import { formatPercent, formatValue } from "../core/units.ts";

// The sentences and figures that every report shares.

/** The overall verdict in one sentence. */
export function headline({ overall, counts, cases, reference, candidate }: Comparison): string {
  const of = (count: number): string => `${count} of ${plural(cases.length, "case")}`;
  const broken = cases.filter(({ nowFails }) => nowFails).length;
  const open = counts.inconclusive > 0 ? `; ${counts.inconclusive} inconclusive` : "";
  const [name, other] = [candidate.label, reference.label];
  switch (overall) {
    case "slower":
      return `SLOWER: ${name} is slower than ${other} in ${of(counts.slower)}${
        broken > 0 ? `, and now fails in ${broken}` : ""
      }`;
    case "failed":
      return `FAILS: ${name} fails in ${of(broken)} where ${other} ran`;
    case "faster":
      return `FASTER: ${name} is faster than ${other} in ${of(counts.faster)}, and found slower in none${open}`;
    case "inconclusive":
      return `INCONCLUSIVE: no change was found from ${other} to ${name}, but one cannot be ruled out in ${
        of(counts.inconclusive)
      }`;
    case "same":
      return `SAME: ${name} is as fast as ${other} in ${of(counts.same)}`;
    case "empty":
      return `NOTHING TO COMPARE: no case has a figure in both ${other} and ${name}`;
  }
}

const OVERALL_ORDER = ["slower", "failed", "empty", "inconclusive", "faster", "same"] as const;

/** The comparison that a reader must hear of first. */
export function worstOf(comparisons: readonly Comparison[]): Comparison | undefined {
  return OVERALL_ORDER.flatMap((verdict) => comparisons.filter(({ overall }) => overall === verdict))[0];
}

export function describeCounts({ counts }: Comparison): string {
  return VERDICTS.filter((verdict) => counts[verdict] > 0).map((verdict) => `${counts[verdict]} ${verdict}`).join(", ");
}

export function formatRatio(ratio: number): string {
  return ratio < 0.1 ? ratio.toPrecision(3) : ratio.toFixed(ratio >= 100 ? 0 : ratio >= 10 ? 2 : 3);
}

export function formatInterval({ low, high }: Pick<Speedup, "low" | "high">): string {
  return `${formatRatio(low)} to ${formatRatio(high)}`;
}

export function formatP(p: number | undefined): string {
  if (p === undefined || Number.isNaN(p)) return "";
  return p >= 0.001 ? p.toFixed(3) : p === 0 ? "0" : p.toExponential(0);
}

export function describeGeomean({ geomean }: Comparison): string | undefined {
  return geomean && `geometric mean speedup ${formatRatio(geomean.speedup)} (95% interval ${formatInterval(geomean)})`;
}

/** What a case's row says beside its figures. */
export function remarkOf({ note, roundsNeeded }: CaseComparison): string {
  return [roundsNeeded && `about ${roundsNeeded} rounds would settle it`, note].filter(Boolean).join("; ");
}

/** The verdict with the size of the change, such as `15.0% slower`. Twice the time is as slow as half is fast. */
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
export function describeCase(item: CaseComparison, { reference: { unit } }: Comparison): string {
  const { speedup, low = NaN, high = NaN } = item;
  const figures = speedup !== undefined &&
    `${formatSide(item.reference, unit)} to ${formatSide(item.candidate, unit)}, speedup ${formatRatio(speedup)} ` +
      `(95% interval ${formatInterval({ low, high })})`;
  return [describeChange(item), figures, remarkOf(item)].filter(Boolean).join("; ");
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

export function describeMethod({ by, method, correction, significance, threshold }: Settings): string {
  const beyond = threshold > 0 ? `; changes within ${formatPercent(threshold)} are not called` : "";
  return `One ${by} is one observation; ${METHODS[method]}, with ${
    CORRECTIONS[correction]
  } at ${significance}${beyond}.`;
}
