import { join, resolve } from "node:path";
import { UserError } from "../../core/errors.ts";
import type { Measurement } from "../../core/measurement.ts";
import { formatTable } from "../../core/table.ts";
import { joinLines, plural } from "../../core/text.ts";
import { formatMs } from "../../core/units.ts";
import { hasOwnLayout, type Problem } from "../../fft/problem.ts";
import { batchToFill } from "../../fft/profile_log.ts";
import { describeToken } from "../../fft/token.ts";
import { summariseKernels } from "../../results/effdat.ts";
import { fingerprint } from "../../system/fingerprint.ts";
import { resolveCommand } from "../../system/programs.ts";
import { note, print, printText, warn } from "../../system/terminal.ts";
import { measure } from "../../experiment/measure.ts";
import type { BweffFlags } from "./bweff.ts";
import { metaByTag, planCases } from "./cases.ts";
import { arrangeDevices } from "./devices.ts";
import { EffdatFiles, PROFILE_PREFIX, SUMMARY } from "./effdat_files.ts";
import type { GlobalOptions } from "../../workloads/fft/options.ts";
import { benchProtocol } from "./protocol.ts";
import { loadSuites } from "../../workloads/fft/suites/load.ts";
import { statusOf, Transcript } from "./transcript.ts";

const SIDE = "bweff";

function fillTarget(problems: readonly Problem[], targetGib: number): Problem[] {
  const isFixed = (problem: Problem): boolean => hasOwnLayout(problem) || problem.token !== undefined;
  const fixed = problems.filter(isFixed).length;
  if (fixed > 0) note(`--target_size does not apply to ${plural(fixed, "problem")} whose layout depends on the batch.`);
  return problems.map((problem) => isFixed(problem) ? problem : { ...problem, batch: batchToFill(problem, targetGib) });
}

/** Prints the kernels, least efficient first. Among equals the longest comes first, since it has most to gain. */
function printRanking(measurements: readonly Measurement[]): void {
  const kernels = summariseKernels(measurements);
  const rank = (value: number): number => Number.isNaN(value) ? 1e9 : value;
  if (kernels.length === 0) return;
  kernels.sort((a, b) => rank(a.efficiencyPercent) - rank(b.efficiencyPercent) || b.durationMs - a.durationMs);
  const figures = ["efficiency", "time", "kernel"].map((title) => ({ title, align: "right" } as const));
  const rows = kernels.map(({ efficiencyPercent: percent, durationMs, index, scheme, token }) => [
    ...[Number.isNaN(percent) ? "-" : `${percent.toFixed(1)}%`, formatMs(durationMs)],
    ...[String(index), scheme, describeToken(token)],
  ]);
  printText(joinLines(["", ...formatTable([...figures, { title: "scheme" }, { title: "problem" }], rows)]));
  if (kernels.every(({ efficiencyPercent }) => efficiencyPercent === 0)) {
    warn("every efficiency is 0, since rocFFT does not know this GPU's peak. Set ROCFFT_DEVICE_BW to it, in GB/s.");
  }
}

/** Runs each problem with rocFFT's profile log on, and writes the `.effdat` files. Gives the exit status. */
export async function profileKernels(flags: BweffFlags & GlobalOptions): Promise<number> {
  const { out, trials, verbose } = flags;
  const problems = fillTarget([...await loadSuites(flags.suites)], flags.targetGib);
  const bench = resolveCommand(flags.bench, "the bench");
  const profilePrefix = join(resolve(out), PROFILE_PREFIX);
  const planned = planCases(problems, arrangeDevices(problems, flags).spread, ({ name, ...variant }) => {
    if (variant.spread) {
      throw new UserError(`bweff runs on one GPU, and ${describeToken(name)} does not. Leave it out.`);
    }
    return [{
      sides: [SIDE],
      data: { bench, libraries: [], hipskip: true, trials, verbose, profilePrefix, ...variant },
    }];
  });
  if (planned.tags.has(SUMMARY)) {
    throw new UserError(`The tag ${SUMMARY} is the name of bweff's summary. Choose another.`);
  }
  const settings = {
    "--bench": bench,
    "--ntrial": trials,
    "--target_size": flags.targetGib,
    "ROCFFT_DEVICE_BW": Deno.env.get("ROCFFT_DEVICE_BW"),
  };
  const extra = metaByTag(planned);
  const transcript = new Transcript(planned.sizes, flags.rounds, flags);
  const measured = await measure(
    { tool: "rocfft_perf bweff", work: planned.cases, settings, extra },
    flags,
    {
      protocol: benchProtocol,
      // A journal of its own, so that `run` can share the folder.
      outputs: [{ prefix: join(out, `${SIDE}.`), sides: [SIDE], derived: new EffdatFiles(out, extra) }],
      settingsOfVersion1: () => ({ "the bench's build": fingerprint(bench) }),
      ...transcript.listeners(problems.length),
    },
  );
  const measurements = measured.measurements();
  print();
  printRanking(measurements);
  transcript.listFailures(measurements);
  return statusOf(measurements);
}
