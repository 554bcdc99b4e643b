import { ConvError } from "../../conv/problem.ts";
import { formatPlace, UserError } from "../../core/errors.ts";
import { plural, printable } from "../../core/text.ts";
import { joinWords } from "../../core/words.ts";
import { BATCH_TOOL } from "../../results/conv_results.ts";
import { formatCaseFacts } from "../../results/journal_sets.ts";
import { journalPath } from "../../run/output.ts";
import type { Plan } from "../../run/plan.ts";
import { checkWritable, inputName } from "../../system/files.ts";
import { wouldOverwrite } from "../../system/stdin.ts";
import { note, print, warn } from "../../system/terminal.ts";
import { ckOptionsOf } from "../../workloads/conv/ck_options.ts";
import { compareOptionsOf } from "../judging.ts";
import { checkReportPaths } from "../reporting.ts";
import { measure } from "../../experiment/measure.ts";
import type { BatchFlags } from "./command.ts";
import { CsvFiles } from "./csv_files.ts";
import { Figures } from "./figures.ts";
import { type BatchCase, planCases } from "./jobs.ts";
import { Programs } from "./programs.ts";
import { convProtocol } from "./protocol.ts";
import { arrangeSides, prefixOf, type Side } from "./sides.ts";
import { summarise } from "./summary.ts";
import { readWorkload, type Workload } from "./workload.ts";

async function checkOutputs(sides: readonly Side[], flags: BatchFlags, journal: string): Promise<void> {
  for (const { csv } of sides) {
    if (csv === "-" || csv === "" || csv.startsWith("/dev/") && !csv.startsWith("/dev/shm/")) {
      throw new UserError(`--out_csv ${csv}: a journal is kept beside the CSV. Name a file.`);
    }
    if (await wouldOverwrite(csv, flags.list)) {
      throw new UserError(`Cannot write ${csv}: it is the list of commands. Choose another --out_csv.`);
    }
    checkWritable(csv);
  }
  checkReportPaths(flags, [flags.list, journal, ...sides.map(({ csv }) => csv)]);
}

function printCommands(cases: readonly BatchCase[]): void {
  for (const { data: { env, argv } } of cases.flatMap(({ jobs }) => jobs)) {
    const variables = Object.entries(env).map(([name, value]) => `${name}=${joinWords([value])} `).join("");
    print(variables + joinWords(argv));
  }
}

function describePlan({ commands, problems, noise }: Workload, cases: readonly BatchCase[], rounds: number): string {
  const processes = rounds * cases.reduce((count, { jobs }) => count + jobs.length, 0);
  return `${plural(commands, "command")}${noise > 0 ? ` (${plural(noise, "other line")} passed over)` : ""}: ` +
    `${plural(problems.length, "distinct problem")}, ${plural(processes, "process", "processes")}.`;
}

function settingsOf(flags: BatchFlags, sides: readonly Side[]): Plan<never>["settings"] {
  const inherited = Object.entries(Deno.env.toObject()).filter(([name]) => /^MIOPEN_(FIND|DEBUG)_/.test(name));
  return {
    "--env": sides.map(({ env }) => env),
    "MIOpen's variables": inherited.map((entry) => entry.join("=")).sort(),
    "--no-verify": flags.noVerify,
    "--ck-version": flags.ckVersion,
    "--layout": flags.layout,
    "--split-k": flags.splitK,
  };
}

export async function runBatch(flags: BatchFlags): Promise<number> {
  const { ck, noVerify, dryRun } = flags;
  // Every case is sure of one round.
  const rounds = flags.rounds === "auto" ? 1 : flags.rounds;
  const sides = arrangeSides(flags);
  const programs = new Programs(flags.drivers[0], ck);
  const unique = flags.unique || ck !== undefined;
  const askedOnly = flags.askedOnly || ck !== undefined;
  const prefix = prefixOf(flags.out);
  const journal = journalPath({ prefix });
  const ckOptions = ckOptionsOf(flags);
  const compareOptions = compareOptionsOf(flags);
  if (!dryRun) await checkOutputs(sides, flags, journal);

  const workload = readWorkload(flags.list, {
    unique,
    noVerify,
    programKey: (command) => programs.of(command, flags.drivers[0]).join(" "),
  });
  const cases = planCases(workload.problems, { sides, programs, askedOnly, noVerify, ckOptions });
  for (const { problem: { line }, part, unconverted } of cases) {
    if (unconverted) note(`${formatPlace({ file: inputName(flags.list), line })}: ${unconverted.message} (${part})`);
  }
  const refused = workload.problems.some(({ operation }) => operation instanceof ConvError) ||
    cases.some(({ unconverted }) => unconverted);
  note(describePlan(workload, cases, rounds));
  if (dryRun) {
    printCommands(cases);
    return refused ? 1 : 0;
  }

  const figures = sides.map((side) => new Figures(side, cases, { rounds, askedOnly }));
  const companion = new CsvFiles(workload.rows, figures);
  if (cases.length === 0) {
    companion.setAside(`${prefix}replaced/${new Date().toISOString().replace(/[-:.Z]/g, "")}`);
    companion.update([]);
    return 1;
  }
  for (const { name } of sides) {
    programs.checkAny(
      cases.flatMap(({ jobs }) => jobs.filter((job) => job.sides[0] === name).map(({ data }) => data.argv)),
    );
  }
  const draft = {
    tool: BATCH_TOOL,
    work: cases.map(({ id, name, group, jobs }) => ({ id, name, group, jobs })),
    settings: settingsOf(flags, sides),
    extra: formatCaseFacts(cases),
  };
  const outputs = [{ prefix, sides: sides.map(({ name }) => name), derived: companion }];
  const settingsOfVersion1 = (): Plan<never>["settings"] => ({ "the programs and their builds": programs.builds() });
  const options = { protocol: convProtocol, outputs, compare: compareOptions, settingsOfVersion1 };
  const measured = await measure(draft, flags, options);
  const measurements = measured.measurements();
  const troubled = measurements.filter(({ status, detail }) => status === "ok" && detail !== undefined);
  for (const { name, detail } of troubled) warn(printable(`${name} has its time, but: ${detail}`));
  const slower = await summarise({ cases, figures, sets: measured.sets(), compareOptions }, flags);
  return refused || slower || troubled.length > 0 || measurements.some(({ status }) => status !== "ok") ? 1 : 0;
}
