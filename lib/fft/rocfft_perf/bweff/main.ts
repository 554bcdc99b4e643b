import { join, resolve } from "node:path";
import { UserError } from "../../../core/errors.ts";
import type { Result } from "../../../core/process_record.ts";
import { formatTable } from "../../../core/table.ts";
import { joinLines, plural } from "../../../core/text.ts";
import { formatMs } from "../../../core/units.ts";
import { measure } from "../../../experiment/measure.ts";
import type { RunSettings } from "../../../experiment/run_settings.ts";
import { standingResults } from "../../../results/journal/standing.ts";
import { resolveCommand } from "../../../system/programs.ts";
import { note, print, printText, warn } from "../../../system/terminal.ts";
import { hasOwnLayout, type Problem } from "../../problem.ts";
import { batchToFill } from "../../profile_log.ts";
import { summariseKernels, SUMMARY } from "../../results/effdat.ts";
import { describeToken } from "../../token.ts";
import type { LogSettings } from "../flags.ts";
import { loadSuites } from "../suites/load.ts";
import { metaByTag, planCases, type Planned } from "../timing/cases.ts";
import { arrangeDevices, ON_ONE_GPU } from "../timing/devices.ts";
import { benchProtocol } from "../timing/protocol.ts";
import { type Listeners, statusOfTiming, Transcript } from "../timing/transcript.ts";
import { workOneByOne } from "../timing/work.ts";
import { EffdatFiles, PROFILE_PREFIX } from "./effdat_files.ts";

export interface BweffSettings {
  suites: readonly string[];
  bench: string;
  out: string;
  trials: number;
  /** Each problem gets the batch that fills this much memory. */
  targetGib: number;
  mpExec?: string;
  run: RunSettings;
  log: LogSettings;
}

const SIDE = "bweff";

function fillTarget(problems: readonly Problem[], targetGib: number): Problem[] {
  const isFixed = (problem: Problem): boolean => hasOwnLayout(problem) || problem.token !== undefined;
  const fixed = problems.filter(isFixed).length;
  if (fixed > 0) note(`--target_size does not apply to ${plural(fixed, "problem")} whose layout depends on the batch.`);
  return problems.map((problem) => isFixed(problem) ? problem : { ...problem, batch: batchToFill(problem, targetGib) });
}

/** Prints the kernels, least efficient first. Among equals the longest comes first, since it has most to gain. */
function printRanking(results: readonly Result[]): void {
  const kernels = summariseKernels(results);
  const rank = (value: number): number => Number.isNaN(value) ? 1e9 : value;
  if (kernels.length === 0) return;
  kernels.sort((a, b) => rank(a.efficiencyPercent) - rank(b.efficiencyPercent) || b.durationMs - a.durationMs);
  const figures = ["efficiency", "time", "kernel"].map((title) => ({ title, align: "right" } as const));
  const rows = kernels.map(({ efficiencyPercent, durationMs, index, scheme, token }) => {
    const efficiency = Number.isNaN(efficiencyPercent) ? "-" : `${efficiencyPercent.toFixed(1)}%`;
    return [efficiency, formatMs(durationMs), String(index), scheme, describeToken(token)];
  });
  printText(joinLines(["", ...formatTable([...figures, { title: "scheme" }, { title: "problem" }], rows)]));
  if (kernels.every(({ efficiencyPercent }) => efficiencyPercent === 0)) {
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
export async function profileKernels(settings: BweffSettings): Promise<number> {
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
