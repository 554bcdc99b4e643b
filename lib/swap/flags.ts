import { type FileFacts, inGroup, type Values } from "../cli/command.ts";
import { JUDGE_ARGUMENTS, PASS_ARGUMENTS } from "../cli/flags/judging.ts";
import { OUTPUT_FORMAT_ARGUMENT, READ_ARGUMENTS } from "../cli/flags/reading.ts";
import { REPORT_ARGUMENTS } from "../cli/flags/reporting.ts";
import { RUN_ARGUMENTS } from "../cli/flags/running.ts";
import { SWEEP_ARGUMENTS, TUNING_ARGUMENTS } from "../cli/flags/sweeping.ts";

const FILE = { type: "text", metavar: "FILE" } as const;
const COMMAND = { type: "text", metavar: "CMD" } as const;
const PATTERNS = { type: "text", many: "repeat", metavar: "GLOB" } as const;

/** What kernel_swap.yaml usually holds. The defaults are in `choices.ts`. */
const SETTING_ARGUMENTS = inGroup("settings, usually in kernel_swap.yaml", {
  build: { ...COMMAND, flags: ["--build"], help: "how to build; join steps with && [make test_gpt2 {suffix}]" },
  artifact: { ...FILE, flags: ["--artifact"], help: "what the build makes [build/test_gpt2_{suffix}]" },
  binary: { ...FILE, flags: ["--binary"], help: "where you get it [the artifact's path, or build/NAME_{suffix}]" },
  kernels: { flags: ["--kernels"], type: "text", metavar: "DIR", help: "the kernels that the build reads [kernels]" },
  variants: { flags: ["--variants"], type: "text", metavar: "DIR", help: "a variant's folder [kernels_{suffix}]" },
  patterns: { ...PATTERNS, flags: ["--pattern"], help: "the files of a variant that are swapped in [*.cuh]" },
  exclude: { ...PATTERNS, flags: ["--exclude"], help: "leave these files or folders out of the private copy" },
  copy: { ...PATTERNS, flags: ["--copy"], help: "copy these files, however large" },
  link: { ...PATTERNS, flags: ["--link"], help: "link these files or folders, however small" },
  inPlace: { flags: ["--in-place"], type: "toggle", help: "swap and build in the project itself, then restore it" },
  testJob: { ...FILE, flags: ["--test-job"], help: "the job file of --test [verify.slurm]" },
  nsysJob: { ...FILE, flags: ["--nsys-job"], help: "the job file of --nsys [verify_nsys.slurm]" },
  ncuJob: { ...FILE, flags: ["--ncu-job"], help: "the job file of --ncu [verify_ncu.slurm]" },
  check: {
    ...COMMAND,
    flags: ["--check"],
    bare: "",
    help: "a test that needs no job file; it passes by exiting with 0",
  },
  bench: {
    ...COMMAND,
    flags: ["--bench"],
    many: "repeat",
    bare: "",
    help: "rank by this command, such as '{artifact} 4096'; alone, by the YAML file's. Several are several cases",
  },
  baseline: {
    flags: ["--baseline"],
    type: "text",
    metavar: "SUFFIX",
    help: "the variant, or the values such as T=32, that --bench compares with [the kernels as they are]",
  },
  metric: {
    flags: ["--metric"],
    type: "text",
    metavar: "REGEX",
    help: "rank by the number in its first group, or after it; a group (?<case>...) names the case",
  },
  ...READ_ARGUMENTS,
  format: OUTPUT_FORMAT_ARGUMENT,
  ...SWEEP_ARGUMENTS,
});

export const ARGUMENTS = inGroup("running", {
  suffixes: { flags: ["suffix"], type: "text", many: "list", help: "a variant: the files in kernels_<suffix>" },
  all: { flags: ["--all"], type: "switch", help: "take every variant" },
  test: { flags: ["--test"], type: "switch", help: "submit the test job" },
  nsys: { flags: ["--nsys"], type: "switch", help: "submit the Nsight Systems job, to start once the test has passed" },
  ncu: { flags: ["--ncu"], type: "switch", help: "submit the Nsight Compute job, likewise" },
  wait: { flags: ["--wait"], type: "switch", help: "follow the jobs, and fail if one does" },
  ...SETTING_ARGUMENTS,
  ...TUNING_ARGUMENTS,
  buildsAtOnce: { flags: ["-j", "--jobs"], type: "integer", min: 1, default: 1, metavar: "N", help: "builds at once" },
  out: { flags: ["-o", "--out"], type: "text", metavar: "DIR", help: "the journal of --bench [.kernel_swap/bench]" },
  ...RUN_ARGUMENTS,
  // The job files take it too, with or without --slurm.
  sbatch: {
    ...RUN_ARGUMENTS.sbatch,
    isOverruled: ({ slurm, test, nsys, ncu }) => slurm === false && !test && !nsys && !ncu,
  },
  rounds: {
    ...RUN_ARGUMENTS.rounds,
    default: undefined,
    help: "processes for each side, or auto [10, or auto with --param]",
  },
  ...JUDGE_ARGUMENTS,
  ...PASS_ARGUMENTS,
  ...REPORT_ARGUMENTS,
  ...inGroup("housekeeping", {
    list: { flags: ["--list"], type: "switch", help: "list the run folders and their jobs" },
    clean: {
      flags: ["--clean"],
      type: "switch",
      help: "delete old run folders and private copies that are not in use",
    },
    olderThan: {
      flags: ["--older-than"],
      type: "number",
      min: 0,
      default: 7,
      metavar: "DAYS",
      help: "what --clean takes for old",
    },
    recover: { flags: ["--recover"], type: "switch", help: "only restore what a killed --in-place build left swapped" },
  }),
});

export type SwapFlags = Values<typeof ARGUMENTS> & FileFacts;
