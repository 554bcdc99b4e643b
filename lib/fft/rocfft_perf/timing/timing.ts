import { basename, join } from "node:path";
import type { CompareOptions } from "../../../compare/types.ts";
import { distinct } from "../../../core/collections.ts";
import { unlessRefused, UserError } from "../../../core/errors.ts";
import type { JsonRecord } from "../../../core/json.ts";
import type { ProcessRecord } from "../../../core/process_record.ts";
import { gpusOf, measure, specsOf } from "../../../experiment/measure.ts";
import type { RunSettings, Where } from "../../../experiment/run_settings.ts";
import { parseProcessLines } from "../../../results/journal/journal.ts";
import type { JournalRun } from "../../../results/journal/lines.ts";
import { standingResults } from "../../../results/journal/standing.ts";
import { journalPath } from "../../../run/output.ts";
import type { Job } from "../../../run/plan.ts";
import { storedIdentity } from "../../../run/resume.ts";
import { statOf } from "../../../system/files.ts";
import type { SpecsPart } from "../../../system/specs.ts";
import { print } from "../../../system/terminal.ts";
import { readJournalLines } from "../../../system/text_files.ts";
import type { Problem } from "../../problem.ts";
import { FFTS } from "../../subject.ts";
import type { LogSettings } from "../flags.ts";
import { warnOfUntested } from "./accutest.ts";
import type { Bench } from "./benches.ts";
import { metaByTag, planCases, usualListLength, workInLists, workOneByOne } from "./cases.ts";
import { DatFiles } from "./dat_files.ts";
import type { Devices } from "./devices.ts";
import { benchProtocol, type ListJob } from "./protocol.ts";
import { Transcript } from "./transcript.ts";

/** It goes by the name, since a bench that we do not know must never be started just to see what it can do. */
function isFftBench({ argv }: Bench): boolean {
  return argv.some((word) => ["fft_bench", "fft_bench.ts"].includes(basename(word)));
}

function* runLinesOf(journal: string): Generator<string> {
  for (const line of readJournalLines(journal)) if (line.includes('"type":"run"')) yield line;
}

/** The last run in the benches' outputs. Reading the journals in full, and telling of any damage, is the runner's job. */
function findLastRun(benches: readonly Bench[]): JournalRun | undefined {
  const folder = benches[0]?.outputs[0]?.folder ?? ".";
  const path = journalPath({ prefix: join(folder, "/") });
  if (!statOf(path)) return undefined;
  return unlessRefused(() => parseProcessLines(runLinesOf(path), path))?.runs.at(-1);
}

async function countWorkers(where: Where): Promise<number> {
  return where.kind === "slurm" ? where.shards : Math.max(1, (await gpusOf(where)).length);
}

/**
 * How many problems go to one process. Unless the user says, a resumed run keeps its number, fft_bench gets many, and
 * any other bench one.
 */
async function choosePerProcess(
  { cases, benches, launcher }: { cases: number; benches: readonly Bench[]; launcher: Devices["launcher"] },
  { run, perProcess }: { run: RunSettings; perProcess?: number },
): Promise<number> {
  if (launcher && perProcess !== undefined && perProcess > 1) {
    throw new UserError("MPI ranks time one problem in each process. Leave out --per-process.");
  }
  if (perProcess !== undefined) return perProcess;
  const resumed = run.action === "start" ? undefined : findLastRun(benches);
  if (resumed) return Number(storedIdentity(resumed)?.settings.perProcess) || 1;
  if (launcher || !benches.every(isFftBench)) return 1;
  return usualListLength(cases, await countWorkers(run.where));
}

/** How every bench times a problem. `--resume` checks all of it. */
type TrialSettings = { ntrial: number; sequence?: number; hipskip: boolean };

export interface TimingSettings {
  run: RunSettings;
  trials: TrialSettings;
  /** The most problems that one process times. */
  perProcess?: number;
  /** What `specs.txt` describes. */
  specs: SpecsPart;
  /** By these, `--rounds auto` knows that a case is settled. */
  compare: CompareOptions;
  log: LogSettings;
}

/** What is timed, with which programs and where. */
export interface Workload {
  problems: readonly Problem[];
  benches: readonly Bench[];
  devices: Devices;
  /** The tokens that have an accuracy test, if that is to be checked. */
  tested?: ReadonlySet<string>;
  /** Whatever else `--resume` must find unchanged. */
  inputs?: JsonRecord;
  /** The commit of each side, where that is known. */
  commits?: Readonly<Record<string, string>>;
}

function jobOf({ argv, libraries, env, outputs }: Bench, { trials, log }: TimingSettings): Job<ListJob> {
  const { ntrial, sequence, hipskip } = trials;
  const sides = outputs.map(({ side }) => side);
  return { sides, data: { bench: argv, libraries, env, trials: ntrial, sequence, hipskip, verbose: log.verbose } };
}

/** What the journal keeps for `--resume`, under the names of the flags. A count of 1 is stored as not given. */
function storedSettings({ benches, devices }: Workload, trials: TrialSettings, perProcess: number): JsonRecord {
  const { gpus, ranks, ...grids } = devices.spread;
  const several = (count: number): number | undefined => count > 1 ? count : undefined;
  return {
    ...trials,
    ...grids,
    bench: benches.map(({ argv }) => argv),
    lib: distinct(benches.flatMap(({ libraries }) => libraries)),
    ngpus: several(gpus),
    mp_size: several(ranks),
    mp_exec: devices.launcher,
    perProcess: several(perProcess),
  };
}

/** Times problems into the benches' run directories, printing what the original prints. */
export async function timeProblems(workload: Workload, settings: TimingSettings): Promise<readonly ProcessRecord[]> {
  const { problems, benches, devices, tested, inputs, commits } = workload;
  const { run, trials } = settings;
  const planned = planCases(problems, devices.spread);
  const { cases } = planned;
  const perProcess = await choosePerProcess({ cases: cases.length, benches, launcher: devices.launcher }, settings);
  const jobs = benches.map((bench) => jobOf(bench, settings));
  const draft = {
    tool: FFTS.tool,
    work: perProcess > 1 ? workInLists(cases, jobs, perProcess) : workOneByOne(cases, jobs, devices.launcher),
    devices: [String(devices.device)],
    settings: storedSettings(workload, trials, perProcess),
    inputs,
    commits,
    extra: metaByTag(planned),
  };
  const specs = await specsOf(run.where, settings.specs, devices.device);
  const outputs = benches.flatMap((bench) => bench.outputs).map(({ side, folder }) => ({
    prefix: join(folder, "/"),
    sides: [side],
    derived: new DatFiles(folder, planned, specs),
  }));

  // Processes that each hold many tags would repeat all their headings for each side and round.
  const byRound = perProcess > 1 && (run.rounds.kind === "auto" || run.rounds.count > 1 || benches.length > 1);
  const transcript = new Transcript(planned, { ...settings.log, rounds: run.rounds, byRound });
  const { processes } = await measure(draft, run, {
    protocol: benchProtocol,
    outputs,
    compare: settings.compare,
    specs: settings.specs,
    ...transcript.listeners(problems.length),
  });
  const results = standingResults(processes);
  print();
  if (tested) warnOfUntested(results, tested, transcript);
  transcript.listFailures(results);
  return processes;
}
