// The judge of a sweep: it names winners, and judges no change.
import { listFailures, tune, type TunedCase, type Tuning } from "../compare/tuning.ts";
import type { CompareOptions } from "../compare/types.ts";
import { distinct, groupBy } from "../core/collections.ts";
import { UserError } from "../core/errors.ts";
import { countUnfinished, type ResultSet } from "../core/result_set.ts";
import { isTuning, type Sweep, type SweepSide } from "../core/sweep/sweep.ts";
import { listSome } from "../core/text.ts";
import type { Findings, Holdup } from "../report/findings.ts";
import { cutShort, DISTURBED, statusOf } from "../report/no_answer.ts";
import { formatTerminal } from "../report/terminal.ts";
import { blocksOfSweep } from "../report/tuning/blocks.ts";
import type { Gate } from "./judge_pairs.ts";
import type { ReportPaths } from "./report_files.ts";

/** Fails now on a flag that a sweep cannot honour, or that needs one. */
export function checkSweepFlags(sweep: Sweep, { failOn = [], compare }: Gate, reports: ReportPaths): void {
  if (!isTuning(sweep)) {
    if (reports.winners === undefined) return;
    throw new UserError("--winners has no parameters to name. Add --param NAME=A,B.");
  }
  const unfit = (["bencher", "github-benchmark", "svg"] as const).find((name) => reports[name] !== undefined);
  if (unfit) throw new UserError(`--${unfit} cannot show a sweep. Use --html, --markdown, --csv or --winners.`);
  const isGiven = {
    "--fail-on": failOn.length > 0,
    "--method": compare.method,
    "--multitest": compare.correction,
    "--allow-missing": compare.allowMissing,
  };
  const [idle] = Object.entries(isGiven).find(([, given]) => given) ?? [];
  if (idle) {
    throw new UserError(`${idle} has no meaning in a sweep, which names winners by its own rule. Leave it out.`);
  }
}

/** Says in which cases the rounds ran out, and how to add some. */
function describeOpen(open: readonly TunedCase[], sets: readonly ResultSet[]): Holdup {
  const cause = `The rounds ran out before the winner's lead was settled in ${
    listSome(open.map(({ label }) => label))
  }.`;
  const command = sets[0]?.resumeCommand;
  if (command === undefined) return { text: `${cause} Give --rounds auto for as many as it takes.` };
  return { text: `${cause} For more rounds, run:`, command };
}

const UNCLEAR = {
  unit: ["The sides differ in the unit or direction of", "Give all in one unit."],
  mixed: ["Plainly different problems share a name in", "Give each a name or a column of its own, or use --case."],
  coarse: ["The figures are printed too coarsely to part the best sides in", "Print more digits, or a smaller unit."],
  unproven: ["The checks cannot show that the best side does the work in", ""],
} as const;

/** Why some cases can have no winner, however many rounds are added. */
export function describeUnclear(cases: readonly TunedCase[]): Holdup[] {
  return [...groupBy(cases, ({ unclear }) => unclear)].flatMap(([unclear, held]) => {
    if (unclear === undefined) return [];
    const [cause, advice] = UNCLEAR[unclear];
    const steps = advice || distinct(held.map(({ win }) => win?.winner.result.unproven)).join(" ");
    return { text: `${cause} ${listSome(held.map(({ label }) => label))}. ${steps}` };
  });
}

function holdupsOf({ cases, unsure }: Tuning, sets: readonly ResultSet[], { allowBias }: CompareOptions): Holdup[] {
  const holdups = cutShort(sets);
  if (holdups.length === 0 && unsure.length > 0) holdups.push(describeOpen(unsure, sets));
  if (!allowBias && sets.some(({ isDisturbed }) => isDisturbed)) holdups.push(DISTURBED);
  return [...holdups, ...describeUnclear(cases)];
}

/** An open lead that holds up no answer is still worth a warning. */
function doubtsOf({ cases }: Tuning, sets: readonly ResultSet[], holdups: readonly Holdup[]): string[] {
  const doubts = distinct(sets.flatMap(({ warnings = [] }) => warnings));
  // A failure comes before a holdup, which is then still worth knowing.
  if (holdups.length === 0) doubts.push(...describeUnclear(cases).map(({ text }) => text));
  const open = cases.filter(({ win }) => win?.isOpen);
  if (open.length === 0 || holdups.length > 0) return doubts;
  const { text, command } = describeOpen(open, sets);
  return [...doubts, command === undefined ? text : `${text} ${command}`];
}

export interface SweepFindings extends Findings {
  tuning: Tuning;
}

/**
 * Names each case's winner. The status is 1 if a side failed or nothing won. A tie is an answer, unless the tied side
 * may be far better. `sides` include those never timed.
 */
export function judgeSweep(
  sets: readonly ResultSet[],
  { compare }: Gate,
  { sweep, sides }: { sweep: Sweep; sides: readonly SweepSide[] },
): SweepFindings {
  const tuning = tune(sets, { sides, cases: sweep.cases, compare });
  const hasWinner = tuning.cases.some(({ win }) => win);
  const fails = listFailures(tuning).length > 0 || (!hasWinner && countUnfinished(sets) === 0);
  const holdups = fails ? [] : holdupsOf(tuning, sets, compare);
  const warnings = doubtsOf(tuning, sets, holdups);
  const context = { parameters: sweep.parameters, warnings, holdups, sets };
  return {
    tuning,
    status: statusOf({ fails, isOpen: holdups.length > 0 }),
    holdups,
    warnings,
    text: (colour) => formatTerminal(blocksOfSweep(tuning, { holdups }), colour),
    sets,
    keepsText: true,
    content: async () => (await import("../report/tuning/content.ts")).contentOfSweep(tuning, context),
  };
}
