import { join, resolve } from "node:path";
import { type Arguments, defineCommand, type Values } from "../../../cli/command.ts";
import { RUN_ARGUMENTS, runSettingsOf } from "../../../cli/flags/running.ts";
import { UserError } from "../../../core/errors.ts";
import type { Result } from "../../../core/process_record.ts";
import { formatTable, right } from "../../../core/table.ts";
import { joinLines, plural } from "../../../core/text.ts";
import { formatMs } from "../../../core/units.ts";
import { measure } from "../../../experiment/measure.ts";
import type { RunSettings } from "../../../experiment/run_settings.ts";
import { standingResults } from "../../../results/journal/standing.ts";
import { resolveCommand } from "../../../system/programs.ts";
import { note, print, printText, warn } from "../../../system/terminal.ts";
import { hasFixedBatch, type Problem } from "../../problem.ts";
import { batchToFill } from "../../profile_log.ts";
import { summariseKernels, SUMMARY } from "../../results/effdat.ts";
import { describeToken } from "../../token.ts";
import { type LogSettings, SPREAD_ARGUMENTS, SUITE_ARGUMENT, TRIALS_ARGUMENT } from "../flags.ts";
import { loadSuites } from "../suites/load.ts";
import { metaByTag, planCases, type Planned, workOneByOne } from "../timing/cases.ts";
import { arrangeDevices, ON_ONE_GPU } from "../timing/devices.ts";
import { benchProtocol } from "../timing/protocol.ts";
import { type Listeners, statusOfTiming, Transcript } from "../timing/transcript.ts";
import { EffdatFiles, PROFILE_PREFIX } from "./effdat_files.ts";

const ARGUMENTS = {
  suites: { ...SUITE_ARGUMENT, required: true },
  bench: { flags: ["-w", "--bench"], type: "text", required: true, metavar: "BENCH", help: "rocfft-bench" },
  out: { flags: ["-o", "--out"], type: "text", default: "out", metavar: "DIR", help: "where the .effdat files go" },
  trials: { ...TRIALS_ARGUMENT, default: 10, help: "timed launches in each process" },
  targetGib: {
    flags: ["--target_size"],
    type: "number",
    min: 0,
    max: 2 ** 20,
    default: 5,
    metavar: "GIB",
    help: "each problem gets the batch that fills this much memory",
  },
  ngpus: { ...SPREAD_ARGUMENTS.ngpus, help: "must be 1" },
  ranks: { ...SPREAD_ARGUMENTS.ranks, help: "must be 1" },
  mpExec: { ...SPREAD_ARGUMENTS.mpExec, help: "not needed, with one rank" },
  ...RUN_ARGUMENTS,
  rounds: { ...RUN_ARGUMENTS.rounds, help: "processes for each problem; their launches are pooled" },
  timeout: { ...RUN_ARGUMENTS.timeout, default: 300 },
} as const satisfies Arguments;

type BweffSettings = Values<typeof ARGUMENTS> & { run: RunSettings; log: LogSettings };

const SIDE = "bweff";

function fillTarget(problems: readonly Problem[], targetGib: number): Problem[] {
  const fixed = problems.filter(hasFixedBatch).length;
  if (fixed > 0) note(`--target_size does not apply to ${plural(fixed, "problem")} whose layout depends on the batch.`);
  return problems.map((problem) =>
    hasFixedBatch(problem) ? problem : { ...problem, batch: batchToFill(problem, targetGib) }
  );
}

