import type { Bisection, Culprit, OpenRange, Step, Subject } from "../../compare/bisect/types.ts";
import type { CaseComparison } from "../../compare/types.ts";
import { formatTable } from "../../core/table.ts";
import { joinLines, listSome, plural, printable, quoted, shorten } from "../../core/text.ts";
import { formatPercent } from "../../core/units.ts";
import { formatTerminal, paintHeading } from "../../report/terminal.ts";
import { describeChange, formatCaseInterval, formatRatio, formatSide } from "../../report/wording.ts";

export interface BisectionStyle {
  /** The first line of each commit's message. */
  subjects: ReadonlyMap<string, string>;
  /** Under `--rounds auto`, a resumed search may add rounds. */
  hasAutoRounds: boolean;
  colour: boolean;
}

const MOST_ROWS = 20;
/** Beyond this, a share is more than noise above the whole. */
const OVERSHOOT = 1.5;

function short(commit: string): string {
  return commit.slice(0, 12);
}

function titleOf(commit: string, { subjects }: BisectionStyle): string {
  return `${short(commit)} ${shorten(subjects.get(commit) ?? "", 80)}`;
}

/** The line of progress that says what the search will follow. */
export function describeSubject({ changed, lead, direction }: Subject): string {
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

function withoutExcess(lines: readonly string[]): string[] {
  return lines.length <= MOST_ROWS
    ? [...lines]
    : [...lines.slice(0, MOST_ROWS), `and ${lines.length - MOST_ROWS} more`];
}

function stepTable(steps: readonly Step[], style: BisectionStyle): string[] {
  const columns = [{ title: "step" }, { title: "rounds", align: "right" as const }, { title: "commit" }];
  const rows = steps.map((
    step,
  ) => [step.verdict, "rounds" in step ? String(step.rounds) : "", titleOf(step.commit, style)]);
  return steps.length > 0 ? formatTable(columns, rows) : [];
}

function caseTable(cases: readonly CaseComparison[]): string[] {
  const figures = ["parent", "commit", "speedup"].map((title) => ({ title, align: "right" as const }));
  const rows = cases.map((item) => [
    item.label,
    formatSide(item.reference, item.unit ?? ""),
    formatSide(item.candidate, item.unit ?? ""),
    item.speedup === undefined ? "" : formatRatio(item.speedup),
    formatCaseInterval(item),
    describeChange(item),
  ]);
  return withoutExcess(
    formatTable([{ title: "case" }, ...figures, { title: "95% interval" }, { title: "verdict" }], rows),
  );
}

function remarksOn({ share, rest, cases }: Culprit, { direction }: Subject): string[] {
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

function culpritBlocks(culprit: Culprit, subject: Subject, style: BisectionStyle): string[][] {
  const { commit, lead, merge } = culprit;
  const heading = `FOUND: ${short(commit)} makes ${quoted(lead.label)} ${describeChange(lead)}.`;
  const identity = [`commit ${commit}`, `    ${style.subjects.get(commit) ?? ""}`];
  if (merge) identity.push(`It came in with ${titleOf(merge, style)}`);
  return [
    [paintHeading(heading, subject.direction, style.colour), ...identity.map(printable)],
    caseTable(culprit.cases),
    remarksOn(culprit, subject),
  ];
}

function moreRounds({ hasAutoRounds }: BisectionStyle): string {
  return hasAutoRounds
    ? "Go on with --resume and a higher --max-rounds or --max-time."
    : "Start again with --rounds auto.";
}

function openBlocks({ cause, candidates, merge }: OpenRange, { lead }: Subject, style: BisectionStyle): string[][] {
  const heading = `OPEN: ${quoted(lead.label)} is ${describeChange(lead)}, and no single commit can be named.`;
  const reasons = {
    skipped: "Commits that do not build or run hide the place. If --build or --bench can get past that, start again.",
    undecided: `The noise is too high to tell. ${moreRounds(style)}`,
    unconfirmed: "The steps led to no commit that plainly explains a tenth of it. The change may be spread over " +
      `many commits, or the noise may be too high. ${moreRounds(style)}`,
  };
  const lines = [paintHeading(heading, "inconclusive", style.colour), reasons[cause]];
  if (merge) lines.push(printable(`The change came in with ${titleOf(merge, style)}`));
  const titles = candidates.map((commit) => printable(titleOf(commit, style)));
  return [lines, [`${plural(candidates.length, "candidate")}, oldest first:`, ...withoutExcess(titles)]];
}

function blocksOf(bisection: Bisection, style: BisectionStyle): string[][] {
  if (bisection.kind === "searched") {
    const { answer, steps } = bisection;
    const blocks = answer.kind === "found"
      ? culpritBlocks(answer, bisection, style)
      : openBlocks(answer, bisection, style);
    return [...blocks, stepTable(steps, style)];
  }
  const { counts } = bisection.ends;
  const closing = counts.slower + counts.faster > 0
    ? ["The ends differ only in the other direction. Leave out --find to search for that."]
    : ["The ends were not found to differ in speed, so there is nothing to search for."];
  if (counts.inconclusive > 0) closing.push(`More rounds may show a change. ${moreRounds(style)}`);
  return [[formatTerminal(bisection.ends, style).trimEnd()], closing];
}

/** The answer, and then the steps that led to it. */
export function formatBisection(bisection: Bisection, style: BisectionStyle): string {
  return blocksOf(bisection, style).filter((lines) => lines.length > 0).map(joinLines).join("\n");
}
