import { join, resolve } from "node:path";
import { buildId } from "../../../build/staleness.ts";
import { type Arguments, defineCommand, inGroup, type Values } from "../../../cli/command.ts";
import { compareOptionsOf, JUDGE_ARGUMENTS, PASS_ARGUMENTS } from "../../../cli/flags/judging.ts";
import { DASHBOARD_ARGUMENTS, reportsOf } from "../../../cli/flags/reporting.ts";
import { RUN_ARGUMENTS, runSettingsOf } from "../../../cli/flags/running.ts";
import { UserError } from "../../../core/errors.ts";
import type { Result } from "../../../core/process_record.ts";
import type { ResultSet } from "../../../core/result_set.ts";
import { joinLines, printable } from "../../../core/text.ts";
import { gpusOf } from "../../../experiment/measure.ts";
import { publish } from "../../../experiment/publish.ts";
import { checkReports } from "../../../experiment/report_files.ts";
import { standingResults } from "../../../results/journal/standing.ts";
import { makeFolder } from "../../../system/files.ts";
import { type Lock, tryLock } from "../../../system/lock.ts";
import { formatCounts } from "../analysis/counts.ts";
import { judgeRuns, prepareFigs, writeSpeedups, writeSummaries } from "../analysis/main.ts";
import {
  CONFIDENCE_ARGUMENT,
  type LogSettings,
  PER_PROCESS_ARGUMENT,
  SPECS_ARGUMENT,
  SUITE_ARGUMENT,
  TRIALS_ARGUMENT,
} from "../flags.ts";
import { readRunDirectory } from "../run_directory.ts";
import { loadSuites } from "../suites/load.ts";
import { arrangeDevices, ON_ONE_GPU } from "../timing/devices.ts";
import { timeProblems, type TimingSettings, type Workload } from "../timing/timing.ts";
import { benchesOf, type BothBuilds, buildBoth, type CommitBuild, type CommitBuildSettings } from "./builds.ts";

function text(flag: string, metavar: string, help: string) {
  return { flags: [flag], type: "text", metavar, help } as const;
}

const ARGUMENTS = {
  repository: { ...text("--repository", "REPO", "a git address or folder"), required: true },
  referenceCommit: { ...text("--reference_commit", "REF", "the branch, tag or hash to compare with"), required: true },
  commit: { ...text("--commit", "REF", "the one to judge"), required: true },
  suites: { ...SUITE_ARGUMENT, required: true },
  referenceRepository: text("--reference_repository", "REPO", "the reference's repository, if it is another"),
  referenceLabel: text("--reference_label", "LABEL", "the reference's name in the reports [its ref]"),
  label: text("--label", "LABEL", "the commit's name in the reports [its ref]"),
  workdir: { ...text("--workdir", "DIR", "where the clones, builds, results and reports go"), default: "." },
  formats: {
    flags: ["--format"],
    type: "text",
    choices: ["html", "pdf", "docx"],
    many: "repeat",
    help: "a report to write besides html",
  },
  static: {
    flags: ["--static"],
    type: "switch",
    help: "run each build's own bench, not one that loads both libraries",
  },
  ...inGroup("building", {
    sourceDir: text(
      "--source_dir",
      "DIR",
      "the folder of CMakeLists.txt [projects/rocfft if there is one, else the top]",
    ),
    cmakeOptions: {
      ...text("--cmake_option", "OPTION", "NAME=VALUE, or any option as --cmake_option=-X"),
      many: "repeat",
    },
    cxxCompiler: text("--cxx_compiler", "PROGRAM", "the C++ compiler [amdclang++]"),
    cCompiler: text("--c_compiler", "PROGRAM", "the C compiler [amdclang]"),
    library: text("--library", "PATH", "the library, within the installed build [lib/librocfft.so]"),
  }),
  bench: text(
    "--bench",
    "BENCH",
    "within the build; without --static also any command [dyna-rocfft-bench; rocfft-bench]",
  ),
  trials: { ...TRIALS_ARGUMENT, help: "timed launches in each process [10; with --static 20]" },
  perProcess: PER_PROCESS_ARGUMENT,
  specsType: SPECS_ARGUMENT,
  confidence: CONFIDENCE_ARGUMENT,
  ...JUDGE_ARGUMENTS,
  ...PASS_ARGUMENTS,
  ...DASHBOARD_ARGUMENTS,
  ...RUN_ARGUMENTS,
  rounds: { ...RUN_ARGUMENTS.rounds, default: 10 },
} as const satisfies Arguments;

