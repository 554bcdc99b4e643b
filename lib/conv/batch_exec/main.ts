import { UserError } from "../../core/errors.ts";
import type { JsonRecord } from "../../core/json.ts";
import { plural } from "../../core/text.ts";
import { formatVariables, joinWords } from "../../core/words.ts";
import { type Gate, judgePairs, withoutGate, withWorkUndone } from "../../experiment/judge_pairs.ts";
import { measure, type Measured } from "../../experiment/measure.ts";
import { publish } from "../../experiment/publish.ts";
import { checkReports, type ReportPaths } from "../../experiment/report_files.ts";
import type { RunSettings } from "../../experiment/run_settings.ts";
import { AUTO_ROUNDS_ADVICE } from "../../report/pairs/advice.ts";
import { standingResults } from "../../results/journal/standing.ts";
import { journalPath } from "../../run/output.ts";
import { inputName } from "../../system/files.ts";
import { sha256 } from "../../system/fingerprint.ts";
import { note, print, warn } from "../../system/terminal.ts";
import { type CkChoices, ckOptionsOf } from "../ck_options.ts";
import { ConvError } from "../problem.ts";
import { Remarks } from "../remarks.ts";
import { convBlocks } from "../report/layers.ts";
import { CONVOLUTIONS, formatCaseFacts } from "../subject.ts";
import { checkCsvPath, type CsvFiles, followJournal, setCsvsAside, writeCsvs } from "./csv_files.ts";
import { type BatchCase, planCases } from "./jobs.ts";
import { type ProblemList, readProblems } from "./problems.ts";
import { Programs } from "./programs.ts";
import { convProtocol } from "./protocol.ts";
import { arrangeSides, type BatchSide, prefixOf, type SideOptions } from "./sides.ts";
import { describeTroubles, formatSummary } from "./summary.ts";

/** What changes the command of a case. `--resume` checks all of it. */
type CommandSettings = Pick<CkChoices, keyof CkChoices> & { noVerify: boolean };

export interface BatchOptions extends SideOptions {
  run: RunSettings;
  /** A list, log, table or script of commands, or `-` for stdin. */
  list: string;
  unique: boolean;
  askedOnly: boolean;
  commands: CommandSettings;
  dryRun: boolean;
  /** Rows in the summary's tables; 0 means all. */
  top: number;
}

/** A list that has been read, and is ready to run. */
interface Batch extends CsvFiles {
  programs: Programs;
  /** Whether a line was refused, or could not be converted. */
  hasRefusals: boolean;
}

function describePlan(list: ProblemList, cases: readonly BatchCase[], rounds: RunSettings["rounds"]): string {
  const passedOver = list.noise > 0 ? ` (${plural(list.noise, "other line")} passed over)` : "";
  const inRound = cases.flatMap(({ jobs }) => jobs).length;
  const processes = rounds.kind === "auto"
    ? `${plural(inRound, "process", "processes")} in the first round`
    : plural(rounds.count * inRound, "process", "processes");
  const problems = plural(list.problems.length, "distinct problem");
  return `${plural(list.commands, "command")}${passedOver}: ${problems}, ${processes}.`;
}

function readBatch(options: BatchOptions, sides: readonly BatchSide[]): Batch {
  const { ck, commands: { noVerify }, drivers: [firstDriver] } = options;
  const unique = options.unique || ck !== undefined;
  const askedOnly = options.askedOnly || ck !== undefined;
  const ckOptions = ckOptionsOf(options.commands);
  const programs = new Programs(firstDriver, ck);
  const list = readProblems(options.list, {
    unique,
    noVerify,
    programKey: (command) => programs.of(command, firstDriver).join(" "),
  });
  const cases = planCases(list.problems, { sides, programs, askedOnly, noVerify, ckOptions });

  const unconverted = new Remarks(inputName(options.list));
  for (const { problem, part, unconverted: error } of cases) {
    if (error) unconverted.add(problem.line, `${error.message} (${part})`);
  }
  const errors = unconverted.format();
  for (const error of errors) note(error);
  note(describePlan(list, cases, options.run.rounds));
  const hasRefusals = errors.length > 0 || list.problems.some(({ operation }) => operation instanceof ConvError);
  return { sides, rows: list.rows, cases, askedOnly, programs, hasRefusals };
}

