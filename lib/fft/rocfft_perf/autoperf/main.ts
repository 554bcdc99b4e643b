import { join, resolve } from "node:path";
import { buildId } from "../../../build/staleness.ts";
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
import { type Lock, tryLock } from "../../../system/lock.ts";
import { formatCounts } from "../analysis/counts.ts";
import { type FigsFormat, prepareFigs, type SummaryOptions, writeSpeedups, writeSummaries } from "../analysis/files.ts";
import { judgeRuns } from "../analysis/main.ts";
import { readRunDirectory } from "../run_directory.ts";
import { loadSuites } from "../suites/load.ts";
import { arrangeDevices, ON_ONE_GPU } from "../timing/devices.ts";
import { timeProblems, type TimingSettings, type Workload } from "../timing/timing.ts";
import { benchesOf } from "./benches.ts";
import { type BothBuilds, buildBoth, type CommitBuild, type CommitBuildSettings } from "./builds.ts";

export interface AutoperfSettings {
  suites: readonly string[];
  workdir: string;
  builds: CommitBuildSettings;
  timing: TimingSettings;
  summaries: SummaryOptions;
  formats: readonly FigsFormat[];
  /** What to write besides `figs.*`. */
  reports: ReportPaths;
}

async function lockWorkdir(workdir: string): Promise<Lock> {
  makeFolder(workdir);
  const lock = await tryLock(join(workdir, "autoperf.lock"));
  if (lock) return lock;
  throw new UserError(`Another autoperf is working in ${workdir}. Wait for it, or choose another --workdir.`);
}

/** What the journals keep of the builds. */
function recordOf(builds: BothBuilds): Pick<Workload, "inputs" | "commits"> {
  return {
    inputs: { libraries: Object.fromEntries(builds.map(({ output, prefix }) => [output.side, buildId(prefix)])) },
    commits: Object.fromEntries(builds.map(({ output, commit }) => [output.side, commit.id])),
  };
}

/** A side is named by its ref, unless that is a hash, or would not tell it from the other. */
function labelsOf(given: CommitBuildSettings, [reference, candidate]: BothBuilds): string[] {
  const byRef = (ref: string, { commit, short }: CommitBuild): string => commit.id.startsWith(ref) ? short : ref;
  const byFolder = ({ output }: CommitBuild): string => output.side.slice("build-".length);
  const first = byRef(given.reference.ref, reference);
  const second = byRef(given.candidate.ref, candidate);
  return [
    given.reference.label ?? (first === second ? byFolder(reference) : first),
    given.candidate.label ?? (first === second ? byFolder(candidate) : second),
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

/** Builds, times and judges two commits. Gives the exit status. */
export async function runAutoperf(settings: AutoperfSettings): Promise<number> {
  const { timing, reports } = settings;
  // Mistakes must show now, not after an hour of building.
  await checkReports(reports);
  await gpusOf(timing.run.where);
  const problems = [...await loadSuites(settings.suites, settings.workdir)];
  const devices = arrangeDevices(problems, { spread: ON_ONE_GPU }, timing.run.where);

  const workdir = resolve(settings.workdir);
  const lock = await lockWorkdir(workdir);
  try {
    const builds = await buildBoth(settings.builds, workdir, timing.run);
    const benches = benchesOf(builds, settings.builds.benches);
    const results = standingResults(await timeProblems({ problems, benches, devices, ...recordOf(builds) }, timing));

    const labels = labelsOf(settings.builds, builds);
    const sets = builds.map(({ output }, i) => readRunDirectory(output.folder, labels[i]));
    for (const set of sets) writeSummaries(set, settings.summaries);
    const findings = judgeRuns(sets.map((set) => onlyMeasured(set, results)), timing.compare);
    // An earlier report must not give way to an empty one.
    if (findings.refusal) throw findings.refusal;

    const doc = join(settings.workdir, `doc-${builds[1].short}`);
    writeSpeedups(findings.groups, doc);
    const text = (colour: boolean): string => formatWithCounts(findings, colour);
    return await publish({ ...findings, text }, { ...reports, ...prepareFigs(doc, settings.formats) });
  } finally {
    lock.release();
  }
}
