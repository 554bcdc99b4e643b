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
import type { GlobalOptions } from "../options.ts";
import { loadSuites } from "../suites/load.ts";
import { metaByTag, planCases, type Planned } from "./cases.ts";
import { arrangeDevices, type DeviceOptions } from "./devices.ts";
import { EffdatFiles, PROFILE_PREFIX } from "./effdat_files.ts";
import { benchProtocol } from "./protocol.ts";
import { statusOfTiming, Transcript } from "./transcript.ts";
import { workOneByOne } from "./work.ts";

export interface ProfileOptions extends DeviceOptions, GlobalOptions {
  run: RunSettings;
  suites: readonly string[];
  bench: string;
  out: string;
  trials: number;
  /** Each problem gets the batch that fills this much memory. */
  targetGib: number;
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

/** Runs each problem with rocFFT's profile log on, and writes the `.effdat` files. Gives the exit status. */
export async function profileKernels(options: ProfileOptions): Promise<number> {
  const { out, trials, verbose, targetGib, ngpus = 1, ranks = 1 } = options;
  if (ngpus > 1 || ranks > 1) {
    throw new UserError(
      "bweff runs on one GPU, since rocFFT's profile log does not say which device ran a kernel. " +
        "Leave out --ngpus and --mp_size.",
    );
  }
  const problems = fillTarget([...await loadSuites(options.suites)], targetGib);
  const bench = resolveCommand(options.bench, "the bench");
  const planned = planCases(problems, arrangeDevices(problems, options).spread);
  checkPlanned(planned);

  const profilePrefix = join(resolve(out), PROFILE_PREFIX);
  const data = { bench, libraries: [], hipskip: true, trials, verbose, profilePrefix };
  const work = workOneByOne(planned.cases, [{ sides: [SIDE], data }]);
  const settings = { bench, ntrial: trials, target_size: targetGib };
  const peak = Deno.env.get("ROCFFT_DEVICE_BW");
  const inputs = { environment: peak === undefined ? [] : [`ROCFFT_DEVICE_BW=${peak}`] };
  const extra = metaByTag(planned);
  const transcript = new Transcript(planned, options);
  const measured = await measure({ tool: "rocfft_perf bweff", work, settings, inputs, extra }, options.run, {
    protocol: benchProtocol,
    // A journal of its own, so that `run` can share the folder.
    outputs: [{ prefix: join(out, `${SIDE}.`), sides: [SIDE], derived: new EffdatFiles(out, extra) }],
    ...transcript.listeners(problems.length),
  });
  const results = standingResults(measured.processes);
  print();
  printRanking(results);
  transcript.listFailures(results);
  return statusOfTiming(results);
}
