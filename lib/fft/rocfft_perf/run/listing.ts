import { joinLines } from "../../../core/text.ts";
import { printText, stdoutClosed } from "../../../system/terminal.ts";
import { formatProblemJson, formatProblemRecord } from "../../listing.ts";
import type { Problem } from "../../problem.ts";

const LINES_AT_ONCE = 64;

/** Prints problems as they come, and stops once nobody reads them. */
export function listProblems(problems: Iterable<Problem>, { json }: { json: boolean }): void {
  const format = json ? formatProblemJson : formatProblemRecord;
  const lines: string[] = [];
  for (const problem of problems) {
    lines.push(format(problem));
    if (lines.length < LINES_AT_ONCE) continue;
    printText(joinLines(lines.splice(0)));
    if (stdoutClosed()) return;
  }
  printText(joinLines(lines));
}
