import { isGated } from "../../compare/case_rules.ts";
import { setsOf } from "../../compare/order.ts";
import type { CaseComparison, Comparison } from "../../compare/types.ts";
import { plural } from "../../core/text.ts";
import type { Holdup } from "../findings.ts";

/** How the user of a script that has the runner's flags gets more rounds. */
export const AUTO_ROUNDS_ADVICE = "Run again with --rounds auto.";
const MORE_ROUNDS = "Run both sides in turn more times.";

/** The command that gives the comparisons more rounds. Resuming one of two separate runs adds none that both share. */
function sharedCommand(comparisons: readonly Comparison[]): string | undefined {
  const sets = setsOf(comparisons);
  const [first] = sets;
  const isOneRun = sets.every((set) =>
    set.resumeCommand === first?.resumeCommand && set.startedAt === first?.startedAt
  );
  return isOneRun ? first?.resumeCommand : undefined;
}

function isUnsettled(item: CaseComparison): boolean {
  const { verdict, holdup, unclear } = item;
  if (!isGated(item)) return false;
  return (verdict === "inconclusive" && !unclear) || holdup === "failing";
}

/** How to settle the inconclusive cases. `moreRounds` is a sentence that suits the user's script. */
export function adviceOf(comparisons: readonly Comparison[], moreRounds: string = MORE_ROUNDS): Holdup | undefined {
  const unsettled = comparisons.filter(({ cases }) => cases.some(isUnsettled));
  const open = unsettled.flatMap(({ cases }) => cases.filter(isUnsettled));
  const count = new Set(open.map(({ group, name }) => `${group}\n${name}`)).size;
  const which = count === 1 ? "the inconclusive case" : `the ${plural(count, "inconclusive case")}`;
  const command = sharedCommand(unsettled);
  if (command !== undefined) return { text: `To add rounds for ${which}, run:`, command };
  // With one process a side, a warning gives this advice already. That is enough where the answer does not wait for it.
  if (open.every(({ noiseUnknown, holdup }) => noiseUnknown && !holdup)) return undefined;
  return {
    text: `More rounds would narrow ${which}. ${moreRounds} A larger --threshold widens what counts as the same.`,
  };
}
