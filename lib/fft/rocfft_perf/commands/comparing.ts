import type { Arguments } from "../../../cli/command.ts";
import { LABELS_ARGUMENT } from "../../../cli/flags/judging.ts";

/** The arguments that `post`, `test` and the reports choose from. */
export const COMPARING_ARGUMENTS = {
  output: { flags: ["DOC"], type: "text", required: true, help: "the directory to write into" },
  runs: { flags: ["RUN"], type: "text", many: "list", required: true, help: "run directories, the reference first" },
  labels: LABELS_ARGUMENT,
  groupSize: {
    flags: ["--ngroup"],
    type: "integer",
    min: 1,
    metavar: "N",
    help: "cut the runs into groups of N, each led by its reference",
  },
} as const satisfies Arguments;
