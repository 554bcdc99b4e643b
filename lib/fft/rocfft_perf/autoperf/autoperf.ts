import { join, resolve } from "node:path";
import { buildId } from "../../../build/staleness.ts";
import { reportsOf } from "../../../cli/flags/reporting.ts";
import type { CompareOptions } from "../../../compare/types.ts";
import { UserError } from "../../../core/errors.ts";
import type { Result } from "../../../core/process_record.ts";
import type { ResultSet } from "../../../core/result_set.ts";
import { joinLines, printable } from "../../../core/text.ts";
import type { PairFindings } from "../../../experiment/judge_pairs.ts";
import { gpusOf } from "../../../experiment/measure.ts";
import { publish } from "../../../experiment/publish.ts";
import { checkReports, type ReportPaths } from "../../../experiment/report_files.ts";
import { standingResults } from "../../../results/journal/standing.ts";
import { makeFolder } from "../../../system/files.ts";
import { tryLock } from "../../../system/lock.ts";
import type { SpecsPart } from "../../../system/specs.ts";
import { readRunDirectory } from "../run_directory.ts";
import { formatCounts } from "../analysis/counts.ts";
import { type FigsFormat, prepareFigs } from "../analysis/figs.ts";
import { judgeRuns } from "../analysis/judging.ts";
import { type SummaryOptions, writeSpeedups, writeSummaries } from "../analysis/post_files.ts";
import type { GlobalOptions } from "../options.ts";
import { arrangeDevices, type DeviceOptions } from "../run/devices.ts";
import { timeProblems } from "../run/timing.ts";
import { loadSuites } from "../suites/load.ts";
import { benchesOf } from "./benches.ts";
import { type BothBuilds, buildBoth, type BuildOptions, type CommitBuild } from "./builds.ts";

export interface AutoperfOptions extends BuildOptions, DeviceOptions, SummaryOptions, GlobalOptions, ReportPaths {
  suites: readonly string[];
  workdir: string;
  referenceLabel?: string;
  label?: string;
  /** The reports to write besides HTML. */
  formats: readonly FigsFormat[];
  trials?: number;
  perProcess?: number;
  specsType: SpecsPart;
  compare: CompareOptions;
}

/** A side is named by its ref, unless that is a hash, or would not tell it from the other. */
function labelsOf(options: AutoperfOptions, [reference, candidate]: BothBuilds): string[] {
  const byRef = (ref: string, { commit, short }: CommitBuild): string => commit.id.startsWith(ref) ? short : ref;
  const byFolder = ({ output }: CommitBuild): string => output.side.slice("build-".length);
  const first = byRef(options.referenceCommit, reference);
  const second = byRef(options.commit, candidate);
  return [
    options.referenceLabel ?? (first === second ? byFolder(reference) : first),
    options.label ?? (first === second ? byFolder(candidate) : second),
  ];
}

/** A build's folder also keeps the results of earlier runs, which must not enter this verdict. */
function onlyMeasured(set: ResultSet, results: readonly Result[]): ResultSet {
  const keys = new Set(results.map(({ group, name }) => `${group}/${name}`));
  const tags = new Set(results.map(({ group }) => group));
  return {
    ...set,
    cases: set.cases.filter(({ group, name }) => keys.has(`${group}/${name}`)),
    groups: new Map([...set.groups ?? []].filter(([tag]) => tags.has(tag))),
  };
}

/** The usual text, and then the original's counts. */
function formatWithCounts({ results, text }: PairFindings, colour: boolean): string {
  const counts = results.comparisons.flatMap((comparison) => formatCounts(comparison));
  return `\n${text(colour)}\n${joinLines(counts.map(printable))}`;
}

function publishBuilds(
  builds: BothBuilds,
  measured: readonly Result[],
  options: AutoperfOptions,
): Promise<number> {
  const labels = labelsOf(options, builds);
  const stored = builds.map(({ output }, i) => readRunDirectory(output.folder, labels[i]));
  for (const set of stored) writeSummaries(set, options);
  const doc = join(options.workdir, `doc-${builds[1].short}`);
  const findings = judgeRuns(stored.map((set) => onlyMeasured(set, measured)), { compare: options.compare });
  if (findings.refusal) throw findings.refusal;
  writeSpeedups(findings.groups, doc);
  const reports = { ...reportsOf(options), ...prepareFigs(doc, ["html", ...options.formats]) };
  return publish({ ...findings, text: (colour) => formatWithCounts(findings, colour) }, reports);
}

/** Builds, times and judges two commits. Gives the exit status. */
export async function runAutoperf(options: AutoperfOptions): Promise<number> {
  // Mistakes must show now, not after an hour of building.
  await checkReports(options);
  await gpusOf(options.run.where);
  const problems = [...await loadSuites(options.suites, options.workdir)];
  const devices = arrangeDevices(problems, options);

  const workdir = resolve(options.workdir);
  makeFolder(workdir);
  const lock = await tryLock(join(workdir, "autoperf.lock"));
  if (!lock) {
    throw new UserError(`Another autoperf is working in ${workdir}. Wait for it, or choose another --workdir.`);
  }
  try {
    const builds = await buildBoth(options, workdir);
    const measured = await timeProblems(problems, {
      ...options,
      ...devices,
      benches: benchesOf(builds, options),
      trials: { ntrial: options.trials ?? (options.static ? 20 : 10), hipskip: true },
      inputs: { libraries: Object.fromEntries(builds.map(({ output, prefix }) => [output.side, buildId(prefix)])) },
      commits: Object.fromEntries(builds.map(({ output, commit }) => [output.side, commit.id])),
      device: 0,
    });
    return await publishBuilds(builds, standingResults(measured.processes), options);
  } finally {
    lock.release();
  }
}
