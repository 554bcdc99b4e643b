import { isGated } from "../../compare/case_rules.ts";
import { slowerPartsOf } from "../../compare/gate.ts";
import { SAME_WITHIN } from "../../compare/limits.ts";
import { isJudged } from "../../compare/order.ts";
import { type CaseComparison, type Comparison, isChange } from "../../compare/types.ts";
import { listSome, plural } from "../../core/text.ts";
import { formatPercent } from "../../core/units.ts";
import { NO_ANSWER_TITLE } from "../no_answer.ts";
import { settingsOfSame, withinMargin } from "../wording.ts";
import { describeHoldup } from "./holdups.ts";

/** An estimate this far from 1 is worth telling, however few the rounds. */
const PLAIN_FACTOR = 1.5;
/** A smaller one is told if chance would give one like it, in any of the cases, less often than this. */
const RARELY_BY_CHANCE = 0.2;

/** The change that an open case seems to have, if any. */
function leaningOf(item: CaseComparison, { cases, settings }: Comparison): "slower" | "faster" | undefined {
  const { verdict, speedup = 1, low = 0, high = Infinity, p = 1 } = item;
  if (verdict !== "inconclusive") return undefined;
  const isPlain = Math.max(speedup, 1 / speedup) >= PLAIN_FACTOR;
  const isBeyondMargin = Math.max(low, 1 / high) > 1 + (settings.margin ?? SAME_WITHIN);
  const isRare = p * cases.length <= RARELY_BY_CHANCE;
  if (!isPlain && !(isBeyondMargin && isRare)) return undefined;
  return speedup < 1 ? "slower" : "faster";
}

/** Says that some open cases look changed, since "no change was found" would then mislead. */
function describeLeaning(comparison: Comparison): string | undefined {
  const { cases, reference, candidate } = comparison;
  const leanings = cases.map((item) => leaningOf(item, comparison));
  const leaning = (["slower", "faster"] as const).find((way) => leanings.includes(way));
  if (!leaning) return undefined;
  const count = leanings.filter((way) => way === leaning).length;
  const share = `${count} of ${plural(cases.length, "case")}`;
  return `${candidate.label} looks ${leaning} than ${reference.label} in ${share}, but it takes more rounds to be sure`;
}

/** Says by how much a lone total changed, or which parts fail a comparison whose cases are not slower themselves. */
function describeTotals({ overall, counts, cases, reference, candidate }: Comparison): string | undefined {
  const parts = cases.flatMap(slowerPartsOf).map(({ label }) => label);
  if (counts.slower === 0 && parts.length > 0) {
    return `SLOWER: ${candidate.label} is slower than ${reference.label} in ${plural(parts.length, "kernel")} ` +
      `(${listSome(parts, 2)}), and not faster in all`;
  }
  const [total, other] = cases;
  if (!total?.breakdown || other) return undefined;
  const change = 1 / (total.speedup ?? 1) - 1;
  const amount = `${formatPercent(Math.abs(change))} ${change > 0 ? "more" : "less"} ${total.label}`;
  const finding = `${overall.toUpperCase()}: ${candidate.label} takes ${amount} than ${reference.label}`;
  if (isChange(overall)) return finding;
  // Less would be printed as 0.0%.
  return overall === "inconclusive" && Math.abs(change) >= 0.0005
    ? `${finding}, but it takes more rounds to rule out noise`
    : undefined;
}

/** The verdict of a comparison whose cases all count. */
function verdictSentence(comparison: Comparison): string {
  const { overall, holdups, counts, cases, reference, candidate } = comparison;
  const ofTotals = describeTotals(comparison);
  if (ofTotals) return ofTotals;
  const of = (count: number): string => `${count} of ${plural(cases.length, "case")}`;
  const broken = cases.filter(({ nowFails }) => nowFails).length;
  const open = counts.inconclusive > 0 ? `; ${counts.inconclusive} inconclusive` : "";
  const alsoBroken = broken > 0 ? `, and now fails in ${broken}` : "";
  const name = candidate.label;
  const other = reference.label;
  switch (overall) {
    case "slower":
      return `SLOWER: ${name} is slower than ${other} in ${of(counts.slower)}${alsoBroken}`;
    case "failed":
      return `FAILS: ${name} fails in ${of(broken)} where ${other} ran`;
    case "no-answer":
      return `${NO_ANSWER_TITLE}: ${holdups.map((holdup) => describeHoldup(holdup, comparison)).join("; ")}`;
    case "faster":
      return `FASTER: ${name} is faster than ${other} in ${of(counts.faster)}, and found slower in none${open}`;
    case "inconclusive": {
      const where = of(counts.inconclusive);
      const noChange = `no change was found from ${other} to ${name}, but one cannot be ruled out in ${where}`;
      return `INCONCLUSIVE: ${describeLeaning(comparison) ?? noChange}`;
    }
    case "same":
      return `SAME: ${name} is as fast as ${other} in ${of(counts.same)}${withinMargin(settingsOfSame(comparison))}`;
    case "empty":
      return `NOTHING TO COMPARE: no case has a figure in both ${other} and ${name}`;
  }
}

/** The overall verdict in one sentence. */
export function headline(comparison: Comparison): string {
  const outside = comparison.cases.filter((item) => !isGated(item));
  if (outside.length === 0 || comparison.overall === "empty") return verdictSentence(comparison);
  const worse = outside.filter(({ verdict, nowFails }) => verdict === "slower" || nowFails).length;
  const ofOutside = `${plural(outside.length, "case is", "cases are")} outside the gate` +
    (worse > 0 ? ` (${worse} slower or failing)` : "");
  const cases = comparison.cases.filter(isGated);
  if (comparison.overall === "inconclusive" && !cases.some(isJudged)) {
    return `INCONCLUSIVE: ${ofOutside}, and no other was judged`;
  }
  const counts = { ...comparison.counts };
  for (const { verdict } of outside) counts[verdict]--;
  return `${verdictSentence({ ...comparison, cases, counts })}; ${ofOutside}`;
}
