import { join } from "node:path";
import type { CompareOptions } from "../../../compare/types.ts";
import { distinct } from "../../../core/collections.ts";
import { measure, type Measured } from "../../../experiment/measure.ts";
import type { Job, Work } from "../../../run/plan.ts";
import type { Settings } from "../../../run/resume.ts";
import { statOf } from "../../../system/files.ts";
import { fingerprint, hashFile } from "../../../system/fingerprint.ts";
import { describeMachine, type SpecsPart } from "../../../system/specs.ts";
import { print } from "../../../system/terminal.ts";
import type { Problem } from "../../problem.ts";
import type { GlobalOptions } from "../options.ts";
import { warnOfUntested } from "./accutest.ts";
import {
  type Arrangement,
  ARRANGEMENT_IN_VERSION_1,
  type ArrangementOptions,
  arrangeRun,
  includingLaunch,
  settingsOfArrangement,
} from "./arrangement.ts";
import { type FftCase, metaByTag, planCases } from "./cases.ts";
import { DatFiles } from "./dat_files.ts";
import { type BenchJob, benchProtocol, type ListJob } from "./protocol.ts";
import type { Bench } from "./sides.ts";
import { Transcript } from "./transcript.ts";
import { workInLists, workOneByOne } from "./work.ts";

export interface TimingOptions extends ArrangementOptions, GlobalOptions {
  trials: number;
  device: number;
  sequence?: number;
  hipskip: boolean;
  specsType: SpecsPart;
  /** By these, `--rounds auto` knows that a case is settled. */
  compare?: CompareOptions;
  /** The tokens that have an accuracy test, if that is to be checked. */
  tested?: ReadonlySet<string>;
  /** Whatever else `--resume` must find unchanged. */
  settings?: Readonly<Record<string, string>>;
  /** The commit of each side, where that is known. */
  commits?: Readonly<Record<string, string>>;
}

function jobOf({ argv, libraries, env, outputs }: Bench, options: TimingOptions): Job<ListJob> {
  const { sequence, hipskip, trials, verbose } = options;
  const sides = outputs.map(({ side }) => side);
  return { sides, data: { bench: argv, libraries, env, sequence, hipskip, trials, verbose } };
}

async function planWork(
  cases: readonly FftCase[],
  { perProcess, keepsLaunch }: Arrangement,
  options: TimingOptions,
): Promise<Work<BenchJob>[]> {
  const { benches, launcher, timeout } = options;
  const called = keepsLaunch ? await Promise.all(benches.map((one) => includingLaunch(one, timeout * 1000))) : benches;
  const jobs = called.map((bench) => jobOf(bench, options));
  if (perProcess > 1) return workInLists(cases, jobs, perProcess);
  return workOneByOne(cases, jobs.map(({ sides, data }) => ({ sides, data: { ...data, launcher } })));
}

function librariesOf(benches: readonly Bench[]): string[] {
  return distinct(benches.flatMap(({ libraries }) => libraries));
}

function settingsOf({ benches, trials, sequence, hipskip, spread, launcher, settings }: TimingOptions): Settings {
  return {
    "--bench": benches.map(({ argv }) => argv),
    "--lib": librariesOf(benches),
    "--ntrial": trials,
    "--sequence": sequence,
    "--hipskip": hipskip,
    "--ngpus": spread.gpus > 1 ? spread.gpus : undefined,
    "--mp_size": spread.ranks > 1 ? spread.ranks : undefined,
    "--mp_exec": launcher,
    "--ingrid": spread.ingrid,
    "--outgrid": spread.outgrid,
    ...settings,
  };
}

function settingsOfVersion1(benches: readonly Bench[]): Settings {
  const buildOf = (library: string): string => statOf(library) ? hashFile(library).slice(0, 16) : "unknown";
  return {
    ...ARRANGEMENT_IN_VERSION_1,
    "the benches' builds": benches.map(({ argv }) => fingerprint(argv)),
    "the libraries' builds": librariesOf(benches).map(buildOf),
  };
}

/** Times problems into the benches' run directories, printing what the original prints. */
export async function timeProblems(problems: readonly Problem[], options: TimingOptions): Promise<Measured> {
  const { benches, device, specsType, compare, tested } = options;
  const planned = planCases(problems, options.spread);
  const arrangement = await arrangeRun(planned.cases.length, options);
  const draft = {
    tool: "rocfft_perf",
    work: await planWork(planned.cases, arrangement, options),
    devices: [String(device)],
    settings: { ...settingsOf(options), ...settingsOfArrangement(arrangement) },
    commits: options.commits,
    extra: metaByTag(planned),
  };
  const specs = await describeMachine(Number.parseInt(options.gpus ?? "") || device, specsType);
  const outputs = benches.flatMap((bench) => bench.outputs).map(({ side, folder }) => ({
    prefix: join(folder, "/"),
    sides: [side],
    derived: new DatFiles(folder, planned, specs),
  }));

  // Processes that each hold many tags would repeat all their headings for each side and round.
  const byRound = arrangement.perProcess > 1 && (options.rounds !== 1 || benches.length > 1);
  const transcript = new Transcript(planned, { ...options, byRound });
  const measured = await measure(draft, options, {
    protocol: benchProtocol,
    outputs,
    compare,
    specs: specsType,
    settingsOfVersion1: () => settingsOfVersion1(benches),
    ...transcript.listeners(problems.length),
  });
  const measurements = measured.measurements();
  print();
  if (tested) warnOfUntested(measurements, tested, transcript, options.logfile);
  transcript.listFailures(measurements);
  return measured;
}
