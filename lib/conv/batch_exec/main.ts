import type { CompareOptions } from "../../compare/types.ts";
import type { JsonRecord } from "../../core/json.ts";
import { joinConcealed } from "../../core/words.ts";
import type { Gate } from "../../experiment/judge_pairs.ts";
import { measure, type Measured } from "../../experiment/measure.ts";
import { publish } from "../../experiment/publish.ts";
import { checkReports, type ReportPaths } from "../../experiment/report_files.ts";
import { withoutReplay } from "../../experiment/resuming.ts";
import type { RunSettings } from "../../experiment/run_settings.ts";
import { journalPath } from "../../run/output.ts";
import { sha256 } from "../../system/fingerprint.ts";
import { concealer } from "../../system/secrets.ts";
import { print } from "../../system/terminal.ts";
import { CONVOLUTIONS, formatCaseFacts } from "../subject.ts";
import { type Batch, type ListSettings, readBatch } from "./batch.ts";
import { checkCsvPath, followJournal, writeCsvs, writeRefusals } from "./csv_files.ts";
import { judgeBatch } from "./findings.ts";
import { type BatchCase, convProtocol } from "./jobs.ts";
import type { BatchSide } from "./sides.ts";

function inputsOf(cases: readonly BatchCase[]): JsonRecord {
  const inherited = Object.entries(Deno.env.toObject()).filter(([name]) => /^MIOPEN_(FIND|DEBUG)_/.test(name));
  return {
    commands: `hash ${sha256(cases.map(({ name }) => name).join("\n")).slice(0, 12)}`,
    environment: inherited.map((entry) => entry.join("=")).sort(),
  };
}

/** Runs the cases into the journal that `prefix` names, and keeps the CSVs in step with it. */
async function timeBatch(
  batch: Batch,
  run: RunSettings,
  { prefix, compare }: { prefix: string; compare: CompareOptions },
): Promise<Measured> {
  const { sides, cases, programs } = batch;
  const { rounds } = run;
  const jobs = cases.flatMap((item) => item.jobs);
  for (const { name } of sides) {
    programs.checkAny(jobs.filter((job) => job.sides.includes(name)).map(({ data }) => data.argv));
  }
  const draft = {
    tool: CONVOLUTIONS.tool,
    work: cases.map(({ id, name, group, jobs }) => ({ id, name, group, jobs })),
    settings: { ...batch.commands, env: sides.map(({ env }) => env) },
    inputs: inputsOf(cases),
    extra: formatCaseFacts(cases),
  };
  // Until a run with `--rounds auto` has ended, any case may get another round.
  const derived = followJournal(batch, rounds.kind === "auto" ? Infinity : rounds.count);
  const measured = await measure(draft, run, {
    protocol: convProtocol,
    subject: CONVOLUTIONS,
    outputs: [{ prefix, sides: sides.map(({ name }) => name), derived }],
    compare,
  });
  if (rounds.kind === "auto") writeCsvs(batch, measured.processes, 1);
  return measured;
}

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
    const variables = Object.entries(concealer().json(env)).map(([name, value]) => `${name}=${joinConcealed([value])}`);
    print([...variables, joinConcealed(concealer().json(argv))].join(" "));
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
  // A list of times is no verdict, and stands when it is finished.
  const due = settings.sides.filter(({ converts }) => !converts).length > 1 ? withoutReplay(run, [prefix]) : run;
  const measured = await timeBatch(batch, due, { prefix, compare: gate.compare });
  return await publish(judgeBatch(batch, measured, { gate, top }), settings.reports);
}
