// The one ending of every script that gives verdicts.
import { printable } from "../core/text.ts";
import type { Findings } from "../report/findings.ts";
import { describeOrigin, judgedOf } from "../report/judged.ts";
import { formatHoldups, NO_ANSWER_STATUS, NO_ANSWER_TITLE } from "../report/no_answer.ts";
import { note, printText, stdoutHasColour, warn } from "../system/terminal.ts";
import { type ReportPaths, reportsToStdout, writeReports } from "./report_files.ts";

/** What was judged goes to stderr, since programs read the stdout of the scripts that replace an original. */
async function printFindings(findings: Findings): Promise<void> {
  const text = await findings.text(stdoutHasColour());
  printText(text);
  const origin = text && describeOrigin(judgedOf(findings.sets ?? []));
  if (origin) note(printable(origin));
}

/** Prints the findings, writes the reports and gives the exit status. Throws, after that, if no verdict can stand. */
export async function publish(findings: Findings, reports: ReportPaths = {}): Promise<number> {
  const { status, refusal, holdups = [], warnings, notes = [] } = findings;
  if (!reportsToStdout(reports)) await printFindings(findings);
  else if (findings.keepsText) note((await findings.text(false)).trimEnd());
  else if (status === NO_ANSWER_STATUS) note(`${NO_ANSWER_TITLE}: ${formatHoldups(holdups)}`.trimEnd());
  for (const warning of new Set(warnings)) warn(printable(warning));
  await writeReports(findings, reports);
  if (refusal) throw refusal;
  for (const line of notes) note(line);
  return status;
}
