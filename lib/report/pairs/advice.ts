import type { Comparison } from "../../compare/types.ts";
import { plural } from "../../core/text.ts";

/** How the user of a script that has the runner's flags gets more rounds. */
export const AUTO_ROUNDS_ADVICE = "Run again with --rounds auto.";
const MORE_ROUNDS = "Run both sides in turn more times.";

/** What to do next, and the command line that does it, where one is known. */
export interface Advice {
  text: string;
  command?: string;
}

/** How to settle the inconclusive cases. `moreRounds` is a sentence that suits the user's script. */
export function adviceOf(comparisons: readonly Comparison[], moreRounds: string = MORE_ROUNDS): Advice | undefined {
  const unsettled = comparisons.filter(({ counts }) => counts.inconclusive > 0);
  const open = unsettled.flatMap(({ cases }) => cases.filter(({ verdict }) => verdict === "inconclusive"));
  const count = new Set(open.map(({ group, name }) => `${group}\n${name}`)).size;
  const which = count === 1 ? "the inconclusive case" : `the ${plural(count, "inconclusive case")}`;
  // Resuming one of two separate runs adds no round that both sides share.
  const commands = new Set(
    unsettled.flatMap(({ reference, candidate }) => [reference.resumeCommand, candidate.resumeCommand]),
  );
  const [command] = commands;
  if (commands.size === 1 && command !== undefined) return { text: `To add rounds for ${which}, run:`, command };
  // With one process a side, a warning gives this advice already.
  if (open.every(({ noiseUnknown }) => noiseUnknown)) return undefined;
  return {
    text: `More rounds would narrow ${which}. ${moreRounds} A larger --threshold widens what counts as the same.`,
  };
}
