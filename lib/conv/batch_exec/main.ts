import { formatVariables, joinWords } from "../../core/words.ts";
import type { Gate } from "../../experiment/judge_pairs.ts";
import { publish } from "../../experiment/publish.ts";
import { checkReports, type ReportPaths } from "../../experiment/report_files.ts";
import type { RunSettings } from "../../experiment/run_settings.ts";
import { journalPath } from "../../run/output.ts";
import { print } from "../../system/terminal.ts";
import { type ListSettings, readBatch } from "./batch.ts";
import { checkCsvPath, writeRefusals } from "./csv_files.ts";
import { judgeBatch } from "./findings.ts";
import type { BatchCase } from "./jobs.ts";
import type { BatchSide } from "./sides.ts";
import { timeBatch } from "./timing.ts";

export interface BatchSettings {
  list: ListSettings;
  sides: readonly BatchSide[];
  /** Starts the names of the journal and the logs. */
  prefix: string;
  run: RunSettings;
  dryRun: boolean;
  /** Rows in the summary's tables; 0 means all. */
  top: number;
  gate: Gate;
  reports: ReportPaths;
}

async function checkOutputs({ list, sides, prefix, reports }: BatchSettings): Promise<void> {
  const csvs = sides.map(({ csv }) => csv);
  for (const csv of csvs) await checkCsvPath(csv, list.path);
  await checkReports(reports, [list.path, journalPath({ prefix }), ...csvs]);
}

function printCommands(cases: readonly BatchCase[]): void {
  for (const { data: { env, argv } } of cases.flatMap(({ jobs }) => jobs)) {
    print(formatVariables(Object.entries(env)) + joinWords(argv));
  }
}

/** Times a list's commands into CSVs, ranks them, and judges any further sides. Gives the exit status. */
export async function runBatch(settings: BatchSettings): Promise<number> {
  const { prefix, run, dryRun, gate, top } = settings;
  if (!dryRun) await checkOutputs(settings);
  const batch = readBatch(settings.list, settings.sides, run.rounds);
  if (dryRun) {
    printCommands(batch.cases);
    return batch.hasRefusals ? 1 : 0;
  }
  if (batch.cases.length === 0) {
    writeRefusals(batch, prefix);
    return 1;
  }
  const measured = await timeBatch(batch, run, { prefix, compare: gate.compare });
  return await publish(judgeBatch(batch, measured, { gate, top }), settings.reports);
}