function printCommands(cases: readonly BatchCase[]): void {
  for (const { data: { env, argv } } of cases.flatMap(({ jobs }) => jobs)) {
    print(formatVariables(Object.entries(env)) + joinWords(argv));
  }
}

function inputsOf(cases: readonly BatchCase[]): JsonRecord {
  const inherited = Object.entries(Deno.env.toObject()).filter(([name]) => /^MIOPEN_(FIND|DEBUG)_/.test(name));
  return {
    commands: `hash ${sha256(cases.map(({ name }) => name).join("\n")).slice(0, 12)}`,
    environment: inherited.map((entry) => entry.join("=")).sort(),
  };
}

async function measureBatch(batch: Batch, options: BatchOptions, { compare }: Gate): Promise<Measured> {
  const { sides, cases, programs } = batch;
  const { rounds } = options.run;
  const jobs = cases.flatMap((item) => item.jobs);
  for (const { name } of sides) {
    programs.checkAny(jobs.filter((job) => job.sides.includes(name)).map(({ data }) => data.argv));
  }
  const draft = {
    tool: CONVOLUTIONS.tool,
    work: cases.map(({ id, name, group, jobs }) => ({ id, name, group, jobs })),
    settings: { ...options.commands, env: sides.map(({ env }) => env) },
    inputs: inputsOf(cases),
    extra: formatCaseFacts(cases),
  };
  // Until a run with `--rounds auto` has ended, any case may get another round.
  const derived = followJournal(batch, rounds.kind === "auto" ? Infinity : rounds.count);
  const measured = await measure(draft, options.run, {
    protocol: convProtocol,
    subject: CONVOLUTIONS,
    outputs: [{ prefix: prefixOf(options.out), sides: sides.map(({ name }) => name), derived }],
    compare,
  });
  if (rounds.kind === "auto") writeCsvs(batch, measured.processes, 1);
  return measured;
}

/** With no job there is no run to write the CSVs, which still have a row for each refusal. */
function writeRefusals(batch: Batch, out: string): void {
  const now = new Date().toISOString().replace(/[-:.Z]/g, "");
  setCsvsAside(batch, `${prefixOf(out)}replaced/${now}`);
  writeCsvs(batch, [], 1);
}

async function checkOptions(
  options: BatchOptions,
  sides: readonly BatchSide[],
  given: Gate,
  reports: ReportPaths,
): Promise<void> {
  if (given.failOn?.length && (sides.length === 1 || options.ck !== undefined)) {
    throw new UserError("--fail-on needs a verdict on two drivers or two sets of variables. Leave it out.");
  }
  if (options.dryRun) return;
  const csvs = sides.map(({ csv }) => csv);
  for (const csv of csvs) await checkCsvPath(csv, options.list);
  const journal = journalPath({ prefix: prefixOf(options.out) });
  await checkReports(reports, [options.list, journal, ...csvs]);
}

/** Times a list's commands into CSVs, ranks them, and judges any further sides. Gives the exit status. */
export async function runBatch(options: BatchOptions, given: Gate, reports: ReportPaths): Promise<number> {
  const sides = arrangeSides(options);
  const gate = { ...given, compare: { ...given.compare, moreRounds: AUTO_ROUNDS_ADVICE } };
  await checkOptions(options, sides, gate, reports);
  const batch = readBatch(options, sides);
  const { cases, hasRefusals } = batch;
  if (options.dryRun) {
    printCommands(cases);
    return hasRefusals ? 1 : 0;
  }
  if (cases.length === 0) {
    writeRefusals(batch, options.out);
    return 1;
  }

  const measured = await measureBatch(batch, options, gate);
  const { processes } = measured;
  const results = standingResults(processes);
  const troubles = describeTroubles(results);
  for (const trouble of troubles) warn(trouble);
  const findings = judgePairs(measured.sets(), gate, { subjects: [convBlocks] });
  const text = (colour: boolean): string =>
    formatSummary(findings, { cases, sides, processes, top: options.top, colour });
  // That CK loses somewhere is an answer, not a regression.
  const judged = options.ck === undefined ? findings : { ...withoutGate(findings), refusal: undefined, warnings: [] };
  // A case that fails on every side is no regression, but still gives status 1, since it was not timed.
  const isUndone = hasRefusals || troubles.length > 0 || results.some(({ status }) => status !== "ok");
  return await publish({ ...isUndone ? withWorkUndone(judged) : judged, text }, reports);
}