type AutoperfFlags = Values<typeof ARGUMENTS>;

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

function buildSettingsOf(flags: AutoperfFlags): CommitBuildSettings {
  const { repository, referenceRepository = repository } = flags;
  const reference = { repository: referenceRepository, ref: flags.referenceCommit, label: flags.referenceLabel };
  return { reference, candidate: { repository, ref: flags.commit, label: flags.label }, cmake: flags, benches: flags };
}

function timingOf(flags: AutoperfFlags, log: LogSettings): TimingSettings {
  const { perProcess, specsType: specs } = flags;
  const trials = { ntrial: flags.trials ?? (flags.static ? 20 : 10), hipskip: true };
  return { run: runSettingsOf(flags), trials, perProcess, specs, compare: compareOptionsOf(flags), log };
}

/** Builds, times and judges two commits. Gives the exit status. */
async function runAutoperf(flags: AutoperfFlags, log: LogSettings): Promise<number> {
  const timing = timingOf(flags, log);
  const commits = buildSettingsOf(flags);
  const reports = reportsOf(flags);
  // Mistakes must show now, not after an hour of building.
  await checkReports(reports);
  await gpusOf(timing.run.where);
  const problems = [...await loadSuites(flags.suites, flags.workdir)];
  const devices = arrangeDevices(problems, { spread: ON_ONE_GPU }, timing.run.where);

  const workdir = resolve(flags.workdir);
  const lock = await lockWorkdir(workdir);
  try {
    const { builds, run } = await buildBoth(commits, workdir, timing.run);
    const benches = benchesOf(builds, flags);
    const workload = { problems, benches, devices, ...recordOf(builds) };
    const results = standingResults(await timeProblems(workload, { ...timing, run }));

    const labels = labelsOf(commits, builds);
    const sets = builds.map(({ output }, i) => readRunDirectory(output.folder, labels[i]));
    for (const set of sets) writeSummaries(set, flags);
    const findings = judgeRuns(sets.map((set) => onlyMeasured(set, results)), timing.compare);
    // An earlier report must not give way to an empty one.
    if (findings.refusal) throw findings.refusal;

    const doc = join(flags.workdir, `doc-${builds[1].short}`);
    writeSpeedups(findings.groups, doc);
    // The original's counts follow the usual text.
    const counts = findings.results.comparisons.flatMap((comparison) => formatCounts(comparison));
    const text = async (colour: boolean): Promise<string> =>
      `\n${await findings.text(colour)}\n${joinLines(counts.map(printable))}`;
    return await publish({ ...findings, text }, { ...reports, ...prepareFigs(doc, ["html", ...flags.formats]) });
  } finally {
    lock.release();
  }
}

export const autoperf = defineCommand({
  description:
    "Builds two git commits with CMake, times them in interleaved rounds, and writes the verdict and reports.\n" +
    "Exit status: 0 nothing slower; 1 a case is slower or now fails; 3 no answer;\n" +
    "2 bad input, a failed build, or nothing to compare.",
  examples: [
    "rocfft_perf autoperf --repository rocm-libraries --reference_commit develop --commit my-branch --suite qa",
    "rocfft_perf autoperf --repository . --reference_commit HEAD~1 --commit HEAD --suite mine.yaml:small \\\n" +
    "    --workdir /tmp/perf --static --bench myfft-bench --cxx_compiler g++ --cmake_option BUILD_BENCH=ON",
  ],
  arguments: ARGUMENTS,
  usual: ["workdir", "static", "bench", "rounds", "formats", "resume"],
  run: runAutoperf,
});
