import { casesToSearch, directionByLimit, unjudgedOf } from "../../compare/bisect/reading.ts";
import type { Bisection, Culprit, OpenRange, SoughtChange, Step } from "../../compare/bisect/types.ts";
import { type CaseComparison, type Comparison, isChange } from "../../compare/types.ts";
import { groupBy } from "../../core/collections.ts";
import { right } from "../../core/table.ts";
import { listSome, plural, quoted, shorten, shortHash } from "../../core/text.ts";
import { formatPercent } from "../../core/units.ts";
import { type Banner, type Block, group, heading, paragraphs, tableOf } from "../../report/blocks.ts";
import type { Holdup } from "../../report/findings.ts";
import { holdupBlocks, noAnswerBanner } from "../../report/no_answer.ts";
import { describeHoldup } from "../../report/pairs/holdups.ts";
import { describeChange, formatCaseInterval, formatRatio, formatSide } from "../../report/wording.ts";

/** What the words need beside the bisection. */
export interface BisectionContext {
  /** The first line of each commit's message. */
  messages: ReadonlyMap<string, string>;
  /** Under `--rounds auto`, a resumed search may add rounds. */
  hasAutoRounds: boolean;
}

const MOST_ROWS = 20;
/** Beyond this, a share is more than noise above the whole. */
const OVERSHOOT = 1.5;

function titleOf(commit: string, { messages }: BisectionContext): string {
  return `${shortHash(commit)} ${shorten(messages.get(commit) ?? "", 80)}`;
}

/** As `describeChange`, but the time limit counts as slow. */
function describeLead(item: CaseComparison): string {
  const direction = directionByLimit(item);
  if (direction === undefined) return describeChange(item);
  return direction === "slower" ? "so slow that it passes the time limit" : "fast enough to end within the time limit";
}

/** The line of progress that says what the search will follow. */
export function describeSought({ changed, lead, direction }: SoughtChange): string {
  const change = `${quoted(lead.label)} is ${describeLead(lead)}`;
  if (changed.length === 1) return `The ends differ: ${change}.`;
  return `The ends differ: ${changed.length} cases are ${direction}. The steps follow the clearest: ${change}.`;
}

/** The line of progress after a step. */
export function describeStep(step: Step): string {
  const name = shortHash(step.commit);
  if (step.verdict === "skipped") return `Stepping around ${name}, which ${step.detail}.`;
  if ("pastLimit" in step && step.pastLimit) return `${name} passes the time limit, and so is ${step.verdict}.`;
  return `${name} is ${step.verdict} after ${plural(step.rounds, "round")}.`;
}

function countOfRest({ length }: readonly unknown[]): Block[] {
  return paragraphs(length > MOST_ROWS ? [`and ${length - MOST_ROWS} more`] : []);
}

function stepBlocks(steps: readonly Step[], context: BisectionContext): Block[] {
  const rows = steps.map((
    step,
  ) => [step.verdict, "rounds" in step ? `${step.rounds}` : "", titleOf(step.commit, context)]);
  return steps.length > 0 ? [tableOf([{ title: "step" }, right("rounds"), { title: "commit", wide: true }], rows)] : [];
}

function caseTable(cases: readonly CaseComparison[], sides: readonly string[] = ["parent", "commit"]): Block {
  const figures = [...sides, "speedup"].map(right);
  const columns = [{ title: "case", wide: true }, ...figures, { title: "95% interval" }, { title: "verdict" }];
  const rows = cases.slice(0, MOST_ROWS).map((item) => [
    item.label,
    formatSide(item.reference, item.unit ?? ""),
    formatSide(item.candidate, item.unit ?? ""),
    item.speedup === undefined ? "" : formatRatio(item.speedup),
    formatCaseInterval(item),
    describeLead(item),
  ]);
  return group(tableOf(columns, rows), ...countOfRest(cases));
}

function remarksOn({ share, rest, cases }: Culprit, { direction }: SoughtChange): string[] {
  if (share === undefined) return ["The time limit hides its share of the change. A higher --timeout would show it."];
  const change = direction === "slower" ? "slowdown" : "gain";
  const remarks = [`It explains ${formatPercent(share, 0)} of the ${change} between the ends.`];
  if (share > OVERSHOOT) remarks.push("So other commits work the other way.");
  for (const { good, bad } of rest) {
    remarks.push(`More of it lies in the range ${shortHash(good)} ${shortHash(bad)}. Bisect that too.`);
  }
  const others = cases.filter(({ verdict }) => verdict !== direction).map(({ label }) => quoted(label));
  if (others.length > 0) remarks.push(`It was not found to change ${listSome(others)}. Bisect again with --filter.`);
  return remarks;
}

/** The answer of a search, in a line. */
export function bannerOfAnswer(answer: Culprit | OpenRange, { lead, direction }: SoughtChange): Banner {
  if (answer.kind === "found") {
    const text = `${shortHash(answer.commit)} makes ${quoted(answer.lead.label)} ${describeLead(answer.lead)}.`;
    return { kind: "banner", tone: direction, title: "FOUND", text };
  }
  const text = `${quoted(lead.label)} is ${describeLead(lead)}, and no single commit can be named.`;
  return { kind: "banner", tone: "inconclusive", title: "OPEN", text };
}

