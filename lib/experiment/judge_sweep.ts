// The judge of a sweep: it names winners, and judges no change.
import { listFailures, tune, type Tuning } from "../compare/tuning.ts";
import { distinct } from "../core/collections.ts";
import { UserError } from "../core/errors.ts";
import { countUnfinished, type ResultSet } from "../core/result_set.ts";
import { isTuning, type Sweep, type SweepSide } from "../core/sweep/sweep.ts";
import { listSome } from "../core/text.ts";
import type { Findings } from "../report/findings.ts";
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
  const isGiven = { "--fail-on": failOn.length > 0, "--method": compare.method, "--multitest": compare.correction };
  const [idle] = Object.entries(isGiven).find(([, given]) => given) ?? [];
  if (idle) {
    throw new UserError(`${idle} has no meaning in a sweep, which names winners by its own rule. Leave it out.`);
  }
}

function doubtsOf({ cases }: Tuning, sets: readonly ResultSet[]): string[] {
  const doubts = distinct(sets.flatMap(({ warnings = [] }) => warnings));
  const open = cases.filter(({ win }) => win?.isOpen).map(({ name }) => name);
  if (open.length === 0) return doubts;
  const resume = sets[0]?.resumeCommand;
  const advice = resume ? `For more rounds, run: ${resume}` : "Give --rounds auto for as many as it takes.";
  return [...doubts, `The rounds ran out before the winner's lead was settled in ${listSome(open)}. ${advice}`];
}

export interface SweepFindings extends Findings {
  tuning: Tuning;
}

/** Names each case's winner. The status is 1 if a side failed or nothing won. `sides` include those never timed. */
export function judgeSweep(
  sets: readonly ResultSet[],
  { compare }: Gate,
  { sweep, sides }: { sweep: Sweep; sides: readonly SweepSide[] },
): SweepFindings {
  const tuning = tune(sets, { sides, cases: sweep.cases, compare });
  const warnings = doubtsOf(tuning, sets);
  const hasWinner = tuning.cases.some(({ win }) => win);
  const context = { parameters: sweep.parameters, warnings, sets };
  return {
    tuning,
    status: listFailures(tuning).length > 0 || !hasWinner ? 1 : 0,
    unfinished: countUnfinished(sets),
    warnings,
    text: (colour) => formatTerminal(blocksOfSweep(tuning), colour),
    keepsText: true,
    content: async () => (await import("../report/tuning/content.ts")).contentOfSweep(tuning, context),
  };
}
