// The flags that `versus` and `bisect` share.
import { type Arguments, inGroup } from "../command.ts";
import { OUTPUT_FORMAT_ARGUMENT, READ_ARGUMENTS } from "./reading.ts";

/** How commits are built. */
export const BUILD_ARGUMENTS = inGroup("commits", {
  build: {
    flags: ["--build"],
    type: "text",
    metavar: "COMMAND",
    help: "build each commit with this, in a folder of its own; join steps with &&",
  },
  repository: { flags: ["--repository"], type: "text", metavar: "DIR", help: "the git clone to take them from [.]" },
  buildDir: {
    flags: ["--build-dir"],
    type: "text",
    metavar: "DIR",
    help: "where builds are kept [.git/wavekit/builds]",
  },
});

/** How any benchmark program is run and read. */
export const BENCHMARK_ARGUMENTS = {
  prepares: {
    flags: ["--prepare"],
    type: "text",
    many: "repeat",
    metavar: "COMMAND",
    help: "run this, untimed, before each process",
  },
  warmup: {
    flags: ["--warmup"],
    type: "integer",
    min: 0,
    default: 0,
    metavar: "N",
    help: "untimed processes of each command, before its first timed one",
  },
  profile: {
    flags: ["--profile"],
    type: "switch",
    help: "judge the GPU time of any program, kernel by kernel; it needs no benchmark",
    group: "reading results",
  },
  profileRange: {
    flags: ["--profile-range"],
    type: "text",
    metavar: "NAME",
    help: "profile only what is launched in this NVTX range, or after cudaProfilerStart",
    group: "reading results",
  },
  metric: {
    flags: ["--metric"],
    isOverruled: (typed) => "format" in typed || "value" in typed,
    type: "text",
    metavar: "REGEX",
    help: "take the number after this text, or its group (?<value>...); a group (?<case>...) names the case",
    group: "reading results",
  },
  ...READ_ARGUMENTS,
  format: OUTPUT_FORMAT_ARGUMENT,
} as const satisfies Arguments;
