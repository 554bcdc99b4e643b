// The last stage of a sweep, in the place of `conclude`: it names winners, and judges no change.
import { stoppingRuleOf } from "../compare/stopping.ts";
import { tune, type Tuning } from "../compare/tuning.ts";
import { distinct } from "../core/collections.ts";
import { UserError } from "../core/errors.ts";
import type { ResultSet } from "../core/result_set.ts";
import type { SweepSide } from "../core/sweep/sides.ts";
import { isTuning, type Sweep } from "../core/sweep/sweep.ts";
import { listSome, printable } from "../core/text.ts";
import { type Format, FORMATS } from "../report/formats.ts";
import { listFailures } from "../report/tuning/summary.ts";
import { formatTuningTerminal } from "../report/tuning/text.ts";
import { formatWinners } from "../report/tuning/winners.ts";
import { note, printText, warn } from "../system/terminal.ts";
import type { ConcludeOptions } from "./findings.ts";
import { checkReportPaths, reportsToStdout, writeReport } from "./report_files.ts";

const SWEEP_FORMATS: readonly Format[] = ["json", "csv", "markdown", "html"];

export interface TuningOptions extends ConcludeOptions {
  /** The file of `--winners`. */
  winners?: string;
}

/** Fails now on a flag that a sweep cannot honour, or that needs one. `inputs` are files that no report may replace. */
export function checkTuningReports(sweep: Sweep, options: TuningOptions, inputs: readonly string[]): void {
  const { reports = {}, failOn = [], compare = {}, winners } = options;
  if (!isTuning(sweep)) {
    if (winners === undefined) return;
    throw new UserError("--winners has no parameters to name. Add --param NAME=A,B.");
  }
  const others = [...Object.keys(FORMATS) as Format[], "svg" as const].filter((name) => reports[name] !== undefined);
  const unwritten = others.find((name) => !SWEEP_FORMATS.some((format) => format === name));
  if (unwritten) {
    throw new UserError(`--${unwritten} cannot show a sweep. Use --html, --markdown, --csv or --winners.`);
  }
  const isGiven = { "--fail-on": failOn.length > 0, "--method": compare.method, "--multitest": compare.correction };
  const [idle] = Object.entries(isGiven).find(([, given]) => given) ?? [];
  if (idle) {
    throw new UserError(`${idle} has no meaning in a sweep, which names winners by its own rule. Leave it out.`);
  }
  if (winners !== undefined) checkReportPaths(reports, inputs, [{ flag: "--winners", path: winners }]);
}

function doubtsOf({ cases }: Tuning, sets: readonly ResultSet[]): string[] {
  const doubts = distinct(sets.flatMap(({ warnings = [] }) => warnings));
  const open = cases.filter(({ win }) => win?.isOpen).map(({ name }) => name);
  if (open.length === 0) return doubts;
  const resume = sets[0]?.resumeCommand;
  const advice = resume ? `For more rounds, run: ${resume}` : "Give --rounds auto for as many as it takes.";
  return [...doubts, `The rounds ran out before the winner's lead was settled in ${listSome(open)}. ${advice}`];
}

/** Names the winners, prints them and writes the reports. Gives 1 if a side failed or nothing won, and else 0. */
export async function concludeTuning(
  sets: readonly ResultSet[],
  { sweep, sides }: { sweep: Sweep; sides: readonly SweepSide[] },
  { reports = {}, compare, winners }: TuningOptions,
): Promise<number> {
  const tuning = tune(sets, { sides, cases: sweep.cases, rule: stoppingRuleOf(compare) });
  const warnings = doubtsOf(tuning, sets);
  const text = formatTuningTerminal(tuning);
  if (reportsToStdout(reports) || winners === "-") note(text.trimEnd());
  else printText(text);
  for (const warning of warnings) warn(printable(warning));

  for (const path of distinct([winners, reports.json])) writeReport(path, formatWinners(tuning, warnings));
  if (reports.csv !== undefined) {
    const { formatTuningCsv } = await import("../report/tuning/csv.ts");
    writeReport(reports.csv, formatTuningCsv(tuning));
  }
  if (reports.markdown !== undefined) {
    const { formatTuningMarkdown } = await import("../report/tuning/markdown.ts");
    writeReport(reports.markdown, formatTuningMarkdown(tuning, warnings));
  }
  if (reports.html !== undefined) {
    const { formatTuningHtml } = await import("../report/tuning/page.ts");
    writeReport(
      reports.html,
      formatTuningHtml(tuning, { parameters: sweep.parameters, warnings, specs: sets[0]?.specs }),
    );
  }
  const hasWinner = tuning.cases.some(({ win }) => win);
  return listFailures(tuning).length > 0 || !hasWinner ? 1 : 0;
}
