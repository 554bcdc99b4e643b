// The flags that several commands of `rocfft_perf` have.
import { type Argument, inGroup } from "../../cli/command.ts";

/** What the flags before a command say. */
export interface LogSettings {
  /** Show each bench command, and name the changed tokens. */
  verbose: boolean;
  /** Where each bench command and its output are appended. */
  logfile: string;
}

export const SUITE_ARGUMENT = {
  flags: ["-S", "--suite"],
  type: "text",
  many: "repeat",
  metavar: "SUITE",
  help: "a name from `rocfft_perf suites`, or FILE:NAME for YAML, TypeScript, Python or a list of tokens",
} as const satisfies Argument;

export const SPECS_ARGUMENT = {
  flags: ["--specs_type"],
  type: "text",
  choices: ["default", "host", "device"],
  default: "default",
  bare: "default",
  help: "what specs.txt describes",
} as const satisfies Argument;

export const TRIALS_ARGUMENT = { flags: ["-N", "--ntrial"], type: "integer", min: 1, metavar: "N" } as const;

export const PER_PROCESS_ARGUMENT = {
  flags: ["--per-process"],
  type: "integer",
  min: 1,
  max: 1000,
  metavar: "N",
  help: "the most problems in one process; only fft_bench takes more than 1 [up to 64 for fft_bench, else 1]",
} as const satisfies Argument;

export const CONFIDENCE_ARGUMENT = {
  flags: ["--confidence"],
  type: "text",
  choices: ["bootstrap", "stdev"],
  default: "bootstrap",
  help: "the interval of each run's times",
} as const satisfies Argument;

const GRID = { type: "integer", min: 1, many: "list", metavar: "N" } as const;
const COUNT = { type: "integer", min: 1, max: 65536, default: 1, metavar: "N" } as const;

/** The flags that spread each problem over GPUs or ranks. */
export const SPREAD_ARGUMENTS = inGroup("several GPUs for one problem", {
  ngpus: { ...COUNT, flags: ["-ngpus", "--ngpus"], help: "GPUs for each problem, or for each of its ranks" },
  ranks: { ...COUNT, flags: ["-mp_size", "--mp_size"], help: "MPI ranks for each problem" },
  mpExec: {
    flags: ["-mp_exec", "--mp_exec"],
    type: "text",
    metavar: "COMMAND",
    help: "what starts the ranks, with any arguments of its own [mpirun]",
  },
  ingrid: { ...GRID, flags: ["--ingrid"], help: "how many ways to cut each axis of the input [least surface]" },
  outgrid: { ...GRID, flags: ["--outgrid"], help: "the same for the output" },
});
