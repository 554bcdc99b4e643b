// What a script that times sides into one folder does before it builds or runs anything.
import { describeSweep, type Sweep } from "../core/sweep/sweep.ts";
import { journalPath } from "../run/output.ts";
import { print } from "../system/terminal.ts";
import type { Gate } from "./judge_pairs.ts";
import { checkSweepFlags } from "./judge_sweep.ts";
import { checkReports, type ReportPaths } from "./report_files.ts";

/** The whole of a `--dry-run`. Gives the exit status. */
export function listWork(sweep: Sweep, sides: readonly string[]): number {
  for (const line of describeSweep(sweep, sides)) print(line);
  return 0;
}

/** Fails now if the findings could not be given as the flags ask. `prefix` is that of the journal. */
export async function checkEnding(
  sweep: Sweep,
  { gate, reports }: { gate: Gate; reports: ReportPaths },
  prefix: string,
): Promise<void> {
  checkSweepFlags(sweep, gate, reports);
  await checkReports(reports, [journalPath({ prefix })]);
}
