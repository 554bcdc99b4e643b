import { join, resolve } from "node:path";
import { buildId } from "../../build/cache.ts";
import type { CompareOptions } from "../../compare/types.ts";
import { UserError } from "../../core/errors.ts";
import type { Measurement } from "../../core/measurement.ts";
import type { ResultSet } from "../../core/result_set.ts";
import { joinLines, printable } from "../../core/text.ts";
import { type Findings, formatFindings, present, statusOf } from "../../experiment/conclude.ts";
import { makeFolder } from "../../system/files.ts";
import { selectGpus } from "../../system/gpus.ts";
import { tryLock } from "../../system/lock.ts";
import { compareOptionsOf } from "../judging.ts";
import { readRunDirectory } from "../../experiment/run_directory.ts";
import { checkRunSettings } from "../../experiment/run_settings.ts";
import type { AutoperfFlags } from "./autoperf.ts";
import { buildBoth, type Built } from "./autoperf_builds.ts";
import { judgeRuns, MORE_ROUNDS } from "../../workloads/fft/analysis/judging.ts";
import { arrangeDevices } from "../../workloads/fft/run/devices.ts";
import type { GlobalOptions } from "../../workloads/fft/options.ts";
import { writeSpeedups, writeSummaries } from "../../workloads/fft/analysis/post_files.ts";
import { prepareFigs } from "../../workloads/fft/analysis/figs.ts";
import { checkReportPaths } from "../../experiment/report_files.ts";
import { loadSuites } from "../../workloads/fft/suites/load.ts";
import { formatCounts } from "../../workloads/fft/analysis/counts.ts";
import { timeProblems } from "../../workloads/fft/run/timing.ts";

type Flags = AutoperfFlags & GlobalOptions;

function labelsOf(flags: Flags, builds: readonly Built[]): string[] {
  const names = [flags.referenceCommit, flags.commit].map((ref, i) =>
    builds[i]!.commit.id.startsWith(ref) ? builds[i]!.short : ref
  );
  const [first = "", second = ""] = names[0] === names[1]
    ? builds.map(({ output }) => output.side.slice("build-".length))
    : names;
  return [flags.referenceLabel ?? first, flags.label ?? second];
}

/** A build's folder also keeps the results of earlier runs, which must not enter this verdict. */
function onlyMeasured(set: ResultSet, measurements: readonly Measurement[]): ResultSet {
  const keys = new Set(measurements.map(({ group, name }) => `${group}/${name}`));
  const tags = new Set(measurements.map(({ group }) => group));
  return {
    ...set,
    cases: set.cases.filter(({ group, name }) => keys.has(`${group}/${name}`)),
    groups: new Map([...set.groups ?? []].filter(([tag]) => tags.has(tag))),
  };
}

async function judge(
  flags: Flags & { compare: CompareOptions },
  builds: readonly Built[],
  measured: readonly Measurement[],
): Promise<number> {
  const labels = labelsOf(flags, builds);
  const doc = join(flags.workdir, `doc-${builds[1]!.short}`);
  const stored = builds.map(({ output }, i) => readRunDirectory(output.folder, labels[i]));
  for (const set of stored) writeSummaries(set, flags);
  const sets = stored.map((set) => onlyMeasured(set, measured));
  const compare = { ...flags.compare, moreRounds: MORE_ROUNDS };
  const findings = judgeRuns(sets, { compare });
  const status = statusOf(findings);
  writeSpeedups(findings.groups, doc);
  const counts = joinLines(findings.comparisons.flatMap((comparison) => formatCounts(comparison)).map(printable));
  const format = (found: Findings): string => `\n${formatFindings(found, { compare })}\n${counts}`;
  await present(findings, { compare, format, reports: { ...flags, ...prepareFigs(doc, ["html", ...flags.formats]) } });
  return status;
}

/** Builds, times and judges two commits. Gives the exit status. */
export async function compareCommits(flags: Flags): Promise<number> {
  // Mistakes must show now, not after an hour of building.
  const compare = compareOptionsOf(flags);
  checkRunSettings(flags);
  checkReportPaths(flags, []);
  if (flags.gpus !== undefined) await selectGpus(flags.gpus);
  const problems = [...await loadSuites(flags.suites, flags.workdir)];
  const devices = arrangeDevices(problems, flags);

  const workdir = resolve(flags.workdir);
  makeFolder(workdir);
  const lock = await tryLock(join(workdir, "autoperf.lock"));
  if (!lock) {
    throw new UserError(`Another autoperf is working in ${workdir}. Wait for it, or choose another --workdir.`);
  }
  try {
    const { builds, benches } = await buildBoth(flags, workdir);
    const trials = flags.trials ?? (flags.static ? 20 : 10);
    const settings = Object.fromEntries(builds.map(({ output, prefix }) => [`the ${output.side}`, buildId(prefix)]));
    const options = { ...flags, ...devices, benches, trials, settings, compare, device: 0, hipskip: true };
    return await judge(options, builds, (await timeProblems(problems, options)).measurements());
  } finally {
    lock.release();
  }
}
