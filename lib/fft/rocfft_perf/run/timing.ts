import { join } from "node:path";
import type { CompareOptions } from "../../../compare/types.ts";
import { distinct } from "../../../core/collections.ts";
import type { JsonRecord } from "../../../core/json.ts";
import { measure, type Measured, specsOf } from "../../../experiment/measure.ts";
import { standingResults } from "../../../results/journal/standing.ts";
import type { Job, Work } from "../../../run/plan.ts";
import type { SpecsPart } from "../../../system/specs.ts";
import { print } from "../../../system/terminal.ts";
import type { Problem } from "../../problem.ts";
import { FFTS } from "../../subject.ts";
import type { GlobalOptions } from "../options.ts";
import { warnOfUntested } from "./accutest.ts";
import { type ArrangementOptions, choosePerProcess } from "./arrangement.ts";
import { type FftCase, metaByTag, planCases } from "./cases.ts";
import { DatFiles } from "./dat_files.ts";
import { type BenchJob, benchProtocol, type ListJob } from "./protocol.ts";
import type { Bench } from "./sides.ts";
import { Transcript } from "./transcript.ts";
import { workInLists, workOneByOne } from "./work.ts";

/** How every bench times a problem. `--resume` checks all of it. */
type TrialSettings = { ntrial: number; sequence?: number; hipskip: boolean };

export interface TimingOptions extends ArrangementOptions, GlobalOptions {
  trials: TrialSettings;
  device: number;
  specsType: SpecsPart;
  /** By these, `--rounds auto` knows that a case is settled. */
  compare?: CompareOptions;
  /** The tokens that have an accuracy test, if that is to be checked. */
  tested?: ReadonlySet<string>;
  /** Whatever else `--resume` must find unchanged. */
  inputs?: JsonRecord;
  /** The commit of each side, where that is known. */
  commits?: Readonly<Record<string, string>>;
}

function jobOf({ argv, libraries, env, outputs }: Bench, options: TimingOptions): Job<ListJob> {
  const { trials: { ntrial, ...others }, verbose } = options;
  const sides = outputs.map(({ side }) => side);
  return { sides, data: { bench: argv, libraries, env, trials: ntrial, ...others, verbose } };
}

function planWork(cases: readonly FftCase[], perProcess: number, options: TimingOptions): Work<BenchJob>[] {
  const { benches, launcher } = options;
  const jobs = benches.map((bench) => jobOf(bench, options));
  if (perProcess > 1) return workInLists(cases, jobs, perProcess);
  return workOneByOne(cases, jobs.map(({ sides, data }) => ({ sides, data: { ...data, launcher } })));
}

/** A count of 1 is stored as not given. */
function settingsOf({ benches, trials, spread, launcher }: TimingOptions, perProcess: number): JsonRecord {
  const { gpus, ranks, ...grids } = spread;
  const several = (count: number): number | undefined => count > 1 ? count : undefined;
  return {
    ...trials,
    ...grids,
    bench: benches.map(({ argv }) => argv),
    lib: distinct(benches.flatMap(({ libraries }) => libraries)),
    ngpus: several(gpus),
    mp_size: several(ranks),
    mp_exec: launcher,
    perProcess: several(perProcess),
  };
}

/** Times problems into the benches' run directories, printing what the original prints. */
export async function timeProblems(problems: readonly Problem[], options: TimingOptions): Promise<Measured> {
  const { benches, device, specsType, compare, tested, run } = options;
  const planned = planCases(problems, options.spread);
  const perProcess = await choosePerProcess(planned.cases.length, options);
  const draft = {
    tool: FFTS.tool,
    work: planWork(planned.cases, perProcess, options),
    devices: [String(device)],
    settings: settingsOf(options, perProcess),
    inputs: options.inputs,
    commits: options.commits,
    extra: metaByTag(planned),
  };
  const specs = await specsOf(run.where, specsType, device);
  const outputs = benches.flatMap((bench) => bench.outputs).map(({ side, folder }) => ({
    prefix: join(folder, "/"),
    sides: [side],
    derived: new DatFiles(folder, planned, specs),
  }));

  // Processes that each hold many tags would repeat all their headings for each side and round.
  const byRound = perProcess > 1 && (run.rounds.kind === "auto" || run.rounds.count > 1 || benches.length > 1);
  const transcript = new Transcript(planned, { ...options, byRound });
  const measured = await measure(draft, run, {
    protocol: benchProtocol,
    subject: FFTS,
    outputs,
    compare,
    specs: specsType,
    ...transcript.listeners(problems.length),
  });
  const results = standingResults(measured.processes);
  print();
  if (tested) warnOfUntested(results, tested, transcript, options.logfile);
  transcript.listFailures(results);
  return measured;
}
