import { type Arguments, defineCommand, type Values } from "../../cli/command.ts";
import { UserError } from "../../core/errors.ts";
import type { Measurement } from "../../core/measurement.ts";
import type { ResultSet } from "../../core/result_set.ts";
import { joinLines } from "../../core/text.ts";
import { makeFolder } from "../../system/files.ts";
import { tryLock } from "../../system/lock.ts";
import { printText, stdoutHasColour } from "../../system/terminal.ts";
import { compareOptionsOf, exitStatusOf, JUDGE_ARGUMENTS, warnOfDoubts } from "../judging.ts";
import { RUN_ARGUMENTS } from "../running.ts";
import type { Built } from "./autoperf_builds.ts";
import type { GlobalFlags } from "./group.ts";
import { CONFIDENCE_ARGUMENT, writeSpeedups, writeSummaries } from "./post.ts";
import { SPECS_ARGUMENT } from "./run.ts";
import { SUITE_ARGUMENT } from "./selection.ts";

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
  bench: text(
    "--bench",
    "BENCH",
    "within the build; without --static also any command [dyna-rocfft-bench; rocfft-bench]",
  ),
  trials: {
    flags: ["-N", "--ntrial"],
    type: "integer",
    min: 1,
    metavar: "N",
    help: "timed launches in each process [10; with --static 20]",
  },
  specsType: SPECS_ARGUMENT,
  confidence: CONFIDENCE_ARGUMENT,
  ...JUDGE_ARGUMENTS,
  ...RUN_ARGUMENTS,
  rounds: { ...RUN_ARGUMENTS.rounds, default: 10 },
} as const satisfies Arguments;

type Flags = Values<typeof ARGUMENTS>;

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
  flags: Flags,
  builds: readonly Built[],
  measurements: readonly Measurement[],
  doc: string,
): Promise<number> {
  const [{ readRunDirectory }, { compareRuns }, { formatCounts }, { writeFigs }, { formatTerminal }] = await Promise
    .all([
      import("../run_directory.ts"),
      import("./comparing.ts"),
      import("./test.ts"),
      import("./report.ts"),
      import("../../report/terminal.ts"),
    ]);
  const labels = labelsOf(flags, builds),
    stored = builds.map(({ output }, i) => readRunDirectory(output.folder, labels[i]));
  for (const set of stored) writeSummaries(set, flags);
  const sets = stored.map((set) => onlyMeasured(set, measurements));
  const groups = compareRuns(sets, flags), comparison = groups[0]![0]!, status = exitStatusOf([comparison]);
  writeSpeedups(groups, doc);
  printText(`\n${formatTerminal(comparison, { colour: stdoutHasColour() })}\n${joinLines(formatCounts(comparison))}`);
  warnOfDoubts([comparison]);
  for (const format of new Set(["html", ...flags.formats] as const)) await writeFigs(format, doc, sets, groups, flags);
  return status;
}

export const autoperf = defineCommand({
  description:
    "Builds two git commits with CMake, times them in interleaved rounds, and writes the verdict and reports.\n" +
    "Exit status: 0 nothing slower; 1 a case is slower or now fails; 2 bad input, a failed build, or nothing to compare.",
  examples: [
    "rocfft_perf autoperf --repository rocm-libraries --reference_commit develop --commit my-branch --suite qa",
    "rocfft_perf autoperf --repository . --reference_commit HEAD~1 --commit HEAD --suite mine.yaml:small \\\n" +
    "    --workdir /tmp/perf --static --bench myfft-bench --cxx_compiler g++ --cmake_option BUILD_BENCH=ON",
  ],
  arguments: ARGUMENTS,
  async run(flags, globals: GlobalFlags) {
    const [{ join, resolve }, { loadSuites }, { buildBoth }, { buildId }, { arrangeDevices }, { timeProblems }] =
      await Promise.all([
        import("node:path"),
        import("./suite_files.ts"),
        import("./autoperf_builds.ts"),
        import("../../build/cache.ts"),
        import("./devices.ts"),
        import("./timing.ts"),
      ]);
    // Mistakes must show now, not after an hour of building.
    compareOptionsOf(flags);
    const problems = await loadSuites(flags.suites), devices = arrangeDevices(problems, flags);
    const workdir = resolve(flags.workdir);
    makeFolder(workdir);
    const lock = await tryLock(join(workdir, "autoperf.lock"));
    if (!lock) {
      throw new UserError(`Another autoperf is working in ${workdir}. Wait for it, or choose another --workdir.`);
    }
    try {
      const { builds, benches } = await buildBoth(flags, workdir);
      const { measurements } = await timeProblems(problems, {
        ...{ ...flags, ...globals, ...devices, benches, device: 0, hipskip: true },
        trials: flags.trials ?? (flags.static ? 20 : 10),
        settings: Object.fromEntries(
          builds.map(({ output, prefix }) => [`the build for ${output.side}`, buildId(prefix)]),
        ),
      });
      return await judge(flags, builds, measurements, join(workdir, `doc-${builds[1]!.short}`));
    } finally {
      lock.release();
    }
  },
});
