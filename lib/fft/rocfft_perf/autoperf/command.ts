import { type Arguments, defineCommand, inGroup, type Values } from "../../../cli/command.ts";
import { compareOptionsOf, JUDGE_ARGUMENTS } from "../../../cli/flags/judging.ts";
import { DASHBOARD_ARGUMENTS, reportsOf } from "../../../cli/flags/reporting.ts";
import { RUN_ARGUMENTS, runSettingsOf } from "../../../cli/flags/running.ts";
import {
  CONFIDENCE_ARGUMENT,
  type LogSettings,
  PER_PROCESS_ARGUMENT,
  SPECS_ARGUMENT,
  SUITE_ARGUMENT,
} from "../flags.ts";
import type { AutoperfSettings } from "./main.ts";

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
  trials: {
    flags: ["-N", "--ntrial"],
    type: "integer",
    min: 1,
    metavar: "N",
    help: "timed launches in each process [10; with --static 20]",
  },
  perProcess: PER_PROCESS_ARGUMENT,
  specsType: SPECS_ARGUMENT,
  confidence: CONFIDENCE_ARGUMENT,
  ...JUDGE_ARGUMENTS,
  ...DASHBOARD_ARGUMENTS,
  ...RUN_ARGUMENTS,
  rounds: { ...RUN_ARGUMENTS.rounds, default: 10 },
} as const satisfies Arguments;

function settingsOf(flags: Values<typeof ARGUMENTS>, log: LogSettings): AutoperfSettings {
  const { repository, referenceRepository = repository, sourceDir, cxxCompiler, cCompiler, cmakeOptions } = flags;
  const { suites, workdir, bench, library, perProcess, confidence, measure, formats } = flags;
  const run = runSettingsOf(flags);
  const compare = compareOptionsOf(flags);
  const trials = { ntrial: flags.trials ?? (flags.static ? 20 : 10), hipskip: true };
  return {
    suites,
    workdir,
    builds: {
      reference: { repository: referenceRepository, ref: flags.referenceCommit, label: flags.referenceLabel },
      candidate: { repository, ref: flags.commit, label: flags.label },
      cmake: { sourceDir, cxxCompiler, cCompiler, cmakeOptions },
      benches: { static: flags.static, bench, library },
    },
    timing: { run, trials, perProcess, specs: flags.specsType, compare, log },
    summaries: { measure, confidence },
    formats: ["html", ...formats],
    reports: reportsOf(flags),
  };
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
  usual: ["workdir", "static", "bench", "rounds", "formats", "resume"],
  async run(flags, log: LogSettings) {
    return await (await import("./main.ts")).runAutoperf(settingsOf(flags, log));
  },
});
