// Why a history has no answer, and what would give it one.
import { LEAST_SETS } from "../../compare/trend/holdups.ts";
import type { Trend, TrendHoldup } from "../../compare/trend/types.ts";
import { listSome, plural } from "../../core/text.ts";
import { joinWords } from "../../core/words.ts";
import type { Holdup } from "../../report/findings.ts";

const MOST_NAMED = 10;

const OUTGROWN = "This passes once the change is older than --recent sets";

const NEXT_STEPS: Readonly<Record<TrendHoldup["cause"], string>> = {
  short: "Add more sets. Until then, run:",
  slow: "Run the benchmarks again, and add that set.",
  missing: "If that is meant, add --allow-missing.",
  unit: `Give all sets in one unit. ${OUTGROWN}.`,
  timing: `Time the old code in the new way, and compare. ${OUTGROWN}.`,
  hardware: `Time the old code on the new GPU, and compare. ${OUTGROWN}, or with --allow-bias.`,
  order: "Add --order date to go by the dates, or --order given.",
};

/** A holdup in a phrase, without the names of its cases. */
export function describeTrendHoldup({ cause, series }: TrendHoldup, { sets }: Trend): string {
  const cases = plural(series.length, "case");
  const newest = sets.at(-1)?.label;
  const phrases = {
    short: `A change can be found only in a case that ${LEAST_SETS} sets have, and there are fewer for ${cases}`,
    slow: `${newest} is slower in ${cases}, and the next set will tell if that lasts`,
    missing: `${newest} lacks ${cases} that ran lately`,
    unit: `The unit or direction of ${cases} changed lately, so the figures do not compare`,
    timing: `The way of timing ${cases} changed lately, so the figures do not compare`,
    hardware: `The GPU model of ${cases} changed lately, so the figures do not compare`,
    order: `The sets' dates give another order, in which ${cases} would not pass`,
  };
  return phrases[cause];
}

export function nextStepsOfTrend(trend: Trend): Holdup[] {
  const { holdups, sets, launcher = [] } = trend;
  return holdups.map((holdup) => {
    const names = listSome(holdup.series.map(({ label }) => label), MOST_NAMED);
    const text = `${describeTrendHoldup(holdup, trend)}: ${names}. ${NEXT_STEPS[holdup.cause]}`;
    if (holdup.cause !== "short") return { text };
    return { text, command: joinWords([...launcher, "compare", sets[0]?.label ?? "", sets.at(-1)?.label ?? ""]) };
  });
}
