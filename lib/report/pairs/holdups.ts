// Why a comparison has no answer, and what would give it one.
import { reachesBound } from "../../compare/gate.ts";
import { differentHardware } from "../../compare/machines.ts";
import { setsOf } from "../../compare/order.ts";
import type { Comparison, ComparisonHoldup } from "../../compare/types.ts";
import { distinct } from "../../core/collections.ts";
import { countUnfinished } from "../../core/result_set.ts";
import { listSome, plural } from "../../core/text.ts";
import type { Holdup } from "../findings.ts";
import { cutShort, DISTURBED } from "../no_answer.ts";
import { formatPlainPercent } from "../wording.ts";
import { adviceOf } from "./advice.ts";
import type { Results } from "./types.ts";

const MOST_NAMED = 10;
const TO_ALLOW_MISSING = "To compare a subset, add --allow-missing.";

/** The next step, where it is not more rounds. */
const NEXT_STEPS: Readonly<Partial<Record<ComparisonHoldup["cause"], string>>> = {
  missing: TO_ALLOW_MISSING,
  skipped: TO_ALLOW_MISSING,
  unit: "Give both in one unit.",
  timing: "Time both in the same way.",
  coarse: "Print more digits, or a smaller unit.",
  mixed: "Give each problem a name or a column of its own, as in --metric 'size (?<case>\\d+): (?<value>\\S+)'.",
  hardware: "Run both on one machine, or add --allow-bias.",
};

/** A holdup in a phrase, without the names of its cases. */
export function describeHoldup({ cause, cases }: ComparisonHoldup, comparison: Comparison): string {
  const { reference, candidate, settings } = comparison;
  const share = `${cases.length} of ${plural(comparison.cases.length, "case")}`;
  const bound = formatPlainPercent(settings.bound ?? NaN);
  const name = candidate.label;
  const other = reference.label;
  switch (cause) {
    case "slow":
      if (cases.every(({ speedup = 0 }) => !reachesBound(speedup, settings.bound ?? NaN))) {
        return `some processes of ${name} are so slow that it may be ${bound} slower than ${other} in ${share}`;
      }
      return `${name} looks at least ${bound} slower than ${other} in ${share}, but that is not yet sure`;
    case "open":
      return `${name} may still be ${bound} slower than ${other} in ${share}`;
    case "failing":
      return `${name} seems to fail more often than ${other} in ${share}`;
    case "missing":
      return `${name} lacks ${plural(cases.length, "case")} that ${other} has`;
    case "skipped":
      return `${name} skipped ${plural(cases.length, "case")} that ran in ${other}`;
    case "unit":
      return `${other} and ${name} differ in the unit or direction of ${share}`;
    case "timing":
      return `${other} and ${name} were timed in different ways in ${share}`;
    case "coarse":
      return `the figures have too few digits to rule out ${bound} slower in ${share}`;
    case "mixed":
      return `plainly different problems share a name in ${share}, and their median can hide a change`;
    case "unproven":
      return `the checks cannot show that ${name} does the work in ${share}`;
    case "cut":
      return `the run was cut short${cases.length > 0 ? `, with ${share} still open` : ""}`;
    case "hardware":
      return `${other} and ${name} ran on different hardware (${listSome(differentHardware([reference, candidate]))})`;
    case "disturbed":
      return "the GPU was disturbed";
  }
}

function holdupsOfComparison(comparison: Comparison): Holdup[] {
  return comparison.holdups.flatMap((holdup): Holdup[] => {
    const { cause, cases } = holdup;
    if (cause === "disturbed") return [DISTURBED];
    const names = listSome(cases.map(({ label }) => label), MOST_NAMED);
    if (cause === "cut") return names ? [{ text: `Still open in ${comparison.candidate.label}: ${names}.` }] : [];
    const sentence = `${describeHoldup(holdup, comparison)}${names && `: ${names}`}.`;
    const steps = cause === "unproven" ? cases.map(({ candidate }) => candidate?.result.unproven) : [NEXT_STEPS[cause]];
    return [{ text: [sentence, ...distinct(steps)].filter(Boolean).join(" ") }];
  });
}

/** Whether the results lack an answer, or would if nothing in them failed. */
export function isHeldUp({ comparisons, sets = [] }: Results): boolean {
  return comparisons.some(({ holdups }) => holdups.length > 0) || countUnfinished(sets) > 0;
}

/** What holds up the answer, if anything does, and how to settle that and the inconclusive cases. */
export function nextStepsOf({ comparisons, sets = [], moreRounds }: Results): Holdup[] {
  const compared = setsOf(comparisons);
  const finishing = cutShort(distinct([...sets, ...compared]));
  const advice = finishing.length > 0 ? undefined : adviceOf(comparisons, moreRounds);
  const steps = [...comparisons.flatMap(holdupsOfComparison), ...finishing, ...advice ? [advice] : []];
  return [...new Map(steps.map((step) => [`${step.text}\n${step.command}`, step])).values()];
}
