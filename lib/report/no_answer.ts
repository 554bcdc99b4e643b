// The ending of a script whose data cannot support a pass. Every judge words it through this file.
import { groupBy } from "../core/collections.ts";
import { countUnfinished, type ResultSet } from "../core/result_set.ts";
import { joinLines, plural, printable } from "../core/text.ts";
import { type Banner, paragraphs, type PlainBlock } from "./blocks.ts";
import type { Holdup, Test } from "./findings.ts";

/** The exit status. Status 1 comes before it. */
export const NO_ANSWER_STATUS = 3;

/** The `verdict` of a JSON report. */
export const NO_ANSWER_VERDICT = "no-answer";

/** The start of the headline. */
export const NO_ANSWER_TITLE = "NO ANSWER";

/** The status of a judge. A failure is an answer, whatever else is open. */
export function statusOf({ fails, isOpen }: { fails: boolean; isOpen: boolean }): number {
  if (fails) return 1;
  return isOpen ? NO_ANSWER_STATUS : 0;
}

/** How to finish each run among the sets that was interrupted, or lost processes. */
export function cutShort(sets: readonly ResultSet[]): Holdup[] {
  const byRun = groupBy(sets.filter(({ isCutShort }) => isCutShort), (set) => set.resumeCommand ?? set.source);
  return [...byRun.values()].map((ofRun) => {
    const [{ resumeCommand: command, source }] = ofRun;
    const lost = countUnfinished(ofRun);
    const cause = lost > 0 ? `${plural(lost, "process", "processes")} never ran` : `The run in ${source} has work left`;
    return command === undefined ? { text: `${cause}. Add --resume.` } : { text: `${cause}. To go on, run:`, command };
  });
}

export const DISTURBED: Holdup = {
  text: "The GPU stayed disturbed, which can hide a change. Run again when it is free and cool, or add --allow-bias.",
};

export function noAnswerBanner(text: string): Banner {
  return { kind: "banner", tone: "inconclusive", title: NO_ANSWER_TITLE, text };
}

export function holdupBlocks(holdups: readonly Holdup[]): PlainBlock[] {
  return holdups.flatMap(({ text, command }): PlainBlock[] =>
    command === undefined ? paragraphs([text]) : [{ kind: "text", text }, { kind: "command", text: command }]
  );
}

/** For a terminal. */
export function formatHoldups(holdups: readonly Holdup[]): string {
  const lines = holdups.flatMap(({ text, command }) => command === undefined ? [text] : [text, `  ${command}`]);
  return joinLines(lines.map(printable));
}

/** The test of a case, or of a whole run, that has no answer. CI shows it as an error. */
export function noAnswerTest(test: Pick<Test, "name" | "group">, why: string): Test {
  return { ...test, outcome: "error", type: NO_ANSWER_VERDICT, message: `${NO_ANSWER_TITLE}: ${why}` };
}
