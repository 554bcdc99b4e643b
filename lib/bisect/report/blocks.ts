import type { Bisection, Culprit, OpenRange, SoughtChange, Step } from "../../compare/bisect/types.ts";
import type { CaseComparison, Comparison } from "../../compare/types.ts";
import { listSome, plural, quoted, shorten } from "../../core/text.ts";
import { formatPercent } from "../../core/units.ts";
import { type Banner, type Block, group, heading, paragraphs, right, tableOf } from "../../report/blocks.ts";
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

function short(commit: string): string {
  return commit.slice(0, 12);
}

function titleOf(commit: string, { messages }: BisectionContext): string {
  return `${short(commit)} ${shorten(messages.get(commit) ?? "", 80)}`;
}

/** The line of progress that says what the search will follow. */
export function describeSought({ changed, lead, direction }: SoughtChange): string {
  const change = `${quoted(lead.label)} is ${describeChange(lead)}`;
  if (changed.length === 1) return `The ends differ: ${change}.`;
  return `The ends differ: ${changed.length} cases are ${direction}. The steps follow the clearest: ${change}.`;
}

/** The line of progress after a step. */
export function describeStep(step: Step): string {
  const name = short(step.commit);
  if (step.verdict === "skipped") return `Stepping around ${name}, which ${step.detail}.`;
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

function caseTable(cases: readonly CaseComparison[]): Block {
  const figures = ["parent", "commit", "speedup"].map(right);
  const columns = [{ title: "case", wide: true }, ...figures, { title: "95% interval" }, { title: "verdict" }];
  const rows = cases.slice(0, MOST_ROWS).map((item) => [
    item.label,
    formatSide(item.reference, item.unit ?? ""),
    formatSide(item.candidate, item.unit ?? ""),
    item.speedup === undefined ? "" : formatRatio(item.speedup),
    formatCaseInterval(item),
    describeChange(item),
  ]);
  return group(tableOf(columns, rows), ...countOfRest(cases));
}

function remarksOn({ share, rest, cases }: Culprit, { direction }: SoughtChange): string[] {
  const change = direction === "slower" ? "slowdown" : "gain";
  const remarks = [`It explains ${formatPercent(share, 0)} of the ${change} between the ends.`];
  if (share > OVERSHOOT) remarks.push("So other commits work the other way.");
  for (const { good, bad } of rest) {
    remarks.push(`More of it lies in the range ${short(good)} ${short(bad)}. Bisect that too.`);
  }
  const others = cases.filter(({ verdict }) => verdict !== direction).map(({ label }) => quoted(label));
  if (others.length > 0) remarks.push(`It was not found to change ${listSome(others)}. Bisect again with --filter.`);
  return remarks;
}

/** The answer of a search, in a line. */
export function bannerOfAnswer(answer: Culprit | OpenRange, { lead, direction }: SoughtChange): Banner {
  if (answer.kind === "found") {
    const text = `${short(answer.commit)} makes ${quoted(answer.lead.label)} ${describeChange(answer.lead)}.`;
    return { kind: "banner", tone: direction, title: "FOUND", text };
  }
  const text = `${quoted(lead.label)} is ${describeChange(lead)}, and no single commit can be named.`;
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

function openBlocks(range: OpenRange, sought: SoughtChange, context: BisectionContext): Block[] {
  const { cause, candidates, merge } = range;
  const reasons = {
    skipped: "Commits that do not build or run hide the place. If --build or --bench can get past that, start again.",
    undecided: `The noise is too high to tell. ${moreRounds(context)}`,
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

/** Why there was no search. It follows the comparison of the ends. */
export function describeUnchanged({ counts }: Comparison, context: BisectionContext): string[] {
  const reason = counts.slower + counts.faster > 0
    ? "The ends differ only in the other direction. Leave out --find to search for that."
    : "The ends were not found to differ in speed, so there is nothing to search for.";
  return counts.inconclusive > 0 ? [reason, `More rounds may show a change. ${moreRounds(context)}`] : [reason];
}

/** The answer, and then the steps that led to it. */
export function blocksOfSearch(search: Extract<Bisection, { kind: "searched" }>, context: BisectionContext): Block[] {
  const { answer, steps } = search;
  const blocks = answer.kind === "found" ? culpritBlocks(answer, search, context) : openBlocks(answer, search, context);
  return [...blocks, ...stepBlocks(steps, context)];
}