/** Prints the kernels, least efficient first. Among equals the longest comes first, since it has most to gain. */
function printRanking(results: readonly Result[]): void {
  const kernels = summariseKernels(results);
  const rank = (value: number): number => Number.isNaN(value) ? 1e9 : value;
  if (kernels.length === 0) return;
  kernels.sort((a, b) => rank(a.efficiencyPercent) - rank(b.efficiencyPercent) || b.durationMs - a.durationMs);
  const isPeakUnknown = kernels.every(({ efficiencyPercent }) => efficiencyPercent === 0);
  const figures = ["efficiency", "time", "kernel"].map(right);
  const rows = kernels.map(({ efficiencyPercent, durationMs, index, scheme, token }) => {
    const efficiency = isPeakUnknown || Number.isNaN(efficiencyPercent) ? "-" : `${efficiencyPercent.toFixed(1)}%`;
    return [efficiency, formatMs(durationMs), String(index), scheme, describeToken(token)];
  });
  printText(joinLines(["", ...formatTable([...figures, { title: "scheme" }, { title: "problem" }], rows)]));
  if (isPeakUnknown) {
    warn("every efficiency is 0, since rocFFT does not know this GPU's peak. Set ROCFFT_DEVICE_BW to it, in GB/s.");
  }
}

function checkPlanned({ cases, tags }: Planned): void {
  const spread = cases.find(({ problem }) => problem.spread);
  if (spread) throw new UserError(`bweff runs on one GPU, and ${describeToken(spread.name)} does not. Leave it out.`);
  if (tags.has(SUMMARY)) throw new UserError(`The tag ${SUMMARY} is the name of bweff's summary. Choose another.`);
}

/** Runs each problem with rocFFT's profile log on, and writes the `.effdat` files. */
async function measureKernels(
  planned: Planned,
  listeners: Listeners,
  { bench: command, out, trials, targetGib, run, log: { verbose } }: BweffSettings,
): Promise<Result[]> {
  const bench = resolveCommand(command, "the bench");
  const profilePrefix = join(resolve(out), PROFILE_PREFIX);
  const data = { bench, libraries: [], hipskip: true, trials, verbose, profilePrefix };
  const peak = Deno.env.get("ROCFFT_DEVICE_BW");
  const draft = {
    tool: "rocfft_perf bweff",
    work: workOneByOne(planned.cases, [{ sides: [SIDE], data }]),
    settings: { bench, ntrial: trials, target_size: targetGib },
    inputs: { environment: peak === undefined ? [] : [`ROCFFT_DEVICE_BW=${peak}`] },
    extra: metaByTag(planned),
  };
  // A journal of its own, so that `run` can share the folder.
  const outputs = [{ prefix: join(out, `${SIDE}.`), sides: [SIDE], derived: new EffdatFiles(out, draft.extra) }];
  const { processes } = await measure(draft, run, { protocol: benchProtocol, outputs, ...listeners });
  return standingResults(processes);
}

/** Profiles the problems of some suites, and ranks their kernels. Gives the exit status. */
async function profileKernels(settings: BweffSettings): Promise<number> {
  const { run, log, mpExec } = settings;
  const problems = fillTarget([...await loadSuites(settings.suites)], settings.targetGib);
  const { spread } = arrangeDevices(problems, { spread: ON_ONE_GPU, mpExec }, run.where);
  const planned = planCases(problems, spread);
  checkPlanned(planned);

  const transcript = new Transcript(planned, { ...log, rounds: run.rounds });
  const results = await measureKernels(planned, transcript.listeners(problems.length), settings);
  print();
  printRanking(results);
  transcript.listFailures(results);
  return statusOfTiming(results);
}

function settingsOf(flags: Values<typeof ARGUMENTS>, log: LogSettings): BweffSettings {
  const run = runSettingsOf(flags);
  if (flags.ngpus === 1 && flags.ranks === 1) return { ...flags, run, log };
  throw new UserError(
    "bweff runs on one GPU, since rocFFT's profile log does not say which device ran a kernel. " +
      "Leave out --ngpus and --mp_size.",
  );
}

export const bweff = defineCommand({
  description: "Reads rocFFT's profile log for each problem, and ranks the kernels by the share of the peak memory\n" +
    "bandwidth that they reach, least first. ROCFFT_DEVICE_BW sets the peak, in GB/s.\n" +
    "Exit status: 0 all done; 1 some processes failed; 2 bad usage, or the run could not go on.",
  examples: ["rocfft_perf bweff -S large1d -w rocfft-bench -o bandwidth --target_size 2"],
  arguments: ARGUMENTS,
  run: (flags, log: LogSettings) => profileKernels(settingsOf(flags, log)),
});