function culpritBlocks(culprit: Culprit, sought: SoughtChange, context: BisectionContext): Block[] {
  const { commit, merge } = culprit;
  const identity = [`commit ${commit}`, `    ${context.messages.get(commit) ?? ""}`];
  if (merge) identity.push(`It came in with ${titleOf(merge, context)}`);
  return [
    group(bannerOfAnswer(culprit, sought), ...paragraphs(identity)),
    caseTable(culprit.cases),
    group(...paragraphs([...remarksOn(culprit, sought), ...culprit.notes ?? []])),
  ];
}

function moreRounds({ hasAutoRounds }: BisectionContext): string {
  return hasAutoRounds
    ? "Go on with --resume and a higher --max-rounds or --max-time."
    : "Start again with --rounds auto.";
}

function openBlocks(
  range: OpenRange,
  sought: SoughtChange & { steps: readonly Step[] },
  context: BisectionContext,
): Block[] {
  const { cause, candidates, merge } = range;
  const isCoarse = sought.steps.some((step) =>
    step.verdict === "undecided" && step.isCoarse && candidates.includes(step.commit)
  );
  const reasons = {
    skipped: "Commits that do not build or run hide the place. If --build or --bench can get past that, start again. " +
      "If the cause has passed, add --resume --retry-failed.",
    undone: "The first candidate makes such a change, but later commits take much of it back, so what stands may be " +
      "another's. Bisect from that commit on, with --find set to each direction.",
    undecided: isCoarse
      ? "The figures have too few digits to tell. Print more digits, or a smaller unit, and start again."
      : `The noise is too high to tell. ${moreRounds(context)}`,
    unconfirmed: "The steps led to no commit that plainly explains a tenth of it. The change may be spread over " +
      `many commits, or the noise may be too high. ${moreRounds(context)}`,
  };
  const lines = [reasons[cause]];
  if (merge) lines.push(`The change came in with ${titleOf(merge, context)}`);
  const titles = candidates.slice(0, MOST_ROWS).map((commit) => titleOf(commit, context));
  return [
    group(bannerOfAnswer(range, sought), ...paragraphs(lines)),
    group(
      heading(`${plural(candidates.length, "candidate")}, oldest first`),
      ...paragraphs(titles),
      ...countOfRest(candidates),
    ),
  ];
}

function hasChanged(item: CaseComparison): boolean {
  return isChange(item.verdict) || directionByLimit(item) !== undefined;
}

/** Why there was no search. It follows the comparison of the ends. */
export function describeUnchanged(ends: Comparison): string {
  if (casesToSearch(ends).some(hasChanged)) {
    return "The ends differ only in the other direction. Leave out --find to search for that.";
  }
  return ends.cases.some(hasChanged)
    ? "The ends differ only outside the gate. Choose those cases with --filter to search for that."
    : "The ends are alike in speed, so there is nothing to search for.";
}

/** Why the ends were not shown to be alike, and what would settle it. */
export function holdupsOfEnds(ends: Comparison, context: BisectionContext): Holdup[] {
  const byVerdict = groupBy(unjudgedOf(ends), ({ verdict, unclear }) => verdict === "inconclusive" && !unclear);
  const holdups = [...byVerdict].map(([isOpen, cases]): Holdup => {
    const names = listSome(cases.map(({ label, note }) => `${quoted(label)}${note && !isOpen ? ` (${note})` : ""}`));
    if (!isOpen) {
      return { text: `The ends could not be compared in ${names}. Mend that, or choose other cases with --filter.` };
    }
    return { text: `The noise may hide a change in ${names}. ${moreRounds(context)} Or raise --threshold.` };
  });
  const biases = ends.holdups.filter(({ cases }) => cases.length === 0);
  return [...holdups, ...biases.map((holdup) => ({ text: `Run it again, since ${describeHoldup(holdup, ends)}.` }))];
}

/** The headline of ends that may or may not differ, with its reasons. */
export function blocksOfNoAnswer(ends: Comparison, context: BisectionContext): Block[] {
  const banner = noAnswerBanner("The ends were not found to differ, but neither were they shown to be alike.");
  return [group(banner, ...holdupBlocks(holdupsOfEnds(ends, context))), caseTable(unjudgedOf(ends), ["GOOD", "BAD"])];
}

/** The answer, and then the steps that led to it. */
export function blocksOfSearch(search: Extract<Bisection, { kind: "searched" }>, context: BisectionContext): Block[] {
  const { answer, steps } = search;
  const blocks = answer.kind === "found" ? culpritBlocks(answer, search, context) : openBlocks(answer, search, context);
  const reverted = search.reverted.map(({ commit, goneAt }) =>
    `${titleOf(commit, context)} made such a change too, but that is gone by ${shortHash(goneAt)}.`
  );
  return [...blocks, ...paragraphs(reverted), ...stepBlocks(steps, context)];
}
