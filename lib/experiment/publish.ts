// The one ending of every script that gives verdicts.
import { UserError } from "../core/errors.ts";
import { plural, printable } from "../core/text.ts";
import type { Findings } from "../report/findings.ts";
import { note, printText, stdoutHasColour, warn } from "../system/terminal.ts";
import { type ReportPaths, reportsToStdout, writeReports } from "./report_files.ts";

/** Prints the findings, writes the reports and gives the exit status. Throws, after that, if no verdict can stand. */
export async function publish(findings: Findings, reports: ReportPaths = {}): Promise<number> {
  const { status, refusal, unfinished = 0, warnings, notes = [] } = findings;
  if (!reportsToStdout(reports)) printText(findings.text(stdoutHasColour()));
  else if (findings.keepsText) note(findings.text(false).trimEnd());
  for (const warning of new Set(warnings)) warn(printable(warning));
  await writeReports(findings, reports);
  if (unfinished > 0) {
    const lost = plural(unfinished, "process", "processes");
    throw new UserError(`${lost} never ran, so the verdict is not final. Add --resume.`, { exitCode: 2 });
  }
  if (refusal) throw refusal;
  for (const line of notes) note(line);
  return status;
}
